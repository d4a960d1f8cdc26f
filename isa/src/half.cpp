#include "tilesim/isa/half.hpp"

#include <algorithm>
#include <bit>

#include "semantics/scalar_lanes.hpp"

namespace tilesim {

float halfToFloat(HalfBits half) { return semantics::widenHalf(half); }

HalfBits nearestHalf(double value) {
  constexpr std::uint64_t kHiddenBit = 1ULL << 52;
  const auto bits = std::bit_cast<std::uint64_t>(value);
  const auto sign = static_cast<HalfBits>(bits >> 48 & 0x8000);
  const int exponent = static_cast<int>(bits >> 52 & 0x7FF) - 1023;
  const std::uint64_t fraction = bits % kHiddenBit;
  if (exponent == 1024 && fraction != 0) return sign | 0x7E00;
  if (exponent > 15) return sign | 0x7C00;
  if (exponent < -25) return sign;

  const int dropped = 42 + std::max(0, -14 - exponent);
  const std::uint64_t significand = kHiddenBit | fraction;
  const std::uint64_t belowHalf = (1ULL << (dropped - 1)) - 1;
  const std::uint64_t rounded = (significand + belowHalf + (significand >> dropped & 1)) >> dropped;
  // The hidden bit, and any carry out of it, adds to the exponent field.
  return sign | static_cast<HalfBits>((std::max(0, exponent + 14) << 10) + rounded);
}

}  // namespace tilesim
