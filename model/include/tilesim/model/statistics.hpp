#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tilesim/model/ids.hpp"

namespace tilesim {

enum class Phase : std::uint8_t { Sync, Exchange, Compute };

/// "sync", "exchange" or "compute".
std::string_view nameOf(Phase phase);

/// A phase of one superstep, summed over the times that it ran.
struct StepStatistics {
  std::string name;
  Phase phase = Phase::Compute;
  std::uint64_t count = 0;
  Cycles cycles = 0;
  /// Tile-cycles in which an instruction issued, or in an exchange a tile was receiving.
  std::uint64_t busyTileCycles = 0;
};

struct RunStatistics {
  /// In the order that they first ran. All the syncs make one step, which comes last.
  std::vector<StepStatistics> steps;
  /// A dual-issue bundle counts as two.
  std::uint64_t instructions = 0;

  Cycles cycles() const;
  Cycles cycles(Phase phase) const;
};

}  // namespace tilesim
