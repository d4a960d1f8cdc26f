#pragma once

#include <atomic>
#include <vector>

#include "tilesim/model/ids.hpp"

namespace tilesim {

/// How to simulate. Only `maxCycles` and `stop` can change an outcome.
struct SimulationOptions {
  /// These tiles are elaborated as SystemC modules. The others run decoupled.
  std::vector<TileId> clocked;
  bool lockStep = true;
  /// One of `vectorWidths()`, or zero for the widest.
  unsigned vectorBits = 0;
  /// Zero for one on each core.
  unsigned threads = 0;
  /// A tile that computes for this long in one step halts.
  Cycles maxCycles = 1'000'000'000;
  /// Also count cycles by source line, and the units' work.
  bool profile = false;
  /// Setting this, from any thread or a signal handler, ends the run with `Interrupted`.
  const std::atomic<bool>* stop = nullptr;
};

/// The SIMD widths, in bits, that lock step can use on this host, widest first.
std::vector<unsigned> vectorWidths();

}  // namespace tilesim
