#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace tilesim {

/// Which codes are not numbers.
enum class SpecialCodes : std::uint8_t {
  None,
  TopExponent,     // Infinity with a zero fraction, and otherwise NaN, as in IEEE 754.
  TopCode,         // NaN, of either sign, as in E4M3FN.
  SignCode,        // One NaN, in the place of -0, as in the FNUZ formats.
  SignAndTopCode,  // That NaN, and the top codes are the infinities, as in P3109.
};

/// A sign, an exponent field e and a fraction f, which stand for (1 + f) 2^(e - bias).
/// The defaults of the last two members give the formats of Graphcore's popfloat.
struct FloatFormat {
  unsigned exponentBits = 5;   // 0 to 8. With none, there are subnormals and no infinities.
  unsigned fractionBits = 10;  // 0 to 23.
  int bias = 15;
  bool subnormals = true;  // Otherwise the field 0 means zero.
  SpecialCodes specialCodes = SpecialCodes::TopExponent;
  bool negativeZero = false;
  /// Overflow gives infinity if there is one, a directed mode stops at the largest value, and
  /// float subnormals are numbers. Otherwise overflow is NaN in every mode, and they count as zero.
  bool ieee = false;

  unsigned width() const { return 1 + exponentBits + fractionBits; }
  bool hasInfinity() const;
  bool hasNan() const;
  double largest() const;
  double smallestNormal() const;
  /// The distance between the values next to x, if the exponent had no upper limit.
  double quantumAt(double x) const;
  /// Whether a half holds every value.
  bool fitsHalf() const;

  /// The word that tells a tile the format. From its lowest byte: fraction bits, exponent bits,
  /// bias, and the flags of `format_flag`.
  std::uint32_t descriptor() const;

  /// The same with what a zero-bit exponent implies, or an `Error` if it cannot be cast to.
  FloatFormat validated() const;

  bool operator==(const FloatFormat&) const = default;
};

struct NamedFormat {
  std::string name;
  FloatFormat format;
};

std::span<const NamedFormat> namedFormats();

/// A name, also as ml_dtypes spells it, or a list such as "e=4,m=3,bias=7,inf=false".
FloatFormat parseFloatFormat(std::string_view text);

}  // namespace tilesim
