#include "ops/tile_shares.hpp"

#include <algorithm>
#include <utility>

#include "graph/aliases.hpp"
#include "tilesim/codelets/codelet.hpp"

namespace tilesim {
namespace {

std::size_t sizeOfShare(const std::vector<Interval>& share) {
  std::size_t elements = 0;
  for (const Interval& interval : share) elements += interval.size();
  return elements;
}

std::size_t largestShare(const TileMapping& mapping) {
  std::size_t largest = 0;
  for (const auto& share : mapping) largest = std::max(largest, sizeOfShare(share));
  return largest;
}

}  // namespace

std::vector<unsigned> tilesOf(const TileMapping& mapping) {
  std::vector<unsigned> tiles;
  for (const std::vector<Interval>& share : mapping) {
    if (!share.empty()) tiles.push_back(static_cast<unsigned>(&share - mapping.data()));
  }
  return tiles;
}

std::vector<VertexRef> addVertexPerTile(
    Graph& graph, ComputeSet computeSet, const TileMapping& mapping, const SharedOut& fields,
    const std::function<std::string_view(std::size_t)>& codeletFor) {
  std::vector<VertexRef> vertices;
  for (const unsigned tile : tilesOf(mapping)) {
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

std::vector<TileMapping> splitIntoChunks(TileMapping mapping, std::size_t length,
                                         std::size_t least) {
  const auto countFor = [&](std::size_t share) {
    return share < least ? 1 : (share - least) / length + 1;
  };
  const std::size_t count = countFor(largestShare(mapping));
  std::vector<TileMapping> chunks(count - 1, TileMapping(mapping.size()));
  for (std::size_t tile = 0; tile < mapping.size(); ++tile) {
    std::vector<Interval>& share = mapping[tile];
    auto next = share.begin();
    for (std::size_t chunk = count - countFor(sizeOfShare(share)); chunk < count - 1; ++chunk) {
      for (std::size_t wanted = length; wanted > 0;) {
        const std::size_t taken = std::min(wanted, next->size());
        chunks[chunk][tile].push_back({next->begin, next->begin + taken});
        wanted -= taken;
        next->begin += taken;
        if (next->size() == 0) ++next;
      }
    }
    share.erase(share.begin(), next);
  }
  chunks.push_back(std::move(mapping));
  return chunks;
}

std::vector<TileMapping> chunksFor(const Graph& graph, const Tensor& result,
                                   std::span<const Tensor> inputs, std::size_t bufferBytes) {
  const Target& target = graph.getTarget();
  TileMapping mapping = graph.getTileMappingInMemoryOrder(result);
  // For a small tensor, a bound is as good and saves a pass over the tiles.
  const std::size_t largest =
      result.numElements() < target.tiles ? result.numElements() : largestShare(mapping);
  std::size_t bytes = bufferBytes;
  for (const Tensor& input : inputs) {
    // The exchange may need to stage the copy too.
    const std::size_t copyBytes = 2 * std::size_t{sizeOf(input.elementType())};
    if (largest * (bufferBytes + inputs.size() * copyBytes) <= temporaryBytes(target)) continue;
    if (isScalar(input)) continue;
    if (input.numElements() != result.numElements() ||
        graph.getTileMapping(input) != graph.getTileMapping(result)) {
      bytes += copyBytes;
    }
  }
  if (largest * bytes <= temporaryBytes(target)) {
    std::vector<TileMapping> whole;
    whole.push_back(std::move(mapping));
    return whole;
  }
  // Each worker gets a whole number of grains, whatever the type.
  const std::size_t round = std::size_t{target.workers} * kMaxAlignment;
  const std::size_t length = temporaryBytes(target) / bytes / round * round;
  return splitIntoChunks(std::move(mapping), std::max(length, round), round);
}

Tensor addChunkBuffer(Graph& graph, Type type, const Tensor& result,
                      std::span<const TileMapping> chunks, const std::string& name) {
  if (chunks.size() == 1) return graph.clone(type, result, name);
  TileMapping mapping(graph.getTarget().tiles);
  std::vector<std::pair<std::size_t, Interval>> places;  // In the buffer, by flat index.
  std::size_t size = 0;
  for (std::size_t tile = 0; tile < mapping.size(); ++tile) {
    const std::size_t begin = size;
    for (const TileMapping& chunk : chunks) {
      std::size_t end = begin;
      for (const Interval& interval : chunk[tile]) {
        places.push_back({interval.begin, {end, end + interval.size()}});
        end += interval.size();
      }
      size = std::max(size, end);
    }
    mapping[tile] = {{begin, size}};
  }
  const Tensor buffer = graph.addVariable(type, {size}, name);
  graph.setTileMapping(buffer, mapping);
  std::ranges::sort(places, {}, [](const auto& place) { return place.first; });
  std::vector<Interval> intervals;
  intervals.reserve(places.size());
  for (const auto& place : places) intervals.push_back(place.second);
  return buffer.select(intervals).reshape(result.shape());
}

}  // namespace tilesim
