#include "ops/random/kernel.hpp"

#include <utility>

#include <fmt/core.h>

#include "ops/tile_shares.hpp"

namespace tilesim {
namespace {

void apply(Graph& graph, VertexRef vertex, const std::vector<FieldSetting>& settings) {
  for (const auto& [field, value] : settings) graph.setInitialValue(vertex[field], value);
}

}  // namespace

std::string codeletName(std::string_view family, Type type) {
  const std::string_view real = type == Type::Half ? "half" : "float";
  return fmt::format("{}<{}>", family, type == Type::Int32 ? "int" : real);
}

program::Program generate(Graph& graph, const SeedArguments& seeding, const RandomKernel& kernel,
                          const TileMapping& order, const Tensor& output, const std::string& name) {
  const std::vector<unsigned> tiles = tilesOf(order);
  const ComputeSet computeSet = graph.addComputeSet(name);
  for (const unsigned tile : tiles) {
    const Tensor part = output.select(order[tile]);
    const VertexRef vertex = graph.addVertex(computeSet, kernel.codelet, {{"out", part}});
    graph.setTileMapping(vertex, tile);
    for (const auto& [field, input] : kernel.inputs) {
      graph.connect(vertex[field], input.select(order[tile]));
    }
    apply(graph, vertex, kernel.settings);
    if (kernel.settingsFor) apply(graph, vertex, kernel.settingsFor(part.numElements()));
  }
  return seeded(graph, seeding, tiles, program::Execute{computeSet}, name);
}

Tensor generate(Graph& graph, const SeedArguments& seeding, const RandomKernel& kernel,
                const Tensor& reference, Type type, program::Sequence& program,
                const std::string& name) {
  const TileMapping order = graph.getTileMappingInMemoryOrder(reference);
  Tensor output = graph.clone(type, reference, name);
  program.add(generate(graph, seeding, kernel, order, output, name));
  return output;
}

Tensor addScalar(Graph& graph, Type type, double value, std::string name) {
  Tensor scalar = graph.addConstant(type, {}, value, std::move(name));
  graph.setTileMapping(scalar, 0);
  return scalar;
}

}  // namespace tilesim
