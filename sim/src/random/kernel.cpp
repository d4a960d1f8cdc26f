#include "random/kernel.hpp"

#include <fmt/core.h>

namespace tilesim {

std::string codeletName(std::string_view family, Type type) {
  const std::string_view real = type == Type::Half ? "half" : "float";
  return fmt::format("{}<{}>", family, type == Type::Int32 ? "int" : real);
}

program::Program generate(Graph& graph, const Seeding& seeding, const RandomKernel& kernel,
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
    for (const auto& [field, value] : kernel.settings) graph.setInitialValue(vertex[field], value);
  }
  return seeded(graph, seeding, tiles, program::Execute{computeSet}, name);
}

}  // namespace tilesim
