#pragma once

#include <atomic>

#include "tilesim/model/tile_fault.hpp"

namespace tilesim {

/// For long work outside the simulation. `stop` is as in `SimulationOptions`.
inline void throwIfSet(const std::atomic<bool>* stop) {
  if (stop != nullptr && *stop) throw Interrupted();
}

}  // namespace tilesim
