#pragma once

#include <span>

#include "lockstep/vector_code.hpp"
#include "tile/group_job.hpp"

namespace tilesim {

/// Runs the job's tiles from `entry` to the barrier, together for as long as they agree.
///
/// Tiles part when they branch differently, and each part then runs while the others are paused
/// whole. They meet again after a local sync, each keeping its own time.
void runInLockStep(GroupJob& job, const Code& code, std::span<const VectorBundle> bundles,
                   Address entry, const Checkpoint& checkpoint);

}  // namespace tilesim
