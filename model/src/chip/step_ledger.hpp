#pragma once

#include <map>
#include <string_view>
#include <utility>

#include "core/compute_record.hpp"
#include "tilesim/model/schedule.hpp"
#include "tilesim/model/statistics.hpp"

namespace tilesim {

/// Adds up a run's phases into its statistics.
class StepLedger {
 public:
  static constexpr std::string_view kSyncName = "sync";

  explicit StepLedger(unsigned tiles) { statistics_.tiles.resize(tiles); }

  /// The record is empty unless the phase is one of compute.
  /// Returns the phase's own accounts.
  Accounts add(SuperstepId id, const PhaseEvent& event, const ComputeRecord& record);

  /// Given the code, it includes a profile.
  RunStatistics close(const Code* profiled) &&;

 private:
  StepStatistics& stepFor(SuperstepId id, const PhaseEvent& event);
  Accounts accountsOf(const PhaseEvent& event, const ComputeRecord& record) const;

  RunStatistics statistics_;
  StepStatistics sync_{std::string(kSyncName), Phase::Sync};
  std::map<std::pair<SuperstepId, Phase>, std::size_t> rows_;
  Tally tally_;
};

}  // namespace tilesim
