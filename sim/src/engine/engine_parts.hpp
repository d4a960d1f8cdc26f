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

  /// Throws after a run that did not finish, which may have left tiles in the middle of a step.
  void checkUsable() const;

  /// These check the view and the number of bytes first.
  void write(const Tensor& tensor, std::span<const std::byte> bytes);
  void read(const Tensor& tensor, std::span<std::byte> bytes);

  /// These wrap the methods of `Simulation` with the same names.
  std::optional<LinkWait> start(std::size_t program);
  RunStatistics finish();

  std::shared_ptr<Executable> executable;
  Simulation simulation;
  bool unfinished = false;
};

}  // namespace tilesim
