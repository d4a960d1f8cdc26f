#include "lanes/cohort.hpp"

#include <algorithm>

namespace tilesim {
namespace {

constexpr unsigned kBundleBytes = 2 * kInstructionBytes;

}  // namespace

CohortRunner::CohortRunner(Executor& executor, const Cohort& cohort,
                           std::vector<Cohort>& successors)
    : executor_(executor),
      job_(executor.job()),
      code_(cohort.control.code()),
      successors_(successors),
      control_(cohort.control),
      isObserved_(job_.anyLane().observer != nullptr) {
  control_.shareAmong(std::popcount(cohort.lanes));
  executor.select(cohort.lanes);
  executor.logTo(isObserved_ ? &log_ : nullptr);
  forEachLane(cohort.lanes, [&](unsigned lane) {
    origins_[lane] = job_.lanes[lane].origin;
    deadline_ = std::min(deadline_, job_.lanes[lane].deadline - job_.lanes[lane].origin);
  });
}

void CohortRunner::run() {
  const KernelFloatMode mode;
  const Cycles checkpoint = control_.cycle() + kCheckpointInterval;
  while (control_.cycle() < checkpoint) {
    if (control_.allStartAPass() && !repeatTogether(std::min(checkpoint, deadline_))) return;
    if (!issue(control_.nextIssuer())) return;
  }
  successors_.emplace_back(executor_.lanes(), control_);
}

bool CohortRunner::canRepeatTogether(Address first, Address end) const {
  for (Address pc = first; pc != end; pc += kBundleBytes) {
    const Decoded& decoded = code_.at(pc);
    if (!executor_.code()[decoded].hasKernels || decoded.inRepeatBody != FaultCause::None ||
        decoded.slots != 1 || decoded.drawTakesTime) {
      return false;
    }
  }
  return true;
}

/// The passes that every lane of every worker will follow with another.
std::uint32_t CohortRunner::surePasses() const {
  std::uint32_t fewest = ~0U;
  for (unsigned worker = 0; worker < code_.target().workers; ++worker) {
    const std::uint32_t* counts = job_.group().contexts[worker].row(reg::kRepeatCount);
    forEachLane(executor_.lanes(), [&](unsigned lane) { fewest = std::min(fewest, counts[lane]); });
  }
  return fewest - 1;
}

bool CohortRunner::repeatTogether(Cycles until) {
  const unsigned workers = code_.target().workers;
  const auto [pc, first, end, wait] = control_.cursor(workerId(0));
  if (isObserved_ || until <= control_.cycle() || !canRepeatTogether(first, end)) return true;
  const std::size_t size = (end - first) / kBundleBytes;
  const auto passes = static_cast<std::uint32_t>(
      std::min<Cycles>((until - control_.cycle()) / (size * workers), surePasses()));

  const auto retirePasses = [&](std::uint32_t made, std::size_t bundles) {
    for (unsigned worker = 0; worker < workers; ++worker) {
      executor_.countPasses(worker, executor_.lanes(), made);
    }
    control_.retirePasses(made, bundles);
  };
  const VectorBundle* body = &executor_.code()[code_.at(first)];
  for (std::uint32_t pass = 0; pass < passes; ++pass) {
    for (std::size_t i = 0; i < size; ++i) {
      const unsigned regular = executor_.execute(body[2 * i], 0, workers);
      if (regular == workers) [[likely]] {
        continue;
      }
      retirePasses(pass, i);
      const Flow flow = i + 1 == size ? Flow{Flow::Kind::Jump, first} : Flow{};
      return retire(workerId(0), code_.at(control_.pc(workerId(0))), regular, workers, flow);
    }
  }
  retirePasses(passes, 0);
  return true;
}

bool CohortRunner::issue(ContextId issuer) {
  const Decoded& decoded = code_.at(control_.pc(issuer));
  const VectorBundle& bundle = executor_.code()[decoded];
  if (!bundle.hasKernels || control_.issueFault(issuer, decoded) != FaultCause::None ||
      control_.cycle() + kMaxWorkers > deadline_) {
    return retireIrregular(issuer, decoded, {.declined = executor_.lanes()});
  }
  if (isObserved_ || decoded.drawTakesTime) {
    return retireIrregular(issuer, decoded, executor_.execute(bundle, issuer));
  }

  const unsigned first = indexOf(issuer);
  unsigned count = control_.batchSize(issuer);
  if (!control_.endsPass(issuer, decoded)) {
    const unsigned regular = executor_.execute(bundle, first, count);
    return retire(issuer, decoded, regular, count, executor_.flow());
  }

  // At the end of a repeat body, only the workers that go the way of the first stay in the batch.
  const LaneMask last = executor_.onLastPass(first);
  if (last != 0 && last != executor_.lanes()) {
    return retireIrregular(issuer, decoded, executor_.execute(bundle, issuer));
  }
  for (unsigned i = 1; i < count; ++i) {
    if (executor_.onLastPass(first + i) != last) count = i;
  }
  const Flow flow =
      last != 0 ? Flow{} : Flow{Flow::Kind::Jump, control_.cursor(issuer).repeatFirst};
  return retire(issuer, decoded, executor_.execute(bundle, first, count), count, flow);
}

inline bool CohortRunner::retire(ContextId issuer, const Decoded& decoded, unsigned regular,
                                 unsigned count, Flow flow) {
  if (regular != 0) {
    for (unsigned i = 0; control_.endsPass(issuer, decoded) && i < regular; ++i) {
      executor_.countPasses(indexOf(issuer) + i, executor_.lanes(), 1);
    }
    control_.retire(issuer, decoded, flow, regular);
  }
  return regular == count ||
         retireIrregular(workerId(indexOf(issuer) + regular), decoded, executor_.outcome());
}

bool CohortRunner::retireIrregular(ContextId issuer, const Decoded& decoded, Outcome outcome) {
  const bool endsPass = control_.endsPass(issuer, decoded);
  Ways ways = executor_.waysOf(
      outcome, issuer,
      endsPass ? std::optional(control_.cursor(issuer).repeatFirst) : std::nullopt);
  forEachLane(outcome.declined, [&](unsigned index) {
    const Lane& lane = job_.lanes[index];
    const Effects effects = lane.issue(control_, issuer);
    ways.add(laneBit(index), effects.flow);
    if (effects.fault)
      return lane.record(control_, issuer, effects.flow, effects.fault, job_.record);
    if (isObserved_) log_.add(index, effects);
  });
  if (outcome.declined != 0) executor_.noteTrapEnables();

  const LaneMask slowDraws = decoded.drawTakesTime ? lanesThatDraw(job_.group().context(issuer),
                                                                   decoded, executor_.lanes())
                                                   : 0;
  if (slowDraws != 0) ways.separate(slowDraws);

  for (unsigned i = 0; i < ways.size(); ++i) {
    const auto [lanes, flow] = ways[i];
    if (flow.kind == Flow::Kind::Halt) continue;
    if (isObserved_) tellObserver(issuer, decoded, lanes, flow);
    job_.note(lanes, control_, issuer, flow);

    const auto retireIn = [&, way = ways[i]](Control& control) {
      (way.lanes & slowDraws) != 0 ? control.retireDraw(decoded, way.flow)
                                   : control.retire(issuer, decoded, way.flow);
    };
    const bool isQuiet = flow.kind == Flow::Kind::SyncLocal;
    if (ways.size() == 1 && !isQuiet && !endsPhase(flow)) {
      retireIn(control_);
      return true;
    }
    Cohort part(lanes, control_);
    part.isQuiet = isQuiet;
    retireIn(part.control);
    if (!endsPhase(flow)) successors_.push_back(part);
  }
  partedAtBranch_ = ways.size() > 1 && issuer != ContextId::Supervisor && !endsPass;
  return false;
}

void CohortRunner::tellObserver(ContextId issuer, const Decoded& decoded, LaneMask lanes,
                                Flow flow) const {
  const ContextState& state = job_.group().context(issuer);
  const LaneMask drew = lanesThatDraw(state, decoded, lanes);
  const auto isStuck = [&](unsigned lane) {
    const std::uint64_t bits = state.s0[lane] | state.s1[lane];
    return static_cast<std::uint32_t>(bits | bits >> 32) == 0;
  };
  job_.anyLane().observer->onIssue({job_.group().firstTile, lanes, issuer, *decoded.bundle, flow,
                                    log_.all(), drew == 0 ? 0 : lanesWhere(drew, isStuck), origins_,
                                    control_.cycle()});
}

}  // namespace tilesim
