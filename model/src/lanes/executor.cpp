#include "lanes/executor.hpp"

#include <algorithm>

namespace tilesim {

Executor::Executor(GroupJob& job, const VectorCode& code) : job_(job), code_(code) {
  TileGroup& group = job.group();
  frame_.group = &group;
  frame_.memory = group.words;
  frame_.firstSafe = std::min(code.code->firstSafeAddress(), group.memoryMap.end);
  frame_.safeBytes = group.memoryMap.end - frame_.firstSafe;
  frame_.generation = code.code->target().generation;
  frame_.designs = code.code->target().units;
  frame_.tally = &job.record.tally;
  frame_.units = job.record.tally.units();
  frame_.hasUsualUnits = frame_.designs == UnitDesigns{} && frame_.units == nullptr;
  logTo(nullptr);
  noteTrapEnables();
}

void Executor::logTo(AccessLog* log) {
  frame_.log = log;
  frame_.unloggedBytes = log == nullptr ? frame_.safeBytes : 0;
}

/// It looks at every lane and worker, running or not: needless care costs only time.
void Executor::noteTrapEnables() {
  std::uint32_t enabled = 0;
  for (unsigned worker = 0; worker < code_.code->target().workers; ++worker) {
    const std::uint32_t* controls = frame_.group->contexts[worker].row(reg::kFpControl);
    for (unsigned lane = 0; lane < kLanes; ++lane) enabled |= controls[lane];
  }
  constexpr Traits kAccessesCsr = trait::kNotInRepeat;  // On the aux pipe, nothing else has it.
  carefulTraits_ = kAccessesCsr | ((enabled & kFpFlagBits) != 0 ? trait::kSetsFlags : 0);
}

/// A fault in the aux half would have to undo the main half. So where there might be one, a trial
/// run first finds the contexts in which no lane is declined.
unsigned Executor::executeCarefully(const VectorBundle& bundle, unsigned first, unsigned count) {
  ContextState* contexts = &frame_.group->contexts[first];
  for (const auto [to, from, rows] : bundle.saved) {
    code_.kernels->copyRows(to, from, rows, contexts, count);
  }
  unsigned safe = count;
  if ((bundle.auxTraits & carefulTraits_) != 0) {
    frame_.isTrial = true;
    safe = bundle.aux(frame_, contexts, count);
    frame_.isTrial = false;
  }
  const unsigned regular = executeMain(bundle, contexts, safe);
  regular == safe ? executeAux(bundle, first, safe) : finishIrregular(bundle, first, regular);
  if (regular == safe) frame_.outcome = {.declined = lanes()};
  if ((bundle.auxTraits & trait::kSetsMode) != 0) noteTrapEnables();
  return regular;
}

/// The aux kernel has stopped at a context with declined lanes, which is the first of `count`.
void Executor::finishAux(const VectorBundle& bundle, unsigned context, unsigned count) {
  forEachLane(frame_.outcome.declined, [&](unsigned lane) {
    job_.lanes[lane].executeAux(*code_.code, job_.record.tally, workerId(context), bundle.auxAlone);
  });
  executeAux(bundle, context + 1, count - 1);
}

/// Runs the aux half wherever the main kernel has run.
void Executor::finishIrregular(const VectorBundle& bundle, unsigned first, unsigned regular) {
  const Outcome outcome = frame_.outcome;
  const LaneMask all = lanes();
  executeAux(bundle, first, regular);
  select(all & ~outcome.declined);
  if (lanes() != 0) executeAux(bundle, first + regular, 1);
  select(all);
  frame_.outcome = outcome;
}

void Executor::countPasses(unsigned worker, LaneMask lanes, std::uint32_t passes) const {
  std::uint32_t* counts = frame_.group->contexts[worker].row(reg::kRepeatCount);
  if (lanes == kAllLanes) {
    for (unsigned lane = 0; lane < kLanes; ++lane) counts[lane] -= passes;
  } else {
    forEachLane(lanes, [&](unsigned lane) { counts[lane] -= passes; });
  }
}

Ways Executor::waysOf(const Outcome& outcome, ContextId context,
                      std::optional<Address> again) const {
  const LaneMask executed = lanes() & ~outcome.declined;
  Ways ways;
  if (again) {  // A repeat body holds no branch.
    const LaneMask last = onLastPass(indexOf(context));
    countPasses(indexOf(context), executed, 1);
    ways.add(executed & ~last, {Flow::Kind::Jump, *again});
    ways.add(executed & last, {});
  } else {
    ways.add(executed & outcome.taken, outcome.whenTaken);
    ways.add(executed & ~outcome.taken, outcome.otherwise);
  }
  return ways;
}

}  // namespace tilesim
