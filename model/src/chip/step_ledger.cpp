#include "chip/step_ledger.hpp"

namespace tilesim {

Accounts StepLedger::add(SuperstepId id, const PhaseEvent& event, const ComputeRecord& record) {
  StepStatistics& step = stepFor(id, event);
  ++step.count;
  step.cycles += event.end - event.begin;
  step.busyTileCycles += event.busyTileCycles;
  const Accounts accounts = accountsOf(event, record);
  step.accounts += accounts;

  for (const auto [tile, cycle] : record.arrivals) {
    statistics_.tiles[indexOf(tile)].computeCycles += cycle - event.begin;
  }
  tally_ += record.tally;
  return accounts;
}

RunStatistics StepLedger::close(const Code* profiled) && {
  if (sync_.count != 0) statistics_.steps.push_back(sync_);
  statistics_.instructions = tally_.instructions();
  statistics_.usage = tally_.usage();
  statistics_.matrix = tally_.matrix();
  if (profiled != nullptr) statistics_.profile = tally_.profile(*profiled);
  return std::move(statistics_);
}

StepStatistics& StepLedger::stepFor(SuperstepId id, const PhaseEvent& event) {
  if (event.phase == Phase::Sync) return sync_;
  const auto [row, isNew] = rows_.try_emplace({id, event.phase}, statistics_.steps.size());
  if (isNew) statistics_.steps.push_back({std::string(event.name), event.phase});
  return statistics_.steps[row->second];
}

Accounts StepLedger::accountsOf(const PhaseEvent& event, const ComputeRecord& record) const {
  const std::uint64_t absentTiles = statistics_.tiles.size() - record.arrivals.size();
  const Cause ofTheAbsent = event.phase == Phase::Sync       ? Cause::Sync
                            : event.phase == Phase::Exchange ? Cause::Exchange
                                                             : Cause::Barrier;
  Accounts accounts = record.tally.accounts();
  accounts[ofTheAbsent] = absentTiles * (event.end - event.begin);
  for (const auto& arrival : record.arrivals) accounts[Cause::Barrier] += event.end - arrival.cycle;
  return accounts;
}

}  // namespace tilesim
