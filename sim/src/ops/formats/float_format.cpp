#include "tilesim/sim/float_format.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "tilesim/codelets/quantise.hpp"
#include "tilesim/isa/default_float_mode.hpp"
#include "tilesim/isa/error.hpp"
#include "tilesim/isa/half.hpp"

namespace tilesim {
namespace {

using enum SpecialCodes;

/// Below it, the smallest normal number is too large for a float to hold its inverse.
constexpr int kMinBias = -125;
constexpr int kMaxBias = 127;
/// Under IEEE rules, a quantum must stay far above the float subnormals, unless it is among them.
constexpr int kMaxIeeeBias = 64;

void require(bool holds, std::string_view message) {
  if (!holds) throw Error(std::string(message));
}

void requireRange(std::string_view what, std::int64_t value, int min, int max) {
  if (value >= min && value <= max) return;
  throw Error(fmt::format("{} must be from {} to {}, not {}", what, min, max, value));
}

void validateIeee(const FloatFormat& format) {
  if (format.exponentBits == 8) {
    require(format.negativeZero && format.fractionBits > 0,
            "an IEEE format with 8 exponent bits needs negative-zero=on, and m of at least 1");
  } else {
    requireRange("the bias of an IEEE format", format.bias, 1, kMaxIeeeBias);
  }
}

}  // namespace

bool FloatFormat::hasInfinity() const {
  return specialCodes == TopExponent || specialCodes == SignAndTopCode;
}

bool FloatFormat::hasNan() const {
  return specialCodes == TopExponent ? fractionBits > 0 : specialCodes != None;
}

double FloatFormat::largest() const {
  const std::uint64_t perBinade = std::uint64_t{1} << fractionBits;
  std::uint64_t code = (perBinade << exponentBits) - 1;
  if (specialCodes == TopExponent) code -= perBinade;
  if (specialCodes == TopCode || specialCodes == SignAndTopCode) code -= 1;
  const std::uint64_t binadesAbove = std::max<std::uint64_t>(code / perBinade, 1) - 1;
  return std::ldexp(static_cast<double>(code - binadesAbove * perBinade) * quantumAt(0),
                    static_cast<int>(binadesAbove));
}

double FloatFormat::smallestNormal() const { return std::ldexp(1, 1 - bias); }

double FloatFormat::quantumAt(double x) const {
  const int binade = std::ilogb(std::max(std::abs(x), smallestNormal()));
  return std::ldexp(1, binade - static_cast<int>(fractionBits));
}

bool FloatFormat::fitsHalf() const {
  return fractionBits <= 10 && largest() <= kHalfMax && quantumAt(0) >= 0x1p-24;
}

std::uint32_t FloatFormat::descriptor() const {
  using namespace format_flag;
  constexpr std::array kSpecialFlags = {0U, kTopExponent, kTopCode, kSignCode,
                                        kSignCode | kTopCode};
  const std::uint32_t flags = kSpecialFlags.at(static_cast<std::size_t>(specialCodes)) |
                              (subnormals ? kSubnormals : 0) | (negativeZero ? kNegativeZero : 0) |
                              (ieee ? kIeee : 0);
  return fractionBits | exponentBits << 8 | static_cast<std::uint32_t>(bias & 0xFF) << 16 |
         flags << 24;
}

FloatFormat FloatFormat::validated() const {
  const DefaultFloatMode hostMode;
  requireRange("the exponent bits", exponentBits, 0, 8);
  requireRange("the fraction bits", fractionBits, 0, 23);
  requireRange("the bias", bias, kMinBias, kMaxBias);

  FloatFormat format = *this;
  if (exponentBits == 0) {
    format.subnormals = true;
    if (specialCodes == TopExponent) format.specialCodes = None;
    require(format.specialCodes == None, "a format with no exponent has no special codes");
  }
  if (format.largest() > std::numeric_limits<float>::max()) {
    throw Error(
        fmt::format("the format's largest value, {:g}, is beyond float32", format.largest()));
  }
  require(!negativeZero || format.subnormals, "-0 needs subnormals");
  require(!negativeZero || (specialCodes != SignCode && specialCodes != SignAndTopCode),
          "-0 and NaN cannot have the same code");
  if (ieee) validateIeee(format);
  return format;
}

}  // namespace tilesim
