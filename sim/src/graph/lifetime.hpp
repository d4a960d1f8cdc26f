#pragma once

#include <cstddef>
#include <limits>

#include "tilesim/sim/graph.hpp"

namespace tilesim {

/// When something needs its memory. Two things share memory only if they are in the same pool and
/// their times do not overlap. Each pool counts time in its own way.
struct Lifetime {
  static constexpr std::size_t kPermanentPool = 0;
  static constexpr std::size_t kForever = std::numeric_limits<std::size_t>::max();

  std::size_t pool = kPermanentPool;
  std::size_t first = 0;
  std::size_t last = kForever;
};

/// It is permanent at first. A variable in another pool does not start as zeros. Constants, and all
/// variables of a graph with guard bytes, stay permanent whatever this says.
Lifetime& lifetimeOf(Graph& graph, std::size_t variable);

}  // namespace tilesim
