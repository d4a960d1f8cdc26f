#include "tile/control.hpp"

namespace tilesim {
namespace {

/// The supervisor's registers that have storage, and so can be waited for.
constexpr RegisterSet kInterlocked = (1U << reg::kWorkerBase) - 1;

}  // namespace

bool Control::supervisorCanIssue() const {
  if (cycle_ < supervisorReady_ || awaitsWorkers()) return false;
  const Decoded& decoded = code_->at(supervisorPc_);
  for (RegisterSet reads = decoded.reads & kInterlocked; reads != 0; reads &= reads - 1) {
    if (cycle_ < resultReady_[std::countr_zero(reads)]) return false;
  }
  return true;
}

void Control::retireSupervisor(const Decoded& decoded, Flow flow) {
  ++counts_.supervisorBundles;
  const Cycles done = cycle_ + code_->target().supervisorLatency;
  const bool jumps = flow.kind == Flow::Kind::Jump;
  supervisorPc_ = jumps ? flow.target : decoded.next;
  if (jumps || decoded.serialises) supervisorReady_ = done;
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
  counts_.idleTurns += cursors_[worker].wait;
  assignments_[worker] = {entry, cycle_ - position_ + workerCount_ + worker};
  active_ |= 1U << worker;
}

}  // namespace tilesim
