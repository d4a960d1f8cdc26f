#include "tilesim/model/statistics.hpp"

#include <array>
#include <numeric>

namespace tilesim {

std::string_view nameOf(Phase phase) {
  constexpr std::array kNames{"sync", "exchange", "compute"};
  return kNames.at(static_cast<std::size_t>(phase));
}

std::string_view nameOf(Cause cause) {
  constexpr std::array kNames{"issue",      "dual_issue",    "multi_slot_wait", "branch_penalty",
                              "supervisor", "idle_worker",   "barrier",         "exchange",
                              "sync",       "generator_wait"};
  return kNames.at(static_cast<std::size_t>(cause));
}

std::uint64_t Accounts::total() const { return std::reduce(counts_.begin(), counts_.end()); }

Accounts& Accounts::operator+=(const Accounts& other) {
  for (const Cause cause : kCauses) (*this)[cause] += other[cause];
  return *this;
}

UnitActivity& UnitActivity::operator+=(const UnitActivity& other) {
  draws += other.draws;
  bitsMade += other.bitsMade;
  bitsUsed += other.bitsUsed;
  maskLanes += other.maskLanes;
  lanesCleared += other.lanesCleared;
  roundingLanes += other.roundingLanes;
  roundedUp += other.roundedUp;
  roundedDown += other.roundedDown;
  matrix += other.matrix;
  return *this;
}

Usage& Usage::operator|=(const Usage& other) {
  traits |= other.traits;
  latencies |= other.latencies;
  stochasticRounding |= other.stochasticRounding;
  return *this;
}

Accounts RunStatistics::accounts() const {
  Accounts sum;
  for (const StepStatistics& step : steps) sum += step.accounts;
  return sum;
}

Cycles RunStatistics::cycles() const {
  return cycles(Phase::Sync) + cycles(Phase::Exchange) + cycles(Phase::Compute);
}

Cycles RunStatistics::cycles(Phase phase) const {
  Cycles total = 0;
  for (const StepStatistics& step : steps) total += step.phase == phase ? step.cycles : 0;
  return total;
}

}  // namespace tilesim
