#pragma once

#include <optional>
#include <span>

#include "compiler/compilation.hpp"

namespace tilesim {

/// A vertex, as the supervisor sees it.
struct Launch {
  VertexKind kind;
  Address entry;
  Place state;
  /// Single-worker vertices overlap only with others of their wave.
  unsigned wave = 0;
  std::optional<Fallback> fallback;
  std::size_t vertex = 0;  // Its index in the graph.
};

/// Writes the table that runs these vertices of one tile. Single-worker vertices go first, by wave;
/// otherwise the older vertex does.
Place addVertexTable(Compilation& compilation, BlockId block, std::span<Launch> launches);

}  // namespace tilesim
