#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>

#include "tilesim/traces/trace.hpp"

namespace tilesim {

/// With these the file stays under 100 MB at the most, which a browser opens in seconds.
struct TimelineLimits {
  /// The worker tracks end with the step in which they reach this.
  std::uint64_t workerSlices = 250'000;
  std::uint64_t chipSlices = 100'000;
  std::uint64_t messageSlices = 100'000;
};

/// Writes Trace Event JSON, for Perfetto: a track of the chip's phases, counters of its
/// utilisation, and a track for each worker and exchange port that was used. It shows all tiles by
/// default. The stream must outlive the trace.
std::unique_ptr<Trace> makeTimeline(std::ostream& out, const TraceFilter& filter = {},
                                    const TimelineLimits& limits = {});

}  // namespace tilesim
