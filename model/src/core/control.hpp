#pragma once

#include <array>
#include <bit>
#include <optional>

#include "core/code.hpp"
#include "core/tally.hpp"
#include "tilesim/isa/effects.hpp"
#include "tilesim/model/ids.hpp"

namespace tilesim {

/// Where a worker is in its code.
struct Cursor {
  Address pc = 0;
  Address repeatFirst = 0;
  Address repeatEnd = 0;   // Zero outside a repeat body.
  std::uint32_t wait = 0;  // Slots to let pass before the next issue.

  bool operator==(const Cursor&) const = default;

  bool isRepeating() const { return repeatEnd != 0; }
  /// Whether this is the last bundle of the repeat body.
  bool endsPass(const Decoded& decoded) const { return repeatEnd == decoded.next; }
  /// What the worker would raise by issuing this, whatever the operands hold.
  FaultCause issueFault(const Decoded& decoded) const {
    return isRepeating() ? decoded.inRepeatBody : decoded.onWorker;
  }

  /// The worker has issued this bundle, and gone that way.
  void advance(const Code& code, const Decoded& decoded, Flow flow) {
    pc = decoded.next;
    wait = decoded.slots - 1U;
    if (flow.kind == Flow::Kind::Jump) {
      pc = flow.target;
      if (pc % 8 != 0 && code.at(pc).isDual()) wait += code.target().misalignedBranchSlots;
    } else if (flow.kind == Flow::Kind::Repeat) {
      repeatFirst = pc;
      repeatEnd = flow.target;
    } else if (endsPass(decoded)) {
      repeatFirst = repeatEnd = 0;
    }
  }
};

/// Some of a worker's slots. Those that have no other cause are single issues.
struct SlotCounts {
  std::uint64_t total = 0;
  std::uint64_t dualIssues = 0;
  std::uint64_t multiSlotWaits = 0;
  std::uint64_t branchPenalties = 0;

  /// An issue, and the slots that the worker then waits.
  void add(const Decoded& decoded, std::uint32_t wait) {
    total += 1 + wait;
    dualIssues += decoded.isDual() ? 1 : 0;
    if (wait != 0) [[unlikely]] {
      multiSlotWaits += decoded.slots - 1U;
      branchPenalties += wait - (decoded.slots - 1U);
    }
  }

  SlotCounts operator+(const SlotCounts& other) const {
    return {total + other.total, dualIssues + other.dualIssues,
            multiSlotWaits + other.multiSlotWaits, branchPenalties + other.branchPenalties};
  }
  SlotCounts& operator+=(const SlotCounts& other) { return *this = *this + other; }
};

/// The vertex that a worker is running.
struct Assignment {
  Address entry = 0;
  Cycles firstSlot = 0;
  SlotCounts slots;                  // So far, without the waits for the generator.
  std::uint64_t generatorWaits = 0;  // Kept apart, so that the usual issue need not add them.
};

/// The supervisor's work since it last waited for the workers. It had `cycles` of [begin, end).
struct SupervisorSpan {
  Address entry = 0;
  Cycles begin = 0;
  Cycles end = 0;
  Cycles cycles = 0;

  /// With one more cycle of the supervisor's.
  SupervisorSpan with(Address pc, Cycles cycle) const {
    return cycles == 0 ? SupervisorSpan{pc, cycle, cycle + 1, 1}
                       : SupervisorSpan{entry, begin, cycle + 1, cycles + 1};
  }
};

/// A tile's issue logic: who issues in which cycle, and from what address. All timing is here.
/// It holds no data, so tiles that take the same branches can share one.
///
/// Worker w owns position w of the rotation while it is active, and the supervisor has the rest.
/// After the last worker exits, the rotation runs on to position 0, and stands there.
class Control {
 public:
  /// Cycles count from zero, when the supervisor issues at `entry`.
  Control(const Code& code, Address entry, Tally& tally)
      : code_(&code), tally_(&tally), workerCount_(code.target().workers), supervisorPc_(entry) {}

  /// From now on, the tally counts each cycle that many times.
  void shareAmong(unsigned tiles) { tiles_ = static_cast<std::uint16_t>(tiles); }
  /// An `Assignment`'s slots are then left incomplete, which spares a cache line in each cycle.
  void skipSlotCounts() { countsSlots_ = false; }
  void countIn(Tally& tally) { tally_ = &tally; }

  const Code& code() const { return *code_; }
  Tally& tally() const { return *tally_; }
  Cycles cycle() const { return cycle_; }
  unsigned position() const { return position_; }
  bool isActive(unsigned worker) const { return (active_ >> worker & 1) != 0; }
  bool anyActive() const { return active_ != 0; }
  unsigned lowestIdleWorker() const { return std::countr_one(active_); }
  const Cursor& cursor(ContextId worker) const { return cursors_[indexOf(worker)]; }
  const Assignment& assignment(ContextId worker) const { return assignments_[indexOf(worker)]; }
  /// Whether it must wait for a worker to exit.
  bool supervisorIsSuspended() const {
    return anyActive() && (awaitsWorkers() || lowestIdleWorker() == workerCount_);
  }
  const SupervisorSpan& supervisorSpan() const { return span_; }
  /// Whether the supervisor has no more turns after this: the phase is over, or every worker is
  /// busy.
  bool suspendsSupervisor(Flow flow) const {
    return flow.kind == Flow::Kind::SyncChip || flow.kind == Flow::Kind::RunAll ||
           (flow.kind == Flow::Kind::Run && std::popcount(active_) + 1U == workerCount_);
  }
  Address pc(ContextId context) const {
    return context == ContextId::Supervisor ? supervisorPc_ : cursor(context).pc;
  }

  bool isRepeating(ContextId context) const {
    return context != ContextId::Supervisor && cursor(context).isRepeating();
  }
  bool endsPass(ContextId context, const Decoded& decoded) const {
    return context != ContextId::Supervisor && cursor(context).endsPass(decoded);
  }
  FaultCause issueFault(ContextId context, const Decoded& decoded) const {
    return context == ContextId::Supervisor ? decoded.onSupervisor
                                            : cursor(context).issueFault(decoded);
  }

  /// The context that issues in this cycle. Follow with `retire` if there is one, else `idle`.
  [[gnu::always_inline]] std::optional<ContextId> issuer() const {
    if (isActive(position_)) {
      if (cursors_[position_].wait == 0) return workerId(position_);
    } else if (supervisorCanIssue()) {
      return ContextId::Supervisor;
    }
    return std::nullopt;
  }

  /// Ends a cycle in which nothing issues.
  void idle();

  /// Idles until some context issues.
  ContextId nextIssuer() {
    if (isActive(position_) && cursors_[position_].wait == 0) return workerId(position_);
    return awaitIssuer();
  }

  /// How many contexts, from the issuer on, issue this same bundle in consecutive cycles. They are
  /// a batch.
  unsigned batchSize(ContextId issuer) const {
    if (issuer == ContextId::Supervisor) return 1;
    unsigned end = position_ + 1;
    while (isActive(end) && cursors_[end] == cursors_[position_]) ++end;
    return end - position_;
  }

  /// Ends the cycles in which the first `count` of the issuer's batch issued, with one `flow`.
  void retire(ContextId issuer, const Decoded& decoded, Flow flow, unsigned count = 1) {
    if (issuer == ContextId::Supervisor) {
      retireSupervisor(decoded, flow);
      advance();
    } else {
      Cursor& next = cursors_[position_];
      next.advance(*code_, decoded, flow);
      for (unsigned worker = position_; worker < position_ + count; ++worker) {
        if (worker != position_) cursors_[worker] = next;
        if (countsSlots_) assignments_[worker].slots.add(decoded, next.wait);
      }
      tally_->countIssues(decoded, std::uint64_t{count} * tiles_, next.wait);
      if (flow.kind == Flow::Kind::Exit) active_ &= ~(((1U << count) - 1) << position_);
      rotate(count);
    }
  }

  /// The same for one worker whose bundle drew, where `Decoded::drawTakesTime`.
  void retireDraw(const Decoded& decoded, Flow flow);

  /// Whether a rotation is about to start, and with it a pass of one repeat body by every worker.
  bool allStartAPass() const {
    const Cursor& first = cursors_.front();
    return position_ == 0 && first.pc == first.repeatFirst && first.wait == 0 && isActive(0) &&
           batchSize(workerId(0)) == workerCount_;
  }

  /// From there, retires whole passes and then some more of the body's one-slot bundles.
  void retirePasses(std::uint64_t passes, std::size_t bundles);

  /// For a worker whose work up to `pc` has been done and counted already, and takes that many
  /// slots.
  void skipTo(ContextId worker, Address pc, const SlotCounts& slots) {
    cursors_[indexOf(worker)] = {.pc = pc, .wait = static_cast<std::uint32_t>(slots.total)};
    assignments_[indexOf(worker)].slots += slots;
  }

  /// Makes an active context the issuer, out of turn. Returns false for a supervisor that must wait
  /// for a worker to exit.
  bool giveTurnTo(ContextId context);
  /// The context goes on at `pc`, outside any repeat body.
  void moveTo(ContextId context, Address pc);

 private:
  bool isRotating() const { return anyActive() || position_ != 0; }
  void rotate(unsigned cycles) {
    cycle_ += cycles;
    position_ += cycles;
    if (position_ == workerCount_) position_ = 0;
  }
  /// Ends a cycle in which no worker issued.
  void advance() { isRotating() ? rotate(1) : static_cast<void>(++cycle_); }

  /// On a Mk2, a vertex takes as long whichever worker is the last to exit in its last rotation.
  bool awaitsWorkers() const { return isRotating() && code_->at(supervisorPc_).waitsForWorkers; }
  bool supervisorCanIssue() const { return !awaitsWorkers() && cycle_ >= supervisorReady(); }
  /// The first cycle in which its next instruction has its operands.
  Cycles supervisorReady() const;
  ContextId awaitIssuer();
  ContextId awaitWorker();
  void retireSupervisor(const Decoded& decoded, Flow flow);
  void launch(unsigned worker, Address entry);

  const Code* code_;
  Tally* tally_;
  std::uint16_t tiles_ = 1;
  bool countsSlots_ = true;
  unsigned workerCount_;
  Cycles cycle_ = 0;
  unsigned position_ = 0;
  unsigned active_ = 0;  // A bit for each worker.
  std::array<Cursor, kMaxWorkers> cursors_{};
  Cycles generatorReady_ = 0;

  Address supervisorPc_;
  SupervisorSpan span_;
  Cycles pipelineReady_ = 0;
  std::array<Cycles, 16> resultReady_{};  // For each $m register.
  std::array<Assignment, kMaxWorkers> assignments_{};
};

}  // namespace tilesim
