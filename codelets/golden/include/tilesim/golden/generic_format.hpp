#pragma once

#include <cstdint>

#include "tilesim/golden/array.hpp"
#include "tilesim/golden/chip.hpp"

namespace tilesim::golden {

/// Which codes are not numbers.
enum class Reserved : std::uint8_t {
  None,
  TopExponent,     // Infinity with a zero fraction, and otherwise NaN.
  TopCode,         // NaN, of either sign.
  SignCode,        // One NaN, in the place of -0.
  SignAndTopCode,  // That NaN, and the top codes are the infinities.
};

/// A sign, an exponent and a fraction. Without exponent bits it has subnormals and reserves none.
struct GenericFormat {
  int exponentBits = 5;
  int fractionBits = 10;
  int bias = 15;
  bool subnormals = true;
  Reserved reserved = Reserved::TopExponent;
  bool negativeZero = false;
  /// Overflow is as in IEEE 754, and a float subnormal is a number rather than zero.
  bool ieee = false;

  bool hasInfinity() const;
  double largest() const;

  /// `padding` zero bits follow the fraction. Any bits above the sign are ignored.
  double decode(std::uint32_t code, int padding = 0) const;

  /// Takes a value of the format, or a NaN, which packs as the largest value if it has no code.
  std::uint32_t encode(double value, int padding = 0) const;
};

/// Codes of a signed type are left-aligned in it, and those of an unsigned type right-aligned.
Array pack(const Chip& chip, const GenericFormat& format, const Array& values, Type type);
Array pack(const GenericFormat& format, const Array& values, Type type);
Array unpack(const Chip& chip, const GenericFormat& format, const Array& codes, Type type);
Array unpack(const GenericFormat& format, const Array& codes, Type type);

}  // namespace tilesim::golden
