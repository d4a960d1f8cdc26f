#pragma once

#include "semantics/scalar_lanes.hpp"

// The ipu21's two FP8 formats, over a lane type. Format 0 has 5 exponent and 2 fraction bits, and
// format 1 has 4 and 3. Neither has an infinity or a -0.
namespace tilesim::semantics {

/// It acts as a signalling NaN.
inline constexpr Word kFp8Error = 0x80;
inline constexpr Word kLargestFp8 = 0x7F;

// The fields of $FP_NFMT, and the meaning of $FP_SCL.

template <typename Word>
Word weightFormat(Word formats) {
  return formats & 1;
}

template <typename Word>
Word operandFormat(Word formats) {
  return formats >> 1 & 1;
}

template <typename Word>
auto scaleFactor(Word scale) {
  return floatOf((((scale & 63) ^ 32) - 32 + 127) << 23);
}

template <typename Word>
Word fp8FractionBits(Word format) {
  return format + 2;
}

/// The exponent field of the float that equals the smallest normal value: 2^-15, or 2^-7.
template <typename Word>
Word fp8NormalExponent(Word format) {
  return (format << 3) + (127 - 15);
}

/// The value in the low 8 bits, exactly.
template <typename Word>
auto widenFp8(Word bits, Word format) {
  constexpr semantics::Word kSignallingNan = kExponentBits | kQuietBit >> 1;
  const Word fractionBits = fp8FractionBits(format);
  const Word exponent = fp8NormalExponent(format);
  const Word code = bits & kLargestFp8;
  const Word normal = (code << (Word(23U) - fractionBits)) + ((exponent - 1) << 23);
  const Word subnormal = bitsOf(fromSigned(code) * floatOf((exponent - fractionBits) << 23));
  const Word value = select(code >> fractionBits == 0, subnormal, normal) | (bits & 0x80) << 24;
  return floatOf(select((bits & 0xFF) == kFp8Error, kSignallingNan, value));
}

/// The code of the magnitude of a float that has at most 11 significant bits. Above `kLargestFp8`
/// it has overflowed. Only stochastic rounding uses the noise, of 11 bits.
template <typename Word>
Word fp8Magnitude(Word bits, Word format, bool isStochastic, Word noise) {
  const Word fractionBits = fp8FractionBits(format);
  const Word normal = fp8NormalExponent(format);
  const Word exponent = bits >> 23 & 0xFF;
  const Word significand = (bits >> 13 & 0x3FF) | 0x400;
  const Word dropped = lesser(normal - lesser(exponent, normal) + 10 - fractionBits, 12U);
  const Word droppedMask = (Word(1U) << dropped) - 1;
  const Word added =
      isStochastic ? noise & droppedMask : (droppedMask >> 1) + (significand >> dropped & 1);
  // The hidden bit, and any carry out of it, adds to the exponent field.
  return ((greater(exponent, normal) - normal) << fractionBits) +
         ((significand + added) >> dropped);
}

}  // namespace tilesim::semantics
