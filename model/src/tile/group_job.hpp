#pragma once

#include <functional>

#include "tile/lane.hpp"

namespace tilesim {

/// The tiles of one group that run decoupled in a compute phase. One host thread does them all.
struct GroupJob {
  LaneMask members = 0;
  Row<Lane> lanes;
  ComputeRecord record;

  TileGroup& group() const { return *lanes[lowestLane(members)].group; }
};

/// An engine calls this now and then, and after each fault. It returns the members that are still
/// worth running; none, if the run is being stopped.
using Checkpoint = std::function<LaneMask(const GroupJob&)>;

/// Cycles between checkpoints: about a millisecond of the host's time.
inline constexpr Cycles kCheckpointInterval = 1U << 16;

}  // namespace tilesim
