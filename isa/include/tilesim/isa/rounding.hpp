#pragma once

#include <array>
#include <cstdint>

#include "tilesim/isa/generator.hpp"
#include "tilesim/isa/half.hpp"

namespace tilesim {

/// The floating-point exception flags, as in $FP_STS. There is none for inexact or underflow.
using FpFlags = std::uint32_t;
inline constexpr FpFlags kInvalid = 1;
inline constexpr FpFlags kDivideByZero = 2;
inline constexpr FpFlags kOverflow = 4;

/// Every NaN that the chip computes is one of these.
inline constexpr HalfBits kHalfNan = 0x7ECE;
inline constexpr std::uint32_t kFloatNan = 0x7FD9C07E;

/// Up to four floats on their way to half precision.
struct RoundingRequest {
  std::array<float, 4> values{};
  unsigned lanes = 0;
  bool stochastic = false;
  bool nanOnOverflow = false;  // Otherwise an overflow saturates.
};

struct RoundingResult {
  std::uint64_t halves = 0;  // Lane 0 is lowest.
  FpFlags flags = 0;

  bool operator==(const RoundingResult&) const = default;
};

/// The 24 random bits that a draw gives to one lane.
constexpr std::uint32_t roundingNoise(const Draw& draw, unsigned lane) {
  return static_cast<std::uint32_t>((draw.r0 >> 16 * lane & 0xFFFF) | (draw.r1 >> 8 * lane & 0xFF)
                                                                          << 16);
}

/// How many bits of a float's significand a half has no room for. Zero if it is not rounded at all:
/// it is not finite, or under half of the smallest half.
unsigned droppedBits(float value);

/// The part of a lane's noise that stochastic rounding adds to the value's significand.
std::uint32_t addedNoise(float value, std::uint32_t noise, const RoundingDesign& design);

/// The rounding unit. It never produces an infinity, and turns one into NaN. Rounding to nearest
/// ignores the draw.
RoundingResult roundToHalves(const RoundingRequest& request, const Draw& draw,
                             const RoundingDesign& design = {});

}  // namespace tilesim
