#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <vector>

#include "tilesim/golden/array.hpp"

namespace tilesim::golden {

/// The row-major element indices from `begin` up to, but not including, `end`.
struct Interval {
  std::size_t begin = 0;
  std::size_t end = 0;

  bool operator==(const Interval&) const = default;
};

/// For each tile, the elements that it holds, in memory order. Each element appears once. Tiles
/// past the end of the list hold nothing.
using Layout = std::vector<std::vector<Interval>>;

std::size_t elementCount(const Layout& layout);

struct SplitRule {
  std::size_t grain = 1;  // No part but the last ends inside a grain.
  std::size_t parts = 1;  // How many to aim for. The limits below can make it fewer or more.
  std::size_t minElements = 0;
  std::size_t maxElements = std::numeric_limits<std::size_t>::max();
};

/// Cuts ordered elements into parts that differ by at most one grain.
std::vector<Interval> split(std::size_t elements, const SplitRule& rule);

struct LinearMapping {
  std::optional<std::size_t> grain;        // By default, the elements in 8 bytes.
  std::optional<std::size_t> minElements;  // On a tile. By default, the elements in 128 bytes.
  unsigned startTile = 0;                  // Counted from the last tile when descending.
  bool descending = false;
};

Layout linearLayout(unsigned tiles, Type type, std::size_t elements,
                    const LinearMapping& mapping = {});

}  // namespace tilesim::golden
