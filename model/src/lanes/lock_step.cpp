#include "lanes/lock_step.hpp"

#include <algorithm>
#include <utility>

#include "lanes/run_ahead.hpp"

namespace tilesim {
namespace {

/// A few cohorts in their exact turns are quicker than workers that run ahead one by one.
constexpr unsigned kPartingsBeforeRunningAhead = 3;

/// Quiet cohorts wait for the others to catch up. The largest goes first, since it is the likeliest
/// to part again while the others can still run ahead with it. Then the lowest tile does, since a
/// fault there makes the higher ones needless.
Cohort takeNext(std::vector<Cohort>& cohorts) {
  const auto next = std::ranges::min_element(cohorts, {}, [](const Cohort& cohort) {
    return std::tuple(cohort.isQuiet, -std::popcount(cohort.lanes), lowestLane(cohort.lanes));
  });
  const Cohort taken = *next;
  *next = cohorts.back();
  cohorts.pop_back();
  return taken;
}

/// Merges into `host` the other quiet cohorts that are at its PC.
void reunite(Cohort& host, std::vector<Cohort>& others, GroupJob& job) {
  for (Cohort& guest : others) {
    if (guest.control.pc(ContextId::Supervisor) != host.control.pc(ContextId::Supervisor)) continue;
    // The sum may wrap; so does every later one with the control's cycle.
    forEachLane(guest.lanes, [&](unsigned lane) {
      job.lanes[lane].origin += guest.control.cycle() - host.control.cycle();
    });
    host.lanes |= std::exchange(guest.lanes, 0);
  }
}

void tryRunningAhead(Executor& executor, std::vector<Cohort>& cohorts,
                     const Checkpoint& checkpoint) {
  const auto busy = std::ranges::partition(cohorts, &Cohort::isQuiet);
  if (const auto synced = runAhead(executor, busy, checkpoint)) {
    cohorts.erase(busy.begin(), busy.end());
    cohorts.insert(cohorts.end(), synced->begin(), synced->end());
  }
}

}  // namespace

void runInLockStep(GroupJob& job, const VectorCode& code, Address entry,
                   const Checkpoint& checkpoint) {
  Executor executor(job, code);
  std::vector<Cohort> cohorts{{job.members, Control(*code.code, entry, job.record.tally)}};
  // An observer must hear of each tile's issues in their true order.
  const bool mayRunAhead = job.anyLane().observer == nullptr;
  unsigned partings = 0;  // Since the last sync.
  for (;;) {
    const LaneMask wanted = checkpoint(job);
    for (Cohort& cohort : cohorts) cohort.lanes &= wanted;
    std::erase_if(cohorts, [](const Cohort& cohort) { return cohort.lanes == 0; });
    if (cohorts.empty()) return;

    Cohort cohort = takeNext(cohorts);
    if (cohort.isQuiet) {
      reunite(cohort, cohorts, job);
      partings = 0;
    }
    CohortRunner runner(executor, cohort, cohorts);
    runner.run();
    if (mayRunAhead && runner.partedAtBranch() && ++partings == kPartingsBeforeRunningAhead) {
      tryRunningAhead(executor, cohorts, checkpoint);
    }
  }
}

}  // namespace tilesim
