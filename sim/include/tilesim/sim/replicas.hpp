#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "tilesim/sim/engine.hpp"
#include "tilesim/sim/network.hpp"

namespace tilesim {

/// Whole chips that run the same programs on their own data, and meet at each `CrossReplicaCopy`.
class Replicas {
 public:
  static constexpr unsigned kMaxCount = 1024;

  /// Given a network, which must outlive this, each rank simulates some consecutive replicas and
  /// must make the same calls. Rank 0 has replica 0, which alone is profiled.
  Replicas(const Graph& graph, std::span<const program::Program> programs, unsigned count,
           const SimulationOptions& options = {}, Network* network = nullptr);

  unsigned count() const { return count_; }
  /// Those on this rank.
  Interval local() const { return {firstOn(network().rank()), firstOn(network().rank() + 1)}; }
  Engine& operator[](std::size_t replica);
  Network& network() const;

  /// Returns the statistics of the local replicas. A `TileFault` is that of the lowest replica.
  std::vector<RunStatistics> run(std::size_t index = 0);

 private:
  class Barrier;

  std::size_t firstOn(unsigned rank) const;

  unsigned count_;
  Network* network_;
  std::shared_ptr<Executable> executable_;
  std::vector<Engine> engines_;
};

}  // namespace tilesim
