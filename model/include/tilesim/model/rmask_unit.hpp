#pragma once

#include <cstdint>

#include "tilesim/isa/rmask.hpp"
#include "tilesim/model/probe.hpp"

namespace tilesim {

class RmaskInterface : public virtual sc_core::sc_interface {
 public:
  /// The request's value, with the lanes that were not kept cleared.
  virtual std::uint64_t mask(const MaskRequest& request, const Draw& draw) = 0;
};

/// Keeps or clears each lane of a vector at random.
class RmaskUnit final : public sc_core::sc_module, public RmaskInterface, public Probed {
  RmaskDesign design_;
  std::uint64_t lanesSeen_ = 0;
  std::uint64_t lanesCleared_ = 0;

 public:
  explicit RmaskUnit(const sc_core::sc_module_name& name, const RmaskDesign& design = {})
      : sc_module(name), design_(design) {}

  std::uint64_t mask(const MaskRequest& request, const Draw& draw) override;

  std::uint64_t lanesSeen() const { return lanesSeen_; }
  std::uint64_t lanesCleared() const { return lanesCleared_; }

  Probe<std::uint32_t> probability{"probability"};
  Probe<std::uint32_t> kept{"kept"};  // A bit for each lane.

  // Each lane of the last request, and zero where it had none.
  Probe<ProbeArray<std::uint32_t, 4>> inputs{"inputs"};
  /// They are compared with the probability.
  Probe<ProbeArray<std::uint32_t, 4>> randomFields{"random_fields"};
  Probe<ProbeArray<std::uint32_t, 4>> results{"results"};
};

void sc_trace(sc_core::sc_trace_file* file, const RmaskUnit& unit, const std::string& name);

}  // namespace tilesim
