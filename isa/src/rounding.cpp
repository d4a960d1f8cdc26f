#include "tilesim/isa/rounding.hpp"

#include <algorithm>
#include <cmath>

#include "float_bits.hpp"

namespace tilesim {
namespace {

constexpr std::uint32_t kLargestHalf = 0x7BFF;

/// The half code of a finite magnitude, or something above `kLargestHalf`.
std::uint32_t stochasticMagnitude(std::uint32_t floatBits, std::uint32_t noise) {
  const int exponent = static_cast<int>(floatBits >> 23) - 127;
  if (exponent < -25) return 0;
  const int dropped = std::max(13, -1 - exponent);
  const std::uint32_t significand = 1U << 23 | floatBits % (1U << 23);
  const std::uint32_t rounded = (significand + noise % (1U << dropped)) >> dropped;
  // The hidden bit, and any carry out of it, adds to the exponent field.
  return (std::max(0, exponent + 14) << 10) + rounded;
}

RoundingResult roundLane(const RoundingRequest& request, const Draw& draw, unsigned lane) {
  const float value = request.values[lane];
  if (!std::isfinite(value)) return {kHalfNan, invalidIf(std::isinf(value) || isSignalling(value))};

  const std::uint32_t sign = (bitsOf(value) & kSignBit) >> 16;
  const std::uint32_t magnitude =
      request.stochastic ? stochasticMagnitude(bitsOf(value) & ~kSignBit, roundingNoise(draw, lane))
                         : nearestHalf(std::abs(value));
  if (magnitude <= kLargestHalf) return {sign | magnitude};
  if (request.nanOnOverflow) return {kHalfNan, kOverflow | kInvalid};
  return {sign | kLargestHalf, kOverflow};
}

}  // namespace

RoundingResult roundToHalves(const RoundingRequest& request, const Draw& draw) {
  RoundingResult result;
  for (unsigned lane = 0; lane < request.lanes; ++lane) {
    const RoundingResult one = roundLane(request, draw, lane);
    result.halves |= one.halves << 16 * lane;
    result.flags |= one.flags;
  }
  return result;
}

}  // namespace tilesim
