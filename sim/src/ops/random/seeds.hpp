#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tilesim/sim/graph.hpp"
#include "tilesim/sim/program.hpp"

namespace tilesim {

/// What a seed is set for. Under mixed seeding each purpose has streams of its own. None is 0, so
/// that the hash never gets, and so never gives, a state of all zeros.
enum class Purpose : std::uint8_t { Rounding = 1, Samples, Masks };

/// How a random operation is seeded.
struct SeedArguments {
  const Tensor* seed;  // Null for none.
  std::uint32_t modifier;
  Purpose purpose = Purpose::Samples;
};

/// Room for every generator's state, as `getHwSeeds` returns it.
Tensor addHwSeeds(Graph& graph, std::string name);
/// `getHwSeeds`, into such a tensor.
program::Execute saveHwSeeds(Graph& graph, const Tensor& states, std::string name);

/// A place for the generator states of some tiles, and the steps that move them.
struct StateStore {
  program::Execute save;
  program::Execute load;
};

StateStore addStateStore(Graph& graph, const std::vector<unsigned>& tiles, const std::string& name);

/// Seeds the generators of those tiles, and does not save them.
program::Execute seedTiles(Graph& graph, const std::vector<unsigned>& tiles,
                           const SeedArguments& arguments, std::string name);

/// Given a seed, puts `steps` between NAME/seed, which saves and seeds the generators of `tiles`,
/// and NAME/restore.
program::Program seeded(Graph& graph, const SeedArguments& seeding,
                        const std::vector<unsigned>& tiles, program::Program steps,
                        const std::string& name);

}  // namespace tilesim
