#include "tilesim/model/statistics.hpp"

#include <array>

namespace tilesim {

std::string_view nameOf(Phase phase) {
  constexpr std::array kNames{"sync", "exchange", "compute"};
  return kNames.at(static_cast<std::size_t>(phase));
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
