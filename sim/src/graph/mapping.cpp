#include "tilesim/sim/mapping.hpp"

#include <algorithm>

#include "support/shape.hpp"

namespace tilesim {
namespace {

constexpr std::size_t kDefaultGrainBytes = 8;
constexpr std::size_t kDefaultMinBytesPerTile = 128;

}  // namespace

std::vector<Interval> splitElements(std::size_t elements, const SplitRule& rule) {
  if (rule.grain == 0) throw Error("the grain must be at least one element");
  if (rule.parts == 0) throw Error("elements cannot be split into no parts");
  if (rule.maxSize < rule.grain) throw Error("the largest part must hold at least one grain");
  if (elements == 0) return {};

  const std::size_t grains = ceilDiv(elements, rule.grain);
  std::size_t perPart = std::min(ceilDiv(grains, rule.parts), rule.maxSize / rule.grain);
  if (rule.minSize > 0) {
    const std::size_t mostParts = grains / ceilDiv(rule.minSize, rule.grain);
    perPart = std::max(perPart, ceilDiv(grains, std::max<std::size_t>(1, mostParts)));
  }
  const std::size_t count = ceilDiv(grains, perPart);
  // i * grains / count, in a form that cannot overflow.
  const auto start = [&](std::size_t i) {
    return std::min(elements, (i * (grains / count) + i * (grains % count) / count) * rule.grain);
  };
  std::vector<Interval> parts(count);
  for (std::size_t i = 0; i < count; ++i) parts[i] = {start(i), start(i + 1)};
  return parts;
}

TileMapping calcLinearTileMapping(const Target& target, Type type, std::size_t elements,
                                  const LinearMapping& options) {
  const SplitRule rule{
      .grain = options.grain.value_or(kDefaultGrainBytes / sizeOf(type)),
      .parts = target.tiles,
      .minSize = options.minElementsPerTile.value_or(kDefaultMinBytesPerTile / sizeOf(type))};
  TileMapping mapping(target.tiles);
  std::size_t position = options.offset;
  for (const Interval& part : splitElements(elements, rule)) {
    const std::size_t tile = position++ % target.tiles;
    mapping[options.ascending ? tile : target.tiles - 1 - tile] = {part};
  }
  return mapping;
}

void mapTensorLinearly(Graph& graph, const Tensor& tensor, const LinearMapping& options) {
  graph.setTileMapping(tensor, calcLinearTileMapping(graph.getTarget(), tensor.elementType(),
                                                     tensor.numElements(), options));
}

}  // namespace tilesim
