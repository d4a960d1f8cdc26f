#include "lockstep/cohort.hpp"

#include <algorithm>

namespace tilesim {
namespace {

void copyRow(const std::uint32_t* from, std::uint32_t* to, const Frame& frame) {
  if (frame.active == kAllLanes) {
    std::copy_n(from, kLanes, to);
  } else {
    forEachLane(frame.active, [&](unsigned lane) { to[lane] = from[lane]; });
  }
}

}  // namespace

CohortRunner::CohortRunner(GroupJob& job, std::span<const VectorBundle> bundles,
                           const Cohort& cohort)
    : job_(job), group_(job.group()), bundles_(bundles), control_(cohort.control) {
  frame_.active = cohort.lanes;
  frame_.leader = lowestLane(cohort.lanes);
  forEachLane(cohort.lanes, [&](unsigned lane) {
    frame_.active32[lane] = ~0U;
    frame_.active64[lane] = ~0ULL;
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
    const ContextId issuer = control_.nextIssuer();
    if (control_.cycle() + kMaxWorkers <= deadline && issueVector(issuer)) continue;
    if (!issueScalar(issuer, successors)) return;
  }
  settle();
  successors.push_back({frame_.active, control_});
}

bool CohortRunner::issueVector(ContextId issuer) {
  const Code& code = control_.code();
  const std::size_t index = code.indexOf(control_.pc(issuer));
  const Decoded& decoded = code.all()[index];
  const VectorBundle& bundle = bundles_[index];
  if (!bundle.isHot || (bundle.setsFlags && trapsEnabled_) ||
      control_.issueFault(issuer, decoded) != FaultCause::None) {
    return false;
  }

  const unsigned first = indexOf(issuer);
  unsigned count = control_.convoy(issuer);
  const bool endsPass = control_.endsPass(issuer, decoded);
  bool goesAgain = false;
  if (endsPass) count = limitToSamePass(first, count, goesAgain);

  // The aux halves touch only their own workers, so they can all wait for the main halves.
  const Convoy convoy(&group_.contexts[first], count);
  frame_.flow = {};
  if (bundle.main != nullptr)
    count = bundle.main(bundle.mainOperands, decoded.next, frame_, convoy);
  if (count == 0) return false;
  if (bundle.aux != nullptr) runAux(bundle, first, convoy.first(count));

  if (endsPass) {
    for (unsigned i = 0; i < count; ++i) credit_.endPass(first + i);
    if (goesAgain) frame_.flow = {Flow::Kind::Jump, control_.cursor(issuer).repeatFirst};
  }
  control_.retire(issuer, decoded, frame_.flow, count);
  return true;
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

void CohortRunner::runAux(const VectorBundle& bundle, unsigned first, Convoy convoy) {
  if (bundle.aux(bundle.auxOperands, frame_, convoy)) {
    for (unsigned i = 0; i < convoy.size(); ++i) {
      forEachLane(std::exchange(frame_.declined[i], 0), [&](unsigned lane) {
        job_.lanes[lane].executeAside(control_, workerId(first + i), bundle.auxAlone);
      });
    }
  }
  for (unsigned part = 0; part < bundle.heldBack.registers; ++part) {
    for (ContextState& state : convoy) {
      copyRow(state.row(ContextState::kShadow + part), state.row(bundle.heldBack.value + part),
              frame_);
    }
  }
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
