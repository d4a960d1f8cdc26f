#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "tilesim/isa/generator.hpp"
#include "tilesim/model/ids.hpp"
#include "tilesim/model/probe.hpp"
#include "tilesim/model/tile_view.hpp"

namespace tilesim {

class PrngInterface : public virtual sc_core::sc_interface {
 public:
  virtual Draw draw(ContextId worker) = 0;
  virtual GeneratorState state(ContextId worker) const = 0;
  virtual void setState(ContextId worker, GeneratorState state) = 0;
};

/// A tile's random number generator. There is a state for each worker. In a `Tile` it works on the
/// tile's own states, and alone it keeps them itself.
class Prng final : public sc_core::sc_module, public PrngInterface, public Probed {
  GeneratorDesign design_;
  std::uint64_t draws_ = 0;
  std::optional<TileView> tile_;
  std::array<GeneratorState, kMaxWorkers> states_{};

  friend class Tile;

 public:
  explicit Prng(const sc_core::sc_module_name& name, const GeneratorDesign& design = {})
      : sc_module(name), design_(design) {}

  Draw draw(ContextId worker) override;
  GeneratorState state(ContextId worker) const override;
  void setState(ContextId worker, GeneratorState state) override;

  std::uint64_t draws() const { return draws_; }

  // The last draw, and the state that was last drawn from or written.
  Probe<std::uint64_t> r0{"r0"};
  Probe<std::uint64_t> r1{"r1"};
  Probe<std::uint64_t> s0{"s0"};
  Probe<std::uint64_t> s1{"s1"};
};

void sc_trace(sc_core::sc_trace_file* file, const Prng& unit, const std::string& name);

}  // namespace tilesim
