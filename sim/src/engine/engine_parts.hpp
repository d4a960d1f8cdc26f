#pragma once

#include <memory>

#include "compiler/compiler.hpp"
#include "tilesim/model/simulation.hpp"
#include "tilesim/sim/engine.hpp"

namespace tilesim {

struct Engine::Parts {
  /// Loads a new chip. Replicas share the executable.
  Parts(std::shared_ptr<Executable> compiled, const Target& target,
        const SimulationOptions& options);

  /// Tiles may have been abandoned part of the way through a step.
  void checkUsable() const;

  /// As those of `Simulation`.
  std::optional<LinkWait> start(std::size_t program);
  RunStatistics finish();

  std::shared_ptr<Executable> executable;
  Simulation simulation;
  bool unfinished = false;
};

}  // namespace tilesim
