#pragma once

#include <map>
#include <string_view>
#include <utility>

#include "tilesim/model/schedule.hpp"
#include "tilesim/model/statistics.hpp"

namespace tilesim {

/// Adds up a run's phases into its statistics.
class StepLedger {
 public:
  static constexpr std::string_view kSyncName = "sync";

  void add(SuperstepId id, Phase phase, std::string_view name, Cycles cycles,
           std::uint64_t busyTileCycles) {
    StepStatistics& step = phase == Phase::Sync ? sync_ : stepFor(id, phase, name);
    ++step.count;
    step.cycles += cycles;
    step.busyTileCycles += busyTileCycles;
  }

  void addInstructions(std::uint64_t count) { statistics_.instructions += count; }

  RunStatistics close() && {
    if (sync_.count != 0) statistics_.steps.push_back(sync_);
    return std::move(statistics_);
  }

 private:
  StepStatistics& stepFor(SuperstepId id, Phase phase, std::string_view name) {
    const auto [row, isNew] = rows_.try_emplace({id, phase}, statistics_.steps.size());
    if (isNew) statistics_.steps.push_back({std::string(name), phase});
    return statistics_.steps[row->second];
  }

  RunStatistics statistics_;
  StepStatistics sync_{std::string(kSyncName), Phase::Sync};
  std::map<std::pair<SuperstepId, Phase>, std::size_t> rows_;
};

}  // namespace tilesim
