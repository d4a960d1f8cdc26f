#pragma once

#include <cstdint>

#include "tilesim/isa/rounding.hpp"
#include "tilesim/model/probe.hpp"

namespace tilesim {

class RoundingInterface : public virtual sc_core::sc_interface {
 public:
  virtual RoundingResult round(const RoundingRequest& request, const Draw& draw) = 0;
};

/// Rounds floats to halves, to nearest or stochastically.
class RoundingUnit final : public sc_core::sc_module, public RoundingInterface, public Probed {
  RoundingDesign design_;
  std::uint64_t lanesSeen_ = 0;
  std::uint64_t roundedUp_ = 0;
  std::uint64_t roundedDown_ = 0;

 public:
  explicit RoundingUnit(const sc_core::sc_module_name& name, const RoundingDesign& design = {})
      : sc_module(name), design_(design) {}

  RoundingResult round(const RoundingRequest& request, const Draw& draw) override;

  // Lanes, by what happened to their magnitude. NaNs count only as seen.
  std::uint64_t lanesSeen() const { return lanesSeen_; }
  std::uint64_t roundedUp() const { return roundedUp_; }
  std::uint64_t roundedDown() const { return roundedDown_; }

  // Lane 0 of the last request.
  Probe<float> input{"input"};
  Probe<std::uint32_t> noise{"noise"};  // As added to the significand.
  Probe<std::uint16_t> result{"result"};

  // Each lane of it, and zero where it had none.
  Probe<ProbeArray<float, 4>> inputs{"inputs"};
  Probe<ProbeArray<std::uint32_t, 4>> noises{"noises"};
  Probe<ProbeArray<std::uint32_t, 4>> results{"results"};
};

void sc_trace(sc_core::sc_trace_file* file, const RoundingUnit& unit, const std::string& name);

}  // namespace tilesim
