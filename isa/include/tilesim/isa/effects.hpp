#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "tilesim/isa/fault.hpp"
#include "tilesim/isa/generator.hpp"
#include "tilesim/isa/memory_map.hpp"
#include "tilesim/isa/registers.hpp"

namespace tilesim {

/// A short list that never allocates, and costs nothing to create.
template <typename T, unsigned Capacity>
class FixedList {
 public:
  void push(const T& item) { items_[size_++] = item; }
  void clear() { size_ = 0; }

  bool empty() const { return size_ == 0; }
  const T* begin() const { return items_.data(); }
  const T* end() const { return items_.data() + size_; }

 private:
  unsigned size_ = 0;
  std::array<T, Capacity> items_;
};

struct RegisterWrite {
  Register reg;
  std::uint32_t value;
};

struct TileRegisterWrite {
  TileRegister reg;
  std::uint32_t value;
};

struct MemoryAccess {
  Address address;
  std::uint8_t bytes;
  bool isStore;
  std::array<std::uint64_t, 2> data;  // The second part is for 16-byte loads.
};

/// Where a context goes after a bundle.
struct Flow {
  enum class Kind : std::uint32_t {
    Next,
    Jump,
    Repeat,  // The body runs from the next bundle up to `target`.
    Exit,
    Run,     // One worker starts at `target`.
    RunAll,  // All do.
    SyncLocal,
    SyncChip,
    Halt,  // There was a fault.
  };
  Kind kind = Kind::Next;
  Address target = 0;

  bool operator==(const Flow&) const = default;
};

/// Everything that one bundle did.
struct Effects {
  /// Without the writes that were dropped, or cancelled by a fault. The most that one bundle can
  /// write is every accumulator, a quad, two pairs and $FP_STS.
  FixedList<RegisterWrite, reg::kAccumulators + 9> registers;
  FixedList<MemoryAccess, 3> memory;
  std::optional<Draw> draw;
  /// The state afterwards, if an instruction wrote to it. A draw shows as `draw` alone.
  std::optional<GeneratorState> generator;
  Flow flow;
  Fault fault;
  /// The bits of the draw that the instruction took as they are, and not through another unit.
  unsigned directBits = 0;
  /// Without those that `TileServices` wrote.
  FixedList<TileRegisterWrite, 8> tileRegisters;
};

}  // namespace tilesim
