#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tilesim/sim/gfloat_cast.hpp"

namespace tilesim {

struct AccumulateOptions {
  FloatFormat format = parseFloatFormat("float16");
  /// Without it, the tile's own unit rounds as its `FloatMode` says. The format must be float16.
  std::optional<RoundConfig> rounding = RoundConfig();
  /// For a dot product: of the terms' type, and of their shape or that of one row.
  std::optional<Tensor> factors;
  /// A uint32 for each term. SR and SX take its low bits, and draw nothing.
  std::optional<Tensor> randomBits;
  /// Rising numbers of terms, from 1 to the length of a row, after which each sum is kept.
  std::vector<std::size_t> checkpoints;
};

/// Both are float32.
struct Accumulation {
  Tensor sums;      // It lacks the last dimension of the terms.
  Tensor partials;  // Its last dimension is that of the checkpoints.
};

/// Adds up each row of floats or halves in order, starting from zero. Each addition is in float32,
/// and its result is then rounded to the format. Random modes draw from the generators as they
/// are, so call `setSeed` first.
Accumulation accumulate(Graph& graph, const Tensor& terms, const AccumulateOptions& options,
                        program::Sequence& program, const std::string& name = "accumulate");

/// A variable for terms, or for their factors or random bits, that `accumulate` need not copy.
Tensor addAccumulateInput(Graph& graph, Type type, const Shape& shape,
                          const std::string& name = "terms");
/// The same for one row of factors, which all the rows of terms of that shape share.
Tensor addSharedFactors(Graph& graph, Type type, const Shape& terms,
                        const std::string& name = "factors");

}  // namespace tilesim
