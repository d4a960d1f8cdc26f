#include "core/control.hpp"

namespace tilesim {
namespace {

/// The supervisor's registers that have storage, and so can be waited for.
constexpr RegisterSet kInterlocked = (1U << reg::kWorkerBase) - 1;

}  // namespace

Cycles Control::supervisorReady() const {
  Cycles ready = pipelineReady_;
  const Decoded& decoded = code_->at(supervisorPc_);
  for (RegisterSet reads = decoded.reads & kInterlocked; reads != 0; reads &= reads - 1) {
    ready = std::max(ready, resultReady_[std::countr_zero(reads)]);
  }
  return ready;
}

void Control::idle() {
  if (isActive(position_)) {
    --cursors_[position_].wait;
  } else if (awaitsWorkers()) {
    tally_->countIdleTurns(tiles_);
  } else {
    tally_->countSupervisorStalls(code_->at(supervisorPc_), tiles_);
    span_ = span_.with(supervisorPc_, cycle_);
  }
  advance();
}

ContextId Control::awaitIssuer() {
  if (supervisorIsSuspended()) return awaitWorker();
  for (;; idle()) {
    if (const std::optional<ContextId> context = issuer()) return *context;
  }
}

/// While the supervisor cannot issue, all the idle cycles up to the next issue go by at once.
ContextId Control::awaitWorker() {
  const auto distanceTo = [this](unsigned worker) {
    return worker >= position_ ? worker - position_ : worker + workerCount_ - position_;
  };
  std::pair<std::uint32_t, unsigned> soonest{~0U, 0};  // Whole rotations, and then cycles.
  for (unsigned worker = 0; worker < workerCount_; ++worker) {
    if (isActive(worker)) soonest = std::min(soonest, {cursors_[worker].wait, distanceTo(worker)});
  }
  const auto [rotations, rest] = soonest;
  for (unsigned worker = 0; worker < workerCount_; ++worker) {
    const std::uint32_t turns = rotations + (distanceTo(worker) < rest ? 1 : 0);
    if (isActive(worker)) {
      cursors_[worker].wait -= turns;
    } else {
      tally_->countIdleTurns(std::uint64_t{turns} * tiles_);
    }
  }
  cycle_ += Cycles{rotations} * workerCount_ + rest;
  position_ += rest;
  if (position_ >= workerCount_) position_ -= workerCount_;
  return workerId(position_);
}

/// The generator serves draws in the order of their issues. A worker goes on in its first slot that
/// is a whole rotation after that, just as if it had issued then.
void Control::retireDraw(const Decoded& decoded, Flow flow) {
  const Target& target = code_->target();
  const unsigned worker = position_;
  const Cycles served = std::max(cycle_, generatorReady_);
  generatorReady_ = served + target.drawInterval;
  const auto queued =
      static_cast<std::uint32_t>((served - cycle_ + workerCount_ - 1) / workerCount_);
  const std::uint32_t rounding =
      decoded.usage.has(trait::kRounds)
          ? std::max<std::uint32_t>(target.roundingSlots, decoded.slots) - decoded.slots
          : 0;

  retire(workerId(worker), decoded, flow);
  cursors_[worker].wait += rounding + queued;
  assignments_[worker].slots += {.total = rounding, .multiSlotWaits = rounding};
  assignments_[worker].generatorWaits += queued;
  tally_->countUnitWaits(decoded, tiles_, rounding, queued);
}

void Control::retirePasses(std::uint64_t passes, std::size_t bundles) {
  const Address end = cursors_.front().repeatEnd;
  const Address stop = cursors_.front().pc + static_cast<Address>(8 * bundles);
  for (Address pc = cursors_.front().pc; pc != end; pc += 8) {
    const Cycles issues = (passes + (pc < stop ? 1 : 0)) * workerCount_;
    if (issues != 0) tally_->countIssues(code_->at(pc), issues * tiles_);
    cycle_ += issues;
  }
  const std::uint64_t slots = passes * (end - cursors_.front().pc) / 8 + bundles;
  for (unsigned worker = 0; worker < workerCount_; ++worker) {
    cursors_[worker].pc = stop;
    assignments_[worker].slots += {.total = slots, .dualIssues = slots};
  }
}

bool Control::giveTurnTo(ContextId context) {
  if (context != ContextId::Supervisor) {
    position_ = indexOf(context);
    cursors_[position_].wait = 0;
    return true;
  }
  if (supervisorIsSuspended()) return false;
  position_ = lowestIdleWorker();
  cycle_ = std::max(cycle_, supervisorReady());
  return true;
}

void Control::moveTo(ContextId context, Address pc) {
  if (context == ContextId::Supervisor) {
    supervisorPc_ = pc;
  } else {
    cursors_[indexOf(context)] = {.pc = pc, .wait = cursor(context).wait};
  }
}

void Control::retireSupervisor(const Decoded& decoded, Flow flow) {
  tally_->countSupervisorIssues(decoded, tiles_);
  if (flow.kind == Flow::Kind::SyncLocal) {
    span_ = {};
    generatorReady_ = 0;  // So that a vertex's time does not depend on the one before.
  }
  span_ = suspendsSupervisor(flow) ? SupervisorSpan{} : span_.with(supervisorPc_, cycle_);
  const Cycles done = cycle_ + code_->target().supervisorLatency;
  const bool jumps = flow.kind == Flow::Kind::Jump;
  supervisorPc_ = jumps ? flow.target : decoded.next;
  if (jumps || decoded.serialises) pipelineReady_ = done;
  for (RegisterSet writes = decoded.writes & kInterlocked; writes != 0; writes &= writes - 1) {
    resultReady_[std::countr_zero(writes)] = done;
  }

  if (flow.kind == Flow::Kind::Run) launch(lowestIdleWorker(), flow.target);
  if (flow.kind == Flow::Kind::RunAll) {
    for (unsigned worker = 0; worker < workerCount_; ++worker) launch(worker, flow.target);
  }
}

/// A worker starts in the next rotation, so it lets its position pass if that is still to come.
void Control::launch(unsigned worker, Address entry) {
  cursors_[worker] = {.pc = entry, .wait = worker > position_ ? 1U : 0U};
  tally_->countIdleTurns(std::uint64_t{cursors_[worker].wait} * tiles_);
  assignments_[worker] = {entry, cycle_ - position_ + workerCount_ + worker};
  active_ |= 1U << worker;
}

}  // namespace tilesim
