#include "tilesim/golden/layout.hpp"

#include <algorithm>

namespace tilesim::golden {
namespace {

std::size_t divideUp(std::size_t x, std::size_t y) { return (x + y - 1) / y; }

}  // namespace

std::size_t elementCount(const Layout& layout) {
  std::size_t count = 0;
  for (const std::vector<Interval>& tile : layout) {
    for (const Interval& interval : tile) count += interval.end - interval.begin;
  }
  return count;
}

std::vector<Interval> split(std::size_t elements, const SplitRule& rule) {
  if (elements == 0) return {};
  const std::size_t grains = divideUp(elements, rule.grain);
  std::size_t grainsPerPart = std::min(divideUp(grains, rule.parts), rule.maxElements / rule.grain);
  if (rule.minElements > 0) {
    const std::size_t mostParts =
        std::max<std::size_t>(1, grains / divideUp(rule.minElements, rule.grain));
    grainsPerPart = std::max(grainsPerPart, divideUp(grains, mostParts));
  }

  std::vector<Interval> parts(divideUp(grains, grainsPerPart));
  const auto start = [&](std::size_t part) {
    return std::min(part * grains / parts.size() * rule.grain, elements);
  };
  for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = {start(i), start(i + 1)};
  return parts;
}

Layout linearLayout(unsigned tiles, Type type, std::size_t elements, const LinearMapping& mapping) {
  const SplitRule rule{.grain = mapping.grain.value_or(8 / sizeOf(type)),
                       .parts = tiles,
                       .minElements = mapping.minElements.value_or(128 / sizeOf(type))};
  Layout layout(tiles);
  std::size_t tile = mapping.startTile;
  for (const Interval& part : split(elements, rule)) layout[tile++ % tiles] = {part};
  if (mapping.descending) std::ranges::reverse(layout);
  return layout;
}

}  // namespace tilesim::golden
