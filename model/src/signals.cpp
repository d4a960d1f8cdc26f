#include <array>

#include "tilesim/model/observer.hpp"

namespace tilesim {

std::string_view nameOf(ContextActivity activity) {
  constexpr std::array kNames{"idle", "running", "repeating", "waiting"};
  return kNames.at(static_cast<std::size_t>(activity));
}

std::vector<RegisterSignal> registerSignals(ContextKind context) {
  std::vector<RegisterSignal> signals;
  signals.reserve(reg::kCount);
  for (Register r = 0; r < reg::kWorkerBase; ++r) signals.push_back({r, "m" + std::to_string(r)});
  if (context == ContextKind::Supervisor) {
    signals.push_back({reg::kFpControl, "FP_ICTL"});
    return signals;
  }
  for (Register r = reg::kWorkerBase; r < reg::kCount; ++r) {
    const unsigned accumulator = r - reg::accumulator(0);
    if (accumulator < reg::kAccumulators) {
      signals.push_back({r, "aacc" + std::to_string(accumulator)});
    } else if (r <= reg::kVertexBase || reg::isWritable(r)) {
      signals.push_back({r, reg::nameOf(r).substr(1)});
    }
  }
  return signals;
}

}  // namespace tilesim
