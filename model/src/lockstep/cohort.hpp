#pragma once

#include <vector>

#include "lockstep/repeat_credit.hpp"
#include "lockstep/vector_code.hpp"
#include "tile/group_job.hpp"

namespace tilesim {

/// Tiles of a group that have taken the same branches, and so share one `Control`.
struct Cohort {
  LaneMask lanes;
  Control control;
  /// Just past a local sync. The supervisor's PC is then all the state that the control has.
  bool isQuiet = false;
};

/// Runs one cohort, each of its tiles in a SIMD lane and each worker in its exact turn. Kernels do
/// the plain work. The rest goes to `Lane::issue` tile by tile, and only there can tiles part.
class CohortRunner {
 public:
  CohortRunner(GroupJob& job, std::span<const VectorBundle> bundles, const Cohort& cohort);

  /// Stops when the tiles part, turn quiet or end the phase, or it is time for a checkpoint.
  /// Adds what is left of the cohort to `successors`.
  void run(std::vector<Cohort>& successors);

 private:
  /// Makes the passes of a repeat body that all the workers make together, without the control.
  void cruise(Cycles until);
  bool canCruise(std::span<const Decoded> body) const;

  bool isVector(const VectorBundle& bundle) const {
    return bundle.isHot && !(bundle.setsFlags && trapsEnabled_);
  }
  /// Returns false if the issuer's bundle needs the scalar behaviour.
  bool issueVector(ContextId issuer);
  void retire(ContextId issuer, const Decoded& decoded, unsigned count, Flow flow, bool goesAgain);
  void retireExit(ContextId worker, const Decoded& decoded);
  unsigned limitToSamePass(unsigned first, unsigned count, bool& goesAgain);
  /// Returns how many of the convoy it ran.
  unsigned runKernels(const VectorBundle& bundle, Address next, unsigned first, unsigned count);
  void finishDeclined(const VectorBundle& bundle, unsigned first, unsigned count);

  /// Returns false if the run should stop, after adding the successors.
  bool issueScalar(ContextId issuer, std::vector<Cohort>& successors);
  void settle();
  bool anyTrapEnabled();

  GroupJob& job_;
  TileGroup& group_;
  std::span<const VectorBundle> bundles_;
  Control control_;
  Frame frame_{};
  RepeatCredit credit_;
  bool trapsEnabled_;
  LaneMask recorded_ = 0;  // The lanes that record their workers.
};

}  // namespace tilesim
