#include "lockstep/cohort.hpp"

#include <algorithm>

namespace tilesim {
namespace {

constexpr unsigned kWordsInBundle = 2;

}  // namespace

CohortRunner::CohortRunner(GroupJob& job, std::span<const VectorBundle> bundles,
                           const Cohort& cohort)
    : job_(job), group_(job.group()), bundles_(bundles), control_(cohort.control) {
  frame_.active = cohort.lanes;
  frame_.leader = lowestLane(cohort.lanes);
  forEachLane(cohort.lanes, [&](unsigned lane) {
    frame_.active32[lane] = ~0U;
    frame_.active64[lane] = ~0ULL;
    if (job.lanes[lane].recordsWorkers) recorded_ |= laneBit(lane);
  });
  frame_.group = &group_;
  frame_.firstSafe = std::min(control_.code().firstSafeAddress(), group_.memoryMap.end);
  frame_.safeBytes = group_.memoryMap.end - frame_.firstSafe;
  trapsEnabled_ = anyTrapEnabled();
}

void CohortRunner::run(std::vector<Cohort>& successors) {
  Cycles deadline = ~Cycles{0};
  forEachLane(frame_.active, [&](unsigned lane) {
    deadline = std::min(deadline, job_.lanes[lane].deadline - job_.lanes[lane].origin);
  });

  const Cycles checkpoint = control_.cycle() + kCheckpointInterval;
  while (control_.cycle() < checkpoint) {
    if (control_.allStartAPass()) cruise(std::min(checkpoint, deadline));
    const ContextId issuer = control_.nextIssuer();
    if (control_.cycle() + kMaxWorkers <= deadline && issueVector(issuer)) continue;
    if (!issueScalar(issuer, successors)) return;
  }
  settle();
  successors.push_back({frame_.active, control_});
}

bool CohortRunner::canCruise(std::span<const Decoded> body) const {
  for (std::size_t i = 0; i < body.size(); i += kWordsInBundle) {
    const VectorBundle& bundle = bundles_[&body[i] - control_.code().all().data()];
    if (!isVector(bundle) || body[i].inRepeatBody != FaultCause::None || body[i].slots != 1) {
      return false;
    }
  }
  return true;
}

void CohortRunner::cruise(Cycles until) {
  const Code& code = control_.code();
  const unsigned workers = code.target().workers;
  const Cursor& cursor = control_.cursor(workerId(0));
  const std::size_t begin = code.indexOf(cursor.repeatFirst);
  const std::size_t words = (cursor.repeatEnd - cursor.repeatFirst) / kInstructionBytes;
  if (begin + words > code.all().size() || until <= control_.cycle()) return;

  Cycles passes = (until - control_.cycle()) / (words / kWordsInBundle * workers);
  for (unsigned worker = 0; worker < workers; ++worker) {
    passes = std::min<Cycles>(passes,
                              credit_.surePasses(group_.contexts[worker], worker, frame_.active));
  }
  if (passes == 0 || !canCruise(code.all().subspan(begin, words))) return;

  const auto catchUp = [&](Cycles passesMade, std::size_t wordsIntoBody) {
    for (unsigned worker = 0; worker < workers; ++worker) credit_.spend(worker, passesMade);
    control_.repeatTogether(passesMade, wordsIntoBody / kWordsInBundle);
  };
  const VectorBundle* body = &bundles_[begin];
  for (Cycles pass = 0; pass < passes; ++pass) {
    for (std::size_t i = 0; i < words; i += kWordsInBundle) {
      // No kernel that a body may hold uses the next address.
      const unsigned count = runKernels(body[i], 0, 0, workers);
      if (count == workers) [[likely]]
        continue;
      catchUp(pass, i);
      if (count != 0) retire(workerId(0), code.all()[begin + i], count, {}, true);
      return;
    }
  }
  catchUp(passes, 0);
}

bool CohortRunner::issueVector(ContextId issuer) {
  const Code& code = control_.code();
  const std::size_t index = code.indexOf(control_.pc(issuer));
  const Decoded& decoded = code.all()[index];
  const VectorBundle& bundle = bundles_[index];
  if (!isVector(bundle) || control_.issueFault(issuer, decoded) != FaultCause::None) return false;

  unsigned count = control_.convoy(issuer);
  bool goesAgain = false;
  if (control_.endsPass(issuer, decoded))
    count = limitToSamePass(indexOf(issuer), count, goesAgain);
  frame_.flow = {};
  count = runKernels(bundle, decoded.next, indexOf(issuer), count);
  if (count == 0) return false;
  if (frame_.flow.kind == Flow::Kind::Exit) {
    for (unsigned i = 0; i < count; ++i) retireExit(workerId(indexOf(issuer) + i), decoded);
  } else {
    retire(issuer, decoded, count, frame_.flow, goesAgain);
  }
  return true;
}

void CohortRunner::retireExit(ContextId worker, const Decoded& decoded) {
  const Flow exit{Flow::Kind::Exit};
  forEachLane(recorded_, [&](unsigned lane) {
    job_.lanes[lane].record(control_, worker, exit, {}, job_.record);
  });
  control_.retire(worker, decoded, exit);
}

/// The aux halves touch only their own workers, so they can all wait for the main halves.
inline unsigned CohortRunner::runKernels(const VectorBundle& bundle, Address next, unsigned first,
                                         unsigned count) {
  ContextState* contexts = &group_.contexts[first];
  if (bundle.main != nullptr)
    count = bundle.main(bundle.mainOperands, next, frame_, {contexts, count});
  const Convoy convoy(contexts, count);
  if (bundle.aux != nullptr && bundle.aux(bundle.auxOperands, frame_, convoy)) [[unlikely]] {
    finishDeclined(bundle, first, count);
  }
  if (bundle.release != nullptr) bundle.release(bundle.releaseOperands, frame_, convoy);
  return count;
}

void CohortRunner::finishDeclined(const VectorBundle& bundle, unsigned first, unsigned count) {
  for (unsigned i = 0; i < count; ++i) {
    forEachLane(std::exchange(frame_.declined[i], 0), [&](unsigned lane) {
      job_.lanes[lane].executeAside(control_, workerId(first + i), bundle.auxAlone);
    });
  }
}

/// `goesAgain` counts only at the end of a repeat body.
void CohortRunner::retire(ContextId issuer, const Decoded& decoded, unsigned count, Flow flow,
                          bool goesAgain) {
  if (control_.endsPass(issuer, decoded)) {
    for (unsigned i = 0; i < count; ++i) credit_.spend(indexOf(issuer) + i, 1);
    if (goesAgain) flow = {Flow::Kind::Jump, control_.cursor(issuer).repeatFirst};
  }
  control_.retire(issuer, decoded, flow, count);
}

/// Cuts a convoy at the end of a repeat body down to the workers that go the way of the first.
unsigned CohortRunner::limitToSamePass(unsigned first, unsigned count, bool& goesAgain) {
  for (unsigned i = 0; i < count; ++i) {
    const std::optional<bool> again =
        credit_.goesAgain(group_.contexts[first + i], first + i, frame_.active);
    if (!again || (i != 0 && *again != goesAgain)) return i;
    goesAgain = *again;
  }
  return count;
}

bool CohortRunner::issueScalar(ContextId issuer, std::vector<Cohort>& successors) {
  settle();
  Row<Flow> flows;
  bool together = true;
  forEachLane(frame_.active, [&](unsigned index) {
    const Lane& lane = job_.lanes[index];
    const Effects effects = lane.issue(control_, issuer);
    lane.record(control_, issuer, effects.flow, effects.fault, job_.record);
    flows[index] = effects.flow;
    together &= effects.flow == flows[frame_.leader];
  });

  const Decoded& decoded = control_.code().at(control_.pc(issuer));
  const Flow leaders = flows[frame_.leader];
  if (together && !endsPhase(leaders) && leaders.kind != Flow::Kind::SyncLocal) {
    control_.retire(issuer, decoded, leaders);
    trapsEnabled_ = anyTrapEnabled();
    return true;
  }

  for (LaneMask left = frame_.active; left != 0;) {
    const Flow flow = flows[lowestLane(left)];
    Cohort part{0, control_, flow.kind == Flow::Kind::SyncLocal};
    forEachLane(left,
                [&](unsigned lane) { part.lanes |= flows[lane] == flow ? laneBit(lane) : 0; });
    left &= ~part.lanes;
    if (flow.kind == Flow::Kind::Halt) continue;
    part.control.retire(issuer, decoded, flow);
    job_.record.count(part.control.takeCounts(), std::popcount(part.lanes));
    if (!endsPhase(flow)) successors.push_back(part);
  }
  return false;
}

/// Brings up to date what the vector path puts off.
void CohortRunner::settle() {
  job_.record.count(control_.takeCounts(), std::popcount(frame_.active));
  for (unsigned worker = 0; worker < kMaxWorkers; ++worker) {
    credit_.refund(group_.contexts[worker], worker, frame_.active);
  }
}

/// A trap would have to undo the main half of its bundle, which a kernel cannot.
bool CohortRunner::anyTrapEnabled() {
  std::uint32_t enabled = 0;
  for (unsigned worker = 0; worker < kMaxWorkers; ++worker) {
    if (!control_.isActive(worker)) continue;
    const std::uint32_t* controls = group_.contexts[worker].row(reg::kFpControl);
    for (unsigned lane = 0; lane < kLanes; ++lane)
      enabled |= controls[lane] & frame_.active32[lane];
  }
  return (enabled & kFpFlagBits) != 0;
}

}  // namespace tilesim
