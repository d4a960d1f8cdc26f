#pragma once

#include <span>

#include "core/group_job.hpp"
#include "lanes/vector_code.hpp"

namespace tilesim {

/// The ways that the lanes of one context went after a bundle.
class Ways {
 public:
  struct Way {
    LaneMask lanes;
    Flow flow;
  };

  void add(LaneMask lanes, Flow flow) {
    if (lanes == 0) return;
    for (unsigned i = 0; i < size_; ++i) {
      if (flows(i) == flow) {
        ways_[i].lanes |= lanes;
        return;
      }
    }
    ways_[size_++] = {lanes, flow.kind, flow.target};
  }

  /// Splits each way that has only some of those lanes.
  void separate(LaneMask lanes) {
    for (unsigned i = 0, before = size_; i < before; ++i) {
      const LaneMask inside = ways_[i].lanes & lanes;
      if (inside == 0 || inside == ways_[i].lanes) continue;
      ways_[i].lanes &= ~lanes;
      ways_[size_++] = {inside, ways_[i].kind, ways_[i].target};
    }
  }

  unsigned size() const { return size_; }
  Way operator[](unsigned i) const { return {ways_[i].lanes, flows(i)}; }

 private:
  /// Unlike a `Flow`, it costs nothing to create.
  struct Entry {
    LaneMask lanes;
    Flow::Kind kind;
    Address target;
  };

  Flow flows(unsigned i) const { return {ways_[i].kind, ways_[i].target}; }

  unsigned size_ = 0;
  Row<Entry> ways_;
};

/// Executes bundles on some lanes of a group, by their kernels. It knows nothing of time.
class Executor {
 public:
  Executor(GroupJob& job, const VectorCode& code);

  GroupJob& job() const { return job_; }
  const VectorCode& code() const { return code_; }

  LaneMask lanes() const { return frame_.active; }
  void select(LaneMask lanes) { frame_.active = lanes; }
  /// Null for none. A log holds one context's accesses.
  void logTo(AccessLog* log);
  /// Call it after anything but `execute` may have written a worker's $FP_CTL.
  void noteTrapEnables();

  /// Returns how many of the batch were regular, as a `Kernel` does. If that is not all, the next
  /// has executed too, but for the lanes that its `outcome` declines.
  unsigned execute(const VectorBundle& bundle, unsigned first, unsigned count) {
    ContextState* contexts = &frame_.group->contexts[first];
    frame_.flow = {};
    if ((bundle.auxTraits & carefulTraits_) != 0 || !bundle.saved.empty()) [[unlikely]] {
      return executeCarefully(bundle, first, count);
    }
    const unsigned regular = executeMain(bundle, contexts, count);
    regular == count ? executeAux(bundle, first, count) : finishIrregular(bundle, first, regular);
    return regular;
  }
  Flow flow() const { return frame_.flow; }
  const Outcome& outcome() const { return frame_.outcome; }

  /// Executes one context, regular or not.
  Outcome execute(const VectorBundle& bundle, ContextId context) {
    if (frame_.log != nullptr) frame_.log->size = 0;
    if (!bundle.hasKernels) return {.declined = lanes()};
    return execute(bundle, indexOf(context), 1) == 1 ? Outcome{.otherwise = flow()} : outcome();
  }

  /// The lanes in which the worker's repeat body is on its last pass.
  LaneMask onLastPass(unsigned worker) const {
    const std::uint32_t* counts = frame_.group->contexts[worker].row(reg::kRepeatCount);
    return lanesWhere(lanes(), [&](unsigned lane) { return counts[lane] == 1; });
  }
  /// Takes passes off the worker's $REPEAT_COUNT in those lanes.
  void countPasses(unsigned worker, LaneMask lanes, std::uint32_t passes) const;

  /// Where the lanes go that have executed a bundle. At the end of a repeat body, which `again`
  /// then starts, this counts their pass.
  Ways waysOf(const Outcome& outcome, ContextId context, std::optional<Address> again) const;

 private:
  unsigned executeMain(const VectorBundle& bundle, ContextState* contexts, unsigned count) {
    return bundle.main.kernel != nullptr ? bundle.main(frame_, contexts, count) : count;
  }
  /// The aux halves touch only their own workers, so they can all wait for the main halves.
  void executeAux(const VectorBundle& bundle, unsigned first, unsigned count) {
    if (bundle.aux.kernel == nullptr) return;
    const unsigned regular = bundle.aux(frame_, &frame_.group->contexts[first], count);
    if (regular != count) [[unlikely]] {
      finishAux(bundle, first + regular, count - regular);
    }
  }
  unsigned executeCarefully(const VectorBundle& bundle, unsigned first, unsigned count);
  void finishAux(const VectorBundle& bundle, unsigned context, unsigned count);
  void finishIrregular(const VectorBundle& bundle, unsigned first, unsigned regular);

  GroupJob& job_;
  const VectorCode& code_;
  /// An aux instruction with any of these might fault.
  Traits carefulTraits_ = 0;
  Frame frame_;
};

}  // namespace tilesim
