#pragma once

#include <atomic>
#include <chrono>
#include <utility>

#include "tilesim/model/tile_fault.hpp"

namespace tilesim {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  /// Returns the seconds so far, and starts again.
  double lap() { return std::exchange(*this, Stopwatch()).seconds(); }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
};

/// For long work outside the simulation. `stop` is as in `SimulationOptions`.
inline void throwIfSet(const std::atomic<bool>* stop) {
  if (stop != nullptr && *stop) throw Interrupted();
}

}  // namespace tilesim
