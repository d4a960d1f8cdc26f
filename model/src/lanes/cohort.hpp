#pragma once

#include <vector>

#include "lanes/executor.hpp"

namespace tilesim {

/// Tiles of a group that have taken the same branches, and so share one `Control`.
struct Cohort {
  Cohort(LaneMask members, const Control& shared) : lanes(members), control(shared) {
    control.shareAmong(std::popcount(members));
  }

  LaneMask lanes;
  Control control;
  /// Just past a local sync. The supervisor's PC is then all the state that the control has.
  bool isQuiet = false;
};

/// Runs one cohort, each of its tiles in a SIMD lane and each worker in its exact turn. What the
/// kernels decline goes to `Lane::issue`, tile by tile.
class CohortRunner {
 public:
  /// What is left of the cohort will be added to `successors`.
  CohortRunner(Executor& executor, const Cohort& cohort, std::vector<Cohort>& successors);

  /// Stops when the tiles part, turn quiet or end the phase, or it is time for a checkpoint.
  void run();

  /// Whether it stopped because a worker's branch went both ways.
  bool partedAtBranch() const { return partedAtBranch_; }

 private:
  // Each of these returns whether the run goes on.

  /// Makes the passes of a repeat body that all the workers make together, without the control.
  bool repeatTogether(Cycles until);
  bool issue(ContextId issuer);
  /// Ends the cycles of a batch that the executor has been through.
  bool retire(ContextId issuer, const Decoded& decoded, unsigned regular, unsigned count,
              Flow flow);
  /// Ends the cycle of one context, whatever its lanes did.
  bool retireIrregular(ContextId issuer, const Decoded& decoded, Outcome outcome);

  void tellObserver(ContextId issuer, const Decoded& decoded, LaneMask lanes, Flow flow) const;
  std::uint32_t surePasses() const;
  bool canRepeatTogether(Address first, Address end) const;

  Executor& executor_;
  GroupJob& job_;
  const Code& code_;
  std::vector<Cohort>& successors_;
  Control control_;
  Cycles deadline_ = ~Cycles{0};  // The earliest lane's, in the control's time.
  bool partedAtBranch_ = false;

  bool isObserved_;
  Row<Cycles> origins_;
  AccessLog log_;
};

}  // namespace tilesim
