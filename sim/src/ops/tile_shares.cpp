#include "ops/tile_shares.hpp"

namespace tilesim {

std::vector<unsigned> tilesOf(const TileMapping& mapping) {
  std::vector<unsigned> tiles;
  for (unsigned tile = 0; tile < mapping.size(); ++tile) {
    if (!mapping[tile].empty()) tiles.push_back(tile);
  }
  return tiles;
}

std::vector<VertexRef> addVertexPerTile(
    Graph& graph, ComputeSet computeSet, const SharedOut& fields,
    const std::function<std::string_view(std::size_t)>& codeletFor) {
  const TileMapping mapping = graph.getTileMappingInMemoryOrder(fields.output.tensor);
  std::vector<VertexRef> vertices;
  for (unsigned tile = 0; tile < mapping.size(); ++tile) {
    if (mapping[tile].empty()) continue;
    const Tensor share = fields.output.tensor.select(mapping[tile]);
    std::vector<Connection> connections = fields.parameters;
    connections.push_back({fields.output.field, share});
    for (const auto& [field, input] : fields.inputs) {
      connections.push_back({field, input.select(mapping[tile])});
    }
    const std::string_view codelet = codeletFor(share.numElements());
    vertices.push_back(graph.addVertex(computeSet, codelet, connections));
    graph.setTileMapping(vertices.back(), tile);
  }
  return vertices;
}

}  // namespace tilesim
