#pragma once

#include <array>
#include <cstdint>

#include "tilesim/isa/generator.hpp"
#include "tilesim/model/ids.hpp"
#include "tilesim/model/probe.hpp"

namespace tilesim {

class PrngInterface : public virtual sc_core::sc_interface {
 public:
  virtual Draw draw(ContextId worker) = 0;
  virtual GeneratorState state(ContextId worker) const = 0;
  virtual void setState(ContextId worker, GeneratorState state) = 0;
};

/// A tile's random number generator. It keeps a state for each worker.
class Prng final : public sc_core::sc_module, public PrngInterface, public Probed {
  GeneratorDesign design_;
  std::uint64_t draws_ = 0;
  std::array<GeneratorState, kMaxWorkers> states_{};

 public:
  explicit Prng(const sc_core::sc_module_name& name, const GeneratorDesign& design = {})
      : sc_module(name), design_(design) {}

  Draw draw(ContextId worker) override;
  GeneratorState state(ContextId worker) const override { return states_.at(indexOf(worker)); }
  void setState(ContextId worker, GeneratorState state) override;

  std::uint64_t draws() const { return draws_; }

  // The last draw, and the state that was last drawn from or written.
  Probe<std::uint64_t> r0{"r0"};
  Probe<std::uint64_t> r1{"r1"};
  Probe<std::uint64_t> s0{"s0"};
  Probe<std::uint64_t> s1{"s1"};
};

}  // namespace tilesim
