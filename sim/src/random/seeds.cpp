#include "random/seeds.hpp"

#include <numeric>
#include <utility>

#include "engine/generator_words.hpp"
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

void setSeedFields(Graph& graph, VertexRef vertex, unsigned tile, const Seeding& seeding) {
  std::vector<std::uint32_t> streams(kMaxWorkers);
  std::iota(streams.begin(), streams.end(), tile << 4 ^ kStreamPattern);
  graph.setInitialValue(vertex["streams"], streams);
  graph.setInitialValue(vertex["modifier"], seeding.modifier ^ kModifierPattern);
  graph.connect(vertex["seed"], *seeding.seed);
}

/// What the codelet works on. It has one or both.
struct Operands {
  const Tensor* states = nullptr;  // A row for each of the tiles.
  const Seeding* seeding = nullptr;
};

program::Execute onEachTile(Graph& graph, const std::vector<unsigned>& tiles,
                            std::string_view codelet, const Operands& operands, std::string name) {
  const ComputeSet computeSet = graph.addComputeSet(std::move(name));
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    const VertexRef vertex = graph.addVertex(computeSet, codelet);
    graph.setTileMapping(vertex, tiles[i]);
    if (operands.states != nullptr) graph.connect(vertex["states"], (*operands.states)[i]);
    if (operands.seeding != nullptr) setSeedFields(graph, vertex, tiles[i], *operands.seeding);
  }
  return {computeSet};
}

}  // namespace

Tensor addHwSeeds(Graph& graph, std::string name) {
  return addStates(graph, allTiles(graph), std::move(name));
}

program::Execute saveHwSeeds(Graph& graph, const Tensor& states, std::string name) {
  return onEachTile(graph, allTiles(graph), "GetHwSeeds", {&states}, std::move(name));
}

program::Program seeded(Graph& graph, const Seeding& seeding, const std::vector<unsigned>& tiles,
                        program::Program steps, const std::string& name) {
  if (seeding.seed == nullptr || tiles.empty()) return steps;
  const Tensor saved = addStates(graph, tiles, name + "/saved");
  return program::Sequence{
      onEachTile(graph, tiles, "SaveAndSetSeed", {&saved, &seeding}, name + "/seed"),
      std::move(steps), onEachTile(graph, tiles, "SetHwSeeds", {&saved}, name + "/restore")};
}

void setSeed(Graph& graph, const Tensor& seed, std::uint32_t seedModifier,
             program::Sequence& program, const std::string& name) {
  ArgumentChecks("setSeed").requireSeed(graph, seed);
  const Seeding seeding{&seed, seedModifier};
  program.add(onEachTile(graph, allTiles(graph), "SetSeed", {.seeding = &seeding}, name));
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
  program.add(onEachTile(graph, tiles, "SetHwSeeds", {&hwSeeds}, name));
}

}  // namespace tilesim
