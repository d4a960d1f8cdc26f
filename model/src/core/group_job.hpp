#pragma once

#include <functional>

#include "core/lane.hpp"

namespace tilesim {

/// The tiles of one group that run decoupled in a compute phase. One host thread does them all.
struct GroupJob {
  LaneMask members = 0;
  LaneMask recordingWorkers = 0;
  Row<Lane> lanes;
  ComputeRecord record;

  const Lane& anyLane() const { return lanes[lowestLane(members)]; }
  TileGroup& group() const { return *anyLane().group; }

  /// Records what `Lane::record` does, for several lanes that issued without a fault.
  void note(LaneMask issued, const Control& control, ContextId issuer, Flow flow) {
    if (staysInContext(flow)) return;
    if (flow.kind != Flow::Kind::SyncChip) issued &= recordingWorkers;
    forEachLane(issued,
                [&](unsigned lane) { lanes[lane].record(control, issuer, flow, {}, record); });
  }
};

/// An engine calls this now and then, and after each fault. It returns the members that are still
/// worth running; none, if the run is being stopped.
using Checkpoint = std::function<LaneMask(const GroupJob&)>;

/// Cycles between checkpoints: about a millisecond of the host's time.
inline constexpr Cycles kCheckpointInterval = 1U << 16;

}  // namespace tilesim
