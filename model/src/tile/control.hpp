#pragma once

#include <array>
#include <bit>
#include <optional>
#include <utility>

#include "tile/code.hpp"
#include "tile/issue_counts.hpp"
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
};

/// The vertex that a worker is running.
struct Assignment {
  Address entry = 0;
  Cycles firstSlot = 0;
};

/// A tile's issue logic: who issues in which cycle, and from what address. All timing is here.
/// It holds no data, so tiles that take the same branches can share one.
///
/// Worker w owns position w of the rotation while it is active, and the supervisor has the rest.
/// The rotation stands at position 0 while no worker is active.
class Control {
 public:
  /// Cycles count from zero, when the supervisor issues at `entry`.
  Control(const Code& code, Address entry)
      : code_(&code), workerCount_(code.target().workers), supervisorPc_(entry) {}

  const Code& code() const { return *code_; }
  Cycles cycle() const { return cycle_; }
  unsigned position() const { return position_; }
  bool isActive(unsigned worker) const { return (active_ >> worker & 1) != 0; }
  bool anyActive() const { return active_ != 0; }
  unsigned lowestIdleWorker() const { return std::countr_one(active_); }
  const Cursor& cursor(ContextId worker) const { return cursors_[indexOf(worker)]; }
  const Assignment& assignment(ContextId worker) const { return assignments_[indexOf(worker)]; }
  Address pc(ContextId context) const {
    return context == ContextId::Supervisor ? supervisorPc_ : cursor(context).pc;
  }

  bool isRepeating(ContextId context) const {
    return context != ContextId::Supervisor && cursor(context).repeatEnd != 0;
  }
  /// Whether this is the last bundle of the context's repeat body.
  bool endsPass(ContextId context, const Decoded& decoded) const {
    return context != ContextId::Supervisor && cursor(context).repeatEnd == decoded.next;
  }
  /// What the context would raise by issuing this now, whatever the operands hold.
  FaultCause issueFault(ContextId context, const Decoded& decoded) const {
    if (context == ContextId::Supervisor) return decoded.onSupervisor;
    return isRepeating(context) ? decoded.inRepeatBody : decoded.onWorker;
  }

  /// The context that issues in this cycle. Follow with `retire` if there is one, else `idle`.
  std::optional<ContextId> issuer() const {
    if (isActive(position_)) {
      if (cursors_[position_].wait == 0) return workerId(position_);
    } else if (supervisorCanIssue()) {
      return ContextId::Supervisor;
    }
    return std::nullopt;
  }

  /// Ends a cycle in which nothing issues.
  void idle() {
    if (isActive(position_)) {
      --cursors_[position_].wait;
    } else {
      ++(awaitsWorkers() ? counts_.idleTurns : counts_.supervisorStalls);
    }
    advance(1);
  }

  /// Idles until some context issues.
  ContextId nextIssuer() {
    for (;; idle()) {
      if (const std::optional<ContextId> context = issuer()) return *context;
    }
  }

  /// How many contexts, from the issuer on, issue this same bundle in consecutive cycles.
  unsigned convoy(ContextId issuer) const {
    if (issuer == ContextId::Supervisor) return 1;
    unsigned end = position_ + 1;
    while (isActive(end) && cursors_[end] == cursors_[position_]) ++end;
    return end - position_;
  }

  /// Ends the cycles in which the first `count` of the issuer's convoy issued, with one `flow`.
  void retire(ContextId issuer, const Decoded& decoded, Flow flow, unsigned count = 1) {
    if (issuer == ContextId::Supervisor) {
      retireSupervisor(decoded, flow);
    } else {
      const Cursor next = moved(cursors_[position_], decoded, flow);
      for (unsigned i = 0; i < count; ++i) cursors_[position_ + i] = next;
      if (next.wait != 0) [[unlikely]] {
        counts_.multiSlotWaits += std::uint64_t{count} * (decoded.slots - 1U);
        counts_.branchPenalties += std::uint64_t{count} * (next.wait - (decoded.slots - 1U));
      }
      if (flow.kind == Flow::Kind::Exit) active_ &= ~(((1U << count) - 1) << position_);
    }
    counts_.bundles += count;
    counts_.instructions += std::uint64_t{count} * decoded.instructions;
    advance(count);
  }

  /// Whether a rotation is about to start, and with it a pass of one repeat body by every worker.
  bool allStartAPass() const {
    const Cursor& first = cursors_.front();
    return position_ == 0 && first.pc == first.repeatFirst && first.wait == 0 && isActive(0) &&
           convoy(workerId(0)) == workerCount_;
  }

  /// From there, retires whole passes and then some more of the body's one-slot bundles.
  void repeatTogether(std::uint64_t passes, std::size_t bundles) {
    const Cursor& first = cursors_.front();
    const Cycles cycles =
        (passes * (first.repeatEnd - first.repeatFirst) / 8 + bundles) * workerCount_;
    for (unsigned worker = 0; worker < workerCount_; ++worker)
      cursors_[worker].pc += static_cast<Address>(8 * bundles);
    cycle_ += cycles;
    counts_.bundles += cycles;
    counts_.instructions += 2 * cycles;
  }

  /// What has issued since they were last taken.
  const IssueCounts& counts() const { return counts_; }
  IssueCounts takeCounts() { return std::exchange(counts_, {}); }

 private:
  void advance(unsigned cycles) {
    cycle_ += cycles;
    position_ += cycles;
    if (position_ == workerCount_ || !anyActive()) position_ = 0;
  }

  Cursor moved(Cursor cursor, const Decoded& decoded, Flow flow) const {
    cursor.wait = decoded.slots - 1U;
    cursor.pc = flow.kind == Flow::Kind::Jump ? flow.target : decoded.next;
    if (flow.kind == Flow::Kind::Jump) {
      if (flow.target % 8 != 0 && code_->at(flow.target).isDual()) {
        cursor.wait += code_->target().misalignedBranchSlots;
      }
    } else if (flow.kind == Flow::Kind::Repeat) {
      cursor.repeatFirst = cursor.pc;
      cursor.repeatEnd = flow.target;
    } else if (cursor.pc == cursor.repeatEnd) {
      cursor.repeatFirst = cursor.repeatEnd = 0;
    }
    return cursor;
  }

  bool awaitsWorkers() const { return anyActive() && code_->at(supervisorPc_).waitsForWorkers; }
  bool supervisorCanIssue() const;
  void retireSupervisor(const Decoded& decoded, Flow flow);
  void launch(unsigned worker, Address entry);

  const Code* code_;
  unsigned workerCount_;
  Cycles cycle_ = 0;
  unsigned position_ = 0;
  unsigned active_ = 0;  // A bit for each worker.
  IssueCounts counts_;
  std::array<Cursor, kMaxWorkers> cursors_{};

  Address supervisorPc_;
  Cycles supervisorReady_ = 0;
  std::array<Cycles, 16> resultReady_{};  // For each $m register.
  std::array<Assignment, kMaxWorkers> assignments_{};
};

}  // namespace tilesim
