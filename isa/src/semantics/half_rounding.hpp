#pragma once

#include "semantics/scalar_lanes.hpp"
#include "tilesim/isa/unit_design.hpp"

// The rounding unit's arithmetic, over a lane type. `bits` are those of a finite float.
namespace tilesim::semantics {

/// The exponent fields of the floats that equal the smallest normal half, and half of the smallest
/// half. Below that, everything rounds to zero.
inline constexpr Word kNormalHalfExponent = 113;
inline constexpr Word kRoundedHalfExponent = 102;

/// Rounding to nearest is stochastic rounding with no random bits, by this scheme.
inline constexpr RoundingDesign kNearestEven{0, RoundingScheme::NearestEven};

template <typename Word>
Word exponentField(Word bits) {
  return bits >> 23 & 0xFF;
}

/// How many bits of the significand a half has no room for: from 13, up to one more than it has.
template <typename Word>
Word bitsToDrop(Word bits) {
  const Word exponent = greater(exponentField(bits), kRoundedHalfExponent - 1);
  return kNormalHalfExponent + 13 - lesser(exponent, kNormalHalfExponent);
}

/// The dropped bits that lie below the lowest random one.
template <typename Word>
Word bitsBelowNoise(Word dropped, const RoundingDesign& design) {
  return dropped - lesser(dropped, design.bits);
}

/// How many of the random bits can change the result.
template <typename Word>
Word noiseBitsUsed(Word bits, const RoundingDesign& design) {
  return select(exponentField(bits) < kRoundedHalfExponent, 0U,
                lesser(bitsToDrop(bits), design.bits));
}

/// The half code of the magnitude, with 24 bits of noise. Above 0x7BFF it has overflowed.
template <typename Word>
Word halfMagnitude(Word bits, Word noise, const RoundingDesign& design) {
  const Word dropped = bitsToDrop(bits);
  const Word significand = (bits & 0x7FFFFF) | 0x800000;
  Word added = noise & ((Word(1U) << dropped) - 1);
  if (design != RoundingDesign{}) {
    const Word below = bitsBelowNoise(dropped, design);
    const Word half = Word(1U) << below >> 1;
    added = added >> below << below;
    if (design.scheme == RoundingScheme::HalfStep) added = added + half;
    if (design.scheme == RoundingScheme::NearestEven) {
      added = added + select(below == 0, below, half - 1 + (significand >> below & 1));
    }
  }
  // The hidden bit, and any carry out of it, adds to the exponent field.
  const Word exponent = greater(exponentField(bits), kNormalHalfExponent) - kNormalHalfExponent;
  return (exponent << 10) + ((significand + added) >> dropped);
}

}  // namespace tilesim::semantics
