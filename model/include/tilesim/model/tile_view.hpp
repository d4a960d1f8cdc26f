#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tilesim/isa/generator.hpp"
#include "tilesim/isa/memory_map.hpp"
#include "tilesim/isa/registers.hpp"
#include "tilesim/model/ids.hpp"

namespace tilesim {

struct TileGroup;

/// The host's window on one tile's state. It is a cheap handle, valid as long as the chip.
/// Memory starts as zeros. An address that the tile lacks is an `Error`.
class TileView {
 public:
  TileView() = default;
  TileView(TileGroup& group, unsigned lane) : group_(&group), lane_(lane) {}

  /// Any alignment and length.
  void read(Address address, std::span<std::byte> bytes) const;
  void write(Address address, std::span<const std::byte> bytes) const;

  /// Includes what software cannot write directly, such as a worker's `reg::kWorkerBase`.
  std::uint32_t& reg(ContextId context, Register r) const;
  std::uint32_t& reg(TileRegister r) const;

  GeneratorState generator(ContextId worker) const;
  void setGenerator(ContextId worker, GeneratorState state) const;

 private:
  TileGroup* group_ = nullptr;
  unsigned lane_ = 0;
};

}  // namespace tilesim
