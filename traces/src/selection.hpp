#pragma once

#include <algorithm>
#include <utility>

#include "tilesim/traces/trace.hpp"

namespace tilesim {

inline TraceFilter withDefaultTile(TraceFilter filter) {
  if (!filter.tiles) filter.tiles = {TileId{0}};
  return filter;
}

/// Answers for a `TraceFilter`, in which no list of tiles means all of them.
class Selection {
 public:
  explicit Selection(TraceFilter filter) : filter_(std::move(filter)) {
    if (filter_.tiles) std::ranges::sort(*filter_.tiles);
  }

  bool has(TileId tile) const {
    return !filter_.tiles || std::ranges::binary_search(*filter_.tiles, tile);
  }

  bool has(Cycles cycle) const { return cycle >= filter_.begin && cycle < filter_.end; }

  /// An empty span counts as the cycle that it stands at.
  bool overlaps(Cycles begin, Cycles end) const {
    return has(begin) || (begin < filter_.begin && end > filter_.begin);
  }

 private:
  TraceFilter filter_;
};

}  // namespace tilesim
