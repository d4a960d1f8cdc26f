#include "tilesim/isa/rounding.hpp"

#include <algorithm>
#include <cmath>

#include "float_bits.hpp"

namespace tilesim {
namespace {

constexpr std::uint32_t kLargestHalf = 0x7BFF;

int exponentOf(float value) { return static_cast<int>(bitsOf(value) >> 23 & 0xFF) - 127; }

/// The dropped bits that lie below the lowest random one.
unsigned bitsBelowNoise(unsigned dropped, const RoundingDesign& design) {
  return dropped - std::min(dropped, design.bits);
}

/// What the scheme adds to a significand that has `below` bits under the noise.
std::uint32_t schemeBias(std::uint32_t significand, unsigned below, RoundingScheme scheme) {
  if (below == 0 || scheme == RoundingScheme::Truncate) return 0;
  const std::uint32_t half = 1U << (below - 1);
  return scheme == RoundingScheme::HalfStep ? half : half - 1 + (significand >> below & 1);
}

/// The half code of a finite value's magnitude, or something above `kLargestHalf`.
std::uint32_t stochasticMagnitude(float value, std::uint32_t noise, const RoundingDesign& design) {
  const unsigned dropped = droppedBits(value);
  if (dropped == 0) return 0;
  const std::uint32_t significand = 1U << 23 | bitsOf(value) % (1U << 23);
  const std::uint32_t sum = significand + addedNoise(value, noise, design) +
                            schemeBias(significand, bitsBelowNoise(dropped, design), design.scheme);
  // The hidden bit, and any carry out of it, adds to the exponent field.
  return (std::max(0, exponentOf(value) + 14) << 10) + (sum >> dropped);
}

RoundingResult roundLane(const RoundingRequest& request, const Draw& draw, unsigned lane,
                         const RoundingDesign& design) {
  const float value = request.values[lane];
  if (!std::isfinite(value)) return {kHalfNan, invalidIf(std::isinf(value) || isSignalling(value))};

  const std::uint32_t sign = (bitsOf(value) & kSignBit) >> 16;
  const std::uint32_t magnitude =
      request.stochastic ? stochasticMagnitude(value, roundingNoise(draw, lane), design)
                         : nearestHalf(std::abs(value));
  if (magnitude <= kLargestHalf) return {sign | magnitude};
  if (request.nanOnOverflow) return {kHalfNan, kOverflow | kInvalid};
  return {sign | kLargestHalf, kOverflow};
}

}  // namespace

unsigned droppedBits(float value) {
  const int exponent = exponentOf(value);
  return exponent < -25 || !std::isfinite(value) ? 0 : std::max(13, -1 - exponent);
}

std::uint32_t addedNoise(float value, std::uint32_t noise, const RoundingDesign& design) {
  const unsigned dropped = droppedBits(value);
  const unsigned below = bitsBelowNoise(dropped, design);
  return noise % (1U << dropped) >> below << below;
}

RoundingResult roundToHalves(const RoundingRequest& request, const Draw& draw,
                             const RoundingDesign& design) {
  RoundingResult result;
  for (unsigned lane = 0; lane < request.lanes; ++lane) {
    const RoundingResult one = roundLane(request, draw, lane, design);
    result.halves |= one.halves << 16 * lane;
    result.flags |= one.flags;
  }
  return result;
}

}  // namespace tilesim
