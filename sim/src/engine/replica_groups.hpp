#pragma once

#include <cstddef>

#include "tilesim/isa/error.hpp"

namespace tilesim {

/// Returns the count, unless it is zero or past the limit.
unsigned checkReplicaCount(unsigned count);

/// Divides the replicas into groups of `size`, whose members are `stride` apart.
struct ReplicaGrouping {
  std::size_t size;
  std::size_t stride;

  /// Where the replica stands in its group.
  std::size_t placeOf(std::size_t replica) const { return replica / stride % size; }
  std::size_t member(std::size_t replica, std::size_t place) const {
    return replica - placeOf(replica) * stride + place * stride;
  }

  void checkDivides(std::size_t replicas) const {
    if (size != 0 && stride != 0 && replicas % (size * stride) == 0) return;
    throw Error("groups of " + std::to_string(size) + " with a stride of " +
                std::to_string(stride) + " do not divide " + std::to_string(replicas) +
                " replicas");
  }
};

}  // namespace tilesim
