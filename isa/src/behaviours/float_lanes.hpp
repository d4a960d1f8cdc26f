#pragma once

#include <array>
#include <cmath>
#include <limits>

#include "behaviours/execution.hpp"
#include "float_bits.hpp"

namespace tilesim {

// Behaviours compute in host floats, which hold every half exactly. `F32` and `F16` move lanes in
// and out of registers by each format's rules; an operand's width gives the number of lanes.

using Lanes = std::array<float, 4>;

inline constexpr float kNan = floatOf(kFloatNan);

struct F32 {
  static constexpr unsigned kBits = 32;

  static unsigned lanes(const Execution& e, unsigned index) { return e.operand(index).registers; }

  static float read(const Execution& e, unsigned index, unsigned lane) {
    return flush(floatOf(e.word(index, e.operand(index).broadcast == Broadcast::None ? lane : 0)));
  }
  static float readForArithmetic(const Execution& e, unsigned index, unsigned lane) {
    return read(e, index, lane);
  }

  static void writeExact(Execution& e, const Lanes& values) {
    for (unsigned lane = 0; lane < lanes(e, 0); ++lane) e.writeWord(0, bitsOf(values[lane]), lane);
  }
  static void writeRounded(Execution& e, const Lanes& values) { writeExact(e, values); }
};

struct F16 {
  static constexpr unsigned kBits = 16;

  static unsigned lanes(const Execution& e, unsigned index) { return 2 * F32::lanes(e, index); }

  static float read(const Execution& e, unsigned index, unsigned lane) {
    const Broadcast broadcast = e.operand(index).broadcast;
    if (broadcast != Broadcast::None) lane = broadcast == Broadcast::Upper ? 1 : 0;
    return halfToFloat(static_cast<HalfBits>(e.word(index, lane / 2) >> lane % 2 * 16));
  }
  /// Half arithmetic has no infinities: it takes one for a signalling NaN.
  static float forArithmetic(float value) {
    return std::isinf(value) ? std::numeric_limits<float>::signaling_NaN() : value;
  }
  static float readForArithmetic(const Execution& e, unsigned index, unsigned lane) {
    return forArithmetic(read(e, index, lane));
  }

  /// For values that came from halves, so an infinity survives.
  static void writeExact(Execution& e, const Lanes& values) {
    Pair halves = 0;
    for (unsigned lane = 0; lane < lanes(e, 0); ++lane) {
      const float value = values[lane];
      halves |= Pair{std::isnan(value) ? kHalfNan : nearestHalf(value)} << 16 * lane;
    }
    e.writeResult(halves);
  }
  static void writeRounded(Execution& e, const Lanes& values) {
    e.writeResult(e.roundToHalves(values, lanes(e, 0)));
  }
};

/// Calls `function(lane)` for each lane of the result.
template <typename Format, typename Function>
Lanes eachLane(const Execution& e, Function function) {
  Lanes results{};
  for (unsigned lane = 0; lane < Format::lanes(e, 0); ++lane) results[lane] = function(lane);
  return results;
}

/// A value on its way through an instruction: any NaN becomes the chip's own.
inline float canonical(Execution& e, float value) {
  e.raise(invalidIf(isSignalling(value)));
  return std::isnan(value) ? kNan : value;
}

struct FloatResult {
  float value;
  FpFlags flags = 0;
};

/// Turns the IEEE result of an operation on x and y into the chip's.
inline FloatResult settle(float result, float x, float y) {
  if (std::isfinite(result)) return {flush(result)};
  if (std::isinf(result)) return {result, std::isfinite(x) && std::isfinite(y) ? kOverflow : 0};
  const bool madeHere = !std::isnan(x) && !std::isnan(y);
  return {kNan, invalidIf(madeHere || isSignalling(x) || isSignalling(y))};
}

inline float deliver(Execution& e, FloatResult result) {
  e.raise(result.flags);
  return result.value;
}

}  // namespace tilesim
