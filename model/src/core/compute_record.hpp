#pragma once

#include <vector>

#include "core/tally.hpp"
#include "tilesim/model/observer.hpp"

namespace tilesim {

/// What some tiles did in one compute phase. Times are the chip's.
struct ComputeRecord {
  struct Arrival {
    TileId tile;
    Cycles cycle;  // At the barrier, or of its fault.
  };
  std::vector<Arrival> arrivals;
  std::vector<FaultReport> faults;
  std::vector<WorkerEvent> workers;  // And the supervisors.
  Tally tally;

  void append(const ComputeRecord& other) {
    arrivals.insert(arrivals.end(), other.arrivals.begin(), other.arrivals.end());
    faults.insert(faults.end(), other.faults.begin(), other.faults.end());
    workers.insert(workers.end(), other.workers.begin(), other.workers.end());
    tally += other.tally;
  }
};

}  // namespace tilesim
