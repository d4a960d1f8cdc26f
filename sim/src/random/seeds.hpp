#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tilesim/sim/graph.hpp"
#include "tilesim/sim/program.hpp"

namespace tilesim {

/// The arguments that every random operation starts with.
struct Seeding {
  const Tensor* seed;  // Null for none.
  std::uint32_t modifier;
};

/// Room for every generator's state, as `getHwSeeds` returns it.
Tensor addHwSeeds(Graph& graph, std::string name);
/// `getHwSeeds`, into such a tensor.
program::Execute saveHwSeeds(Graph& graph, const Tensor& states, std::string name);

/// Given a seed, puts `steps` between NAME/seed, which saves and seeds the generators of `tiles`,
/// and NAME/restore.
program::Program seeded(Graph& graph, const Seeding& seeding, const std::vector<unsigned>& tiles,
                        program::Program steps, const std::string& name);

}  // namespace tilesim
