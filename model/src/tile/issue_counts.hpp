#pragma once

#include <cstdint>

#include "tilesim/model/statistics.hpp"

namespace tilesim {

/// A tile's cycles, in the form that is cheapest to count: most touch only the first two.
struct IssueCounts {
  std::uint64_t bundles = 0;
  std::uint64_t instructions = 0;
  std::uint64_t supervisorBundles = 0;
  std::uint64_t supervisorStalls = 0;
  // These two are counted when the instruction issues, ahead of the slots that they take.
  std::uint64_t multiSlotWaits = 0;
  std::uint64_t branchPenalties = 0;
  std::uint64_t idleTurns = 0;

  void add(const IssueCounts& each, unsigned tiles) {
    bundles += each.bundles * tiles;
    instructions += each.instructions * tiles;
    supervisorBundles += each.supervisorBundles * tiles;
    supervisorStalls += each.supervisorStalls * tiles;
    multiSlotWaits += each.multiSlotWaits * tiles;
    branchPenalties += each.branchPenalties * tiles;
    idleTurns += each.idleTurns * tiles;
  }

  Accounts accounts() const {
    Accounts result;
    result[Cause::DualIssue] = instructions - bundles;
    result[Cause::Issue] = bundles - supervisorBundles - result[Cause::DualIssue];
    result[Cause::MultiSlotWait] = multiSlotWaits;
    result[Cause::BranchPenalty] = branchPenalties;
    result[Cause::Supervisor] = supervisorBundles + supervisorStalls;
    result[Cause::IdleWorker] = idleTurns;
    return result;
  }
};

}  // namespace tilesim
