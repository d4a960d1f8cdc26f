#include "ops/random/seeds.hpp"

#include <numeric>
#include <utility>

#include "engine/chip_state.hpp"
#include "ops/argument_checks.hpp"
#include "tilesim/model/ids.hpp"
#include "tilesim/sim/random.hpp"

namespace tilesim {
namespace {

/// Graphcore's patterns, which keep a seed of zero away from the state that never changes.
constexpr std::uint32_t kStreamPattern = 0xAAAAAAA0;
constexpr std::uint32_t kModifierPattern = 0x55555555;

std::vector<unsigned> allTiles(const Graph& graph) {
  std::vector<unsigned> tiles(graph.getTarget().tiles);
  std::iota(tiles.begin(), tiles.end(), 0U);
  return tiles;
}

Shape statesShape(const Graph& graph, std::size_t tiles) {
  return {tiles, graph.getTarget().workers, kStateWords};
}

Tensor addStates(Graph& graph, const std::vector<unsigned>& tiles, std::string name) {
  Tensor states =
      graph.addVariable(Type::UInt32, statesShape(graph, tiles.size()), std::move(name));
  for (std::size_t i = 0; i < tiles.size(); ++i) graph.setTileMapping(states[i], tiles[i]);
  return states;
}

/// Under mixed seeding the worker's number is in bits 0-2, and the codelet adds the replica's.
std::vector<std::uint32_t> streamsOf(unsigned tile, Seeding seeding, Purpose purpose) {
  std::vector<std::uint32_t> streams(kMaxWorkers);
  std::iota(streams.begin(), streams.end(),
            seeding == Seeding::Mixed ? tile << 5 | static_cast<unsigned>(purpose) << 3
                                      : tile << 4 ^ kStreamPattern);
  return streams;
}

Tensor replicaOf(Graph& graph, const Tensor& seed) {
  if (seed.numElements() == 3) return seed.slice(2, 3);
  Tensor zero = graph.addConstant(Type::UInt32, {1}, 0, "replica");
  graph.setTileMapping(zero, 0);
  return zero;
}

/// `states` has a row for each of the tiles.
program::Execute moveStates(Graph& graph, const std::vector<unsigned>& tiles,
                            std::string_view codelet, const Tensor& states, std::string name) {
  const ComputeSet computeSet = graph.addComputeSet(std::move(name));
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    graph.setTileMapping(graph.addVertex(computeSet, codelet, {{"states", states[i]}}), tiles[i]);
  }
  return {computeSet};
}

/// The states that it replaces go to `saved`, unless that is null.
program::Execute seedTiles(Graph& graph, const std::vector<unsigned>& tiles,
                           const SeedArguments& arguments, const Tensor* saved, std::string name) {
  const bool isMixed = graph.getSeeding() == Seeding::Mixed;
  std::string codelet = isMixed ? "SetMixedSeed" : "SetSeed";
  if (saved != nullptr) codelet.insert(0, "SaveAnd");
  std::vector<Connection> inputs = {{"seed", arguments.seed->slice(0, 2)}};
  if (isMixed) inputs.push_back({"replica", replicaOf(graph, *arguments.seed)});

  const ComputeSet computeSet = graph.addComputeSet(std::move(name));
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    const VertexRef vertex = graph.addVertex(computeSet, codelet, inputs);
    graph.setTileMapping(vertex, tiles[i]);
    graph.setInitialValue(vertex["streams"],
                          streamsOf(tiles[i], graph.getSeeding(), arguments.purpose));
    graph.setInitialValue(vertex["modifier"],
                          arguments.modifier ^ (isMixed ? 0 : kModifierPattern));
    if (saved != nullptr) graph.connect(vertex["states"], (*saved)[i]);
  }
  return {computeSet};
}

}  // namespace

Tensor addHwSeeds(Graph& graph, std::string name) {
  return addStates(graph, allTiles(graph), std::move(name));
}

program::Execute saveHwSeeds(Graph& graph, const Tensor& states, std::string name) {
  return moveStates(graph, allTiles(graph), "GetHwSeeds", states, std::move(name));
}

StateStore addStateStore(Graph& graph, const std::vector<unsigned>& tiles,
                         const std::string& name) {
  const Tensor states = addStates(graph, tiles, name);
  return {moveStates(graph, tiles, "GetHwSeeds", states, name + "/save"),
          moveStates(graph, tiles, "SetHwSeeds", states, name + "/load")};
}

program::Execute seedTiles(Graph& graph, const std::vector<unsigned>& tiles,
                           const SeedArguments& arguments, std::string name) {
  return seedTiles(graph, tiles, arguments, nullptr, std::move(name));
}

program::Program seeded(Graph& graph, const SeedArguments& seeding,
                        const std::vector<unsigned>& tiles, program::Program steps,
                        const std::string& name) {
  if (seeding.seed == nullptr || tiles.empty()) return steps;
  const Tensor saved = addStates(graph, tiles, name + "/saved");
  return program::Sequence{seedTiles(graph, tiles, seeding, &saved, name + "/seed"),
                           std::move(steps),
                           moveStates(graph, tiles, "SetHwSeeds", saved, name + "/restore")};
}

void setSeed(Graph& graph, const Tensor& seed, std::uint32_t seedModifier,
             program::Sequence& program, const std::string& name) {
  ArgumentChecks("setSeed").requireSeed(graph, seed);
  program.add(
      seedTiles(graph, allTiles(graph), {&seed, seedModifier, Purpose::Rounding}, nullptr, name));
}

Tensor getHwSeeds(Graph& graph, program::Sequence& program, const std::string& name) {
  Tensor states = addHwSeeds(graph, name);
  program.add(saveHwSeeds(graph, states, name));
  return states;
}

void setHwSeeds(Graph& graph, const Tensor& hwSeeds, program::Sequence& program,
                const std::string& name) {
  const std::vector<unsigned> tiles = allTiles(graph);
  ArgumentChecks("setHwSeeds")
      .requireWords(graph, "hwSeeds", hwSeeds, statesShape(graph, tiles.size()));
  program.add(moveStates(graph, tiles, "SetHwSeeds", hwSeeds, name));
}

}  // namespace tilesim
