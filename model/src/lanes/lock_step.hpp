#pragma once

#include "core/group_job.hpp"
#include "lanes/vector_code.hpp"

namespace tilesim {

/// Runs the job's tiles from `entry` to the barrier, together for as long as they agree.
///
/// Tiles part when they branch differently, and each part then runs while the others are paused
/// whole. If they keep parting, their workers run ahead instead. They meet again after a local
/// sync, each keeping its own time.
void runInLockStep(GroupJob& job, const VectorCode& code, Address entry,
                   const Checkpoint& checkpoint);

}  // namespace tilesim
