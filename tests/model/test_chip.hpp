#pragma once

#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "tilesim/model/simulation.hpp"

namespace tilesim::test {

/// Test data starts here, in interleaved memory and far from any code.
inline constexpr Address kData = 0x80000;

Target smallTarget(unsigned tiles, unsigned workers = 6);

/// Assembles the text with CTXT_WORKERS and DATA defined.
std::shared_ptr<const Program> assembleFor(const Target& target, const std::string& text);

/// A supervisor that runs `worker` on every worker, with its own argument as the vertex base.
/// Worker 0 issues first in cycle 6 + workers.
std::string onAllWorkers(const std::string& worker);

struct Way {
  std::string name;
  SimulationOptions options;
};

/// Clocked first; then scalar, lock step at each width that the host has, and a mixture.
std::vector<Way> waysToRun(unsigned tiles);

/// A chip with a program, which listens to all its workers.
class TestChip final : private Observer {
 public:
  TestChip(const Target& target, const std::string& text, const SimulationOptions& options = {});
  TestChip(const Target& target, std::shared_ptr<const Program> code,
           const SimulationOptions& options);

  void write(unsigned index, Address address, const std::vector<std::uint32_t>& words);
  std::vector<std::uint32_t> read(unsigned index, Address address, std::size_t count);
  TileView tile(unsigned index) { return simulation.tile(TileId{index}); }

  /// One superstep, in which every tile starts at the first instruction with kData in $m0.
  Schedule everyTile() const;
  /// Runs that. A fault is left in `faults`.
  void run();

  Simulation simulation;
  std::shared_ptr<const Program> program;
  RunStatistics statistics;
  std::vector<WorkerEvent> workers;
  std::vector<WorkerEvent> supervisors;
  std::vector<FaultReport> faults;
  Cycles computeCycles = 0;  // Of the last compute phase.
  Cycles computeBegin = 0;

 private:
  Interest interestIn(TileId /*tile*/) const override { return {.workers = true}; }
  void onWorker(const WorkerEvent& event) override { workers.push_back(event); }
  void onSupervisor(const WorkerEvent& event) override { supervisors.push_back(event); }
  void onFault(const FaultReport& report) override { faults.push_back(report); }
  void onPhase(const PhaseEvent& event) override;

  unsigned tiles_;
};

}  // namespace tilesim::test
