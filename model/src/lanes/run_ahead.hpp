#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lanes/cohort.hpp"

namespace tilesim {

/// Runs tiles whose workers keep branching apart, up to the supervisors' next sync.
///
/// In their exact turns such tiles would end up each in a cohort of its own. But a worker's timing
/// does not depend on the others, and nor do its results unless they share a word of memory. So
/// each worker runs alone to its exit, in all the tiles at once. The lanes with the lowest PC go
/// first, which brings them together again after an `if` or a loop. Each tile's control then
/// replays just the exits, at the slots that were counted for it.
///
/// Returns the cohorts that wait at the sync. On a race, a fault or anything else that depends on
/// the order of turns, it puts everything back as it was, and returns nothing.
std::optional<std::vector<Cohort>> runAhead(Executor& executor, std::span<const Cohort> cohorts,
                                            const Checkpoint& checkpoint);

}  // namespace tilesim
