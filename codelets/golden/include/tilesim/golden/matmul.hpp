#pragma once

#include <cstddef>

#include "tilesim/golden/array.hpp"
#include "tilesim/golden/chip.hpp"

namespace tilesim::golden {

/// How a product is shared out. `depth` fixes the order of the additions. The rest decides which
/// worker rounds which sum, and so matters only under stochastic rounding.
struct MatmulLayout {
  // The size of a tile's part, with its padding. The parts that differ only in depth are a block.
  std::size_t batches = 1;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t depth = 0;

  std::size_t blocksInPass = 1;
  unsigned firstTile = 0;
  /// The ipu21's matrix unit always rounds to nearest.
  bool unitMayDraw = true;
};

/// NumPy's `matmul` of floats, halves or quarters, in the order of docs/reference/matmul.md. The
/// result is flat, and is half for quarters.
Array matmul(Chip& chip, const MatmulLayout& layout, const Array& x, const Array& y, Type partials);

}  // namespace tilesim::golden
