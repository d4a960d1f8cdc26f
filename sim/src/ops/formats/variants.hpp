#pragma once

#include "ops/formats/noise.hpp"
#include "tilesim/codelets/quantise.hpp"

namespace tilesim {

/// Picks the shortest kernels that are right for a format.
struct Variants {
  const FloatFormat& format;
  /// At run time the format may be any other of its class.
  bool varies;

  QuantiseVariant quantise(const RoundConfig& rounding, const RandomSettings& random, Type input,
                           Type output) const;
  /// For a cast from `input`. The variant says which type it wants the quantised values in.
  PackVariant pack(Type codes, Type input) const;
  PackVariant unpack(Type codes, Type values) const;

  /// Whether the route `NearestBfloat16` can stand in for both quantising and packing.
  bool roundsWhilePacking(const RoundConfig& rounding, Type input) const;
};

/// The bits that a code fills with its padding, or 0 if it has none.
unsigned paddedWidthIn(Type storage);

}  // namespace tilesim
