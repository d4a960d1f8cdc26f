#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <vector>

#include "tilesim/sim/graph.hpp"

namespace tilesim {

/// How to divide elements between tiles or workers. Sizes are in elements.
struct SplitRule {
  std::size_t grain = 1;
  /// The most parts to make, unless `maxSize` forces more.
  std::size_t parts = 1;
  /// Fewer parts are made rather than any of fewer grains than this needs. It outranks `maxSize`.
  std::size_t minSize = 0;
  std::size_t maxSize = std::numeric_limits<std::size_t>::max();
};

/// Cuts [0, elements) at multiples of the grain, into parts that differ by at most one grain.
std::vector<Interval> splitElements(std::size_t elements, const SplitRule& rule);

struct LinearMapping {
  /// In elements. The default is 128 bytes' worth.
  std::optional<std::size_t> minElementsPerTile;
  /// In elements. The default is 8 bytes' worth.
  std::optional<std::size_t> grain;
  /// How many tiles to pass over before the first part. The parts wrap round.
  unsigned offset = 0;
  /// Otherwise tiles are counted from the last one, downwards.
  bool ascending = true;
};

/// Splits the elements, in row-major order, over consecutive tiles.
TileMapping calcLinearTileMapping(const Target& target, Type type, std::size_t elements,
                                  const LinearMapping& options = {});

void mapTensorLinearly(Graph& graph, const Tensor& tensor, const LinearMapping& options = {});

}  // namespace tilesim
