#pragma once

#include <cstddef>
#include <vector>

#include "tilesim/golden/quantise.hpp"

namespace tilesim::golden {

struct Accumulator {
  GenericFormat format;
  /// Without it, the chip's own unit rounds to half.
  std::optional<Rounding> rounding;
  /// As many as the terms, or one row for all.
  const Array* factors = nullptr;
  const Array* randomBits = nullptr;
  /// After so many terms, each row's sum is kept.
  std::vector<std::size_t> checkpoints;
};

/// Floats, by row.
struct Accumulation {
  Array sums;
  Array partials;
};

/// Sums along the last axis. The layout is that of the sums, on g tiles in a row. If the first of
/// those is tile (p - 1) g, each row is cut into p even parts, and each g tiles add one part.
Accumulation accumulate(Chip& chip, const Layout& layout, const Array& terms,
                        const Accumulator& accumulator);

}  // namespace tilesim::golden
