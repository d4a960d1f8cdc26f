#pragma once

#include <vector>

#include "compiler/memory_plan.hpp"
#include "tilesim/model/schedule.hpp"

namespace tilesim {

/// Where each buffer went.
class Addresses {
 public:
  /// The plan must fit.
  explicit Addresses(const MemoryPlan& plan);

  TileAddress operator[](Place place) const {
    const TileAddress& start = starts_[static_cast<std::size_t>(place.buffer)];
    return {start.tile, static_cast<Address>(start.address + place.offset)};
  }

  /// Whether two regions of one tile, each with its read-ahead, have no memory element in common.
  bool areApart(const Region& first, const Region& second) const;

 private:
  std::vector<TileAddress> starts_;
};

}  // namespace tilesim
