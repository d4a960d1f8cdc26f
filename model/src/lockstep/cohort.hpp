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
  /// Returns false if the issuer's bundle needs the scalar behaviour.
  bool issueVector(ContextId issuer);
  unsigned limitToSamePass(unsigned first, unsigned count, bool& goesAgain);
  void runAux(const VectorBundle& bundle, unsigned first, Convoy convoy);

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
};

}  // namespace tilesim
