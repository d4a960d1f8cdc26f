#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "compiler/moves.hpp"
#include "tilesim/codelets/copy.hpp"

namespace tilesim {

/// A `CopyPiece` without its addresses.
struct PlannedPiece {
  const CopyRoutine* routine;
  Place source;
  Place destination;
  std::size_t count;
  std::size_t sourceStride = 1;
  std::size_t destinationStride = 1;
};

/// Turns one tile's moves into a list of pieces for each worker. The lists take about equally long,
/// and no two write the same word.
std::vector<std::vector<PlannedPiece>> planCopyLists(std::span<const Move> moves, unsigned workers);

}  // namespace tilesim
