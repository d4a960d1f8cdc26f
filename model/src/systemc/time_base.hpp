#pragma once

#include <algorithm>
#include <systemc>

#include "tilesim/isa/error.hpp"
#include "tilesim/model/ids.hpp"
#include "tilesim/model/target.hpp"

namespace tilesim {

/// Converts between tile cycles and the kernel's time, in whose resolution the period is rounded.
class TimeBase {
 public:
  explicit TimeBase(const Target& target)
      : period_(sc_core::sc_time(1.0 / target.clockMegahertz, sc_core::SC_US).value()) {
    if (period_ < 2) throw Error("the kernel's time resolution is too coarse for the tiles' clock");
  }

  Cycles now() const { return sc_core::sc_time_stamp().value() / period_; }

  /// From now to the start of a cycle; zero if that has passed.
  sc_core::sc_time until(Cycles cycle) const {
    const std::uint64_t present = sc_core::sc_time_stamp().value();
    return sc_core::sc_time::from_value(std::max(cycle * period_, present) - present);
  }
  /// From now to the start of a cycle; zero if one starts now.
  sc_core::sc_time untilNextCycle() const {
    return until((sc_core::sc_time_stamp().value() + period_ - 1) / period_);
  }
  sc_core::sc_time duration(Cycles cycles) const {
    return sc_core::sc_time::from_value(cycles * period_);
  }
  sc_core::sc_time halfPeriod() const { return sc_core::sc_time::from_value(period_ / 2); }

 private:
  std::uint64_t period_;
};

}  // namespace tilesim
