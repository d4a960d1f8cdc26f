#include "lockstep/lock_step.hpp"

#include <algorithm>

#include "lockstep/cohort.hpp"

namespace tilesim {
namespace {

/// Quiet cohorts wait for the others to catch up. Otherwise the lowest tile goes first, since a
/// fault there makes the higher ones needless.
Cohort takeNext(std::vector<Cohort>& cohorts) {
  const auto next = std::ranges::min_element(cohorts, {}, [](const Cohort& cohort) {
    return std::pair(cohort.isQuiet, lowestLane(cohort.lanes));
  });
  const Cohort taken = *next;
  cohorts.erase(next);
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

}  // namespace

void runInLockStep(GroupJob& job, const Code& code, std::span<const VectorBundle> bundles,
                   Address entry, const Checkpoint& checkpoint) {
  std::vector<Cohort> cohorts{{job.members, Control(code, entry)}};
  for (;;) {
    const LaneMask wanted = checkpoint(job);
    for (Cohort& cohort : cohorts) cohort.lanes &= wanted;
    std::erase_if(cohorts, [](const Cohort& cohort) { return cohort.lanes == 0; });
    if (cohorts.empty()) return;

    Cohort cohort = takeNext(cohorts);
    if (cohort.isQuiet) reunite(cohort, cohorts, job);
    CohortRunner(job, bundles, cohort).run(cohorts);
  }
}

}  // namespace tilesim
