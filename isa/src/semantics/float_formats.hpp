#pragma once

#include <limits>

#include "semantics/row.hpp"

// Behaviours compute in host floats, which hold every half exactly. `F32` and `F16` move the lanes
// of an operand in and out of registers, by each format's rules.
namespace tilesim::semantics {

inline constexpr float kNan = floatOf(kFloatNan);

constexpr bool isSignalling(float value) {
  const Word code = bitsOf(value) & ~kSignBit;
  return code > kExponentBits && (code & kQuietBit) == 0;
}

constexpr FpFlags invalidIf(bool condition) { return condition ? kInvalid : 0; }

/// What the chip has instead of the IEEE NaN or infinity that an operation made of x and y.
inline FloatResult notFinite(float result, float x, float y) {
  if (isInfinite(result)) return {result, isNanOrInfinite(x) || isNanOrInfinite(y) ? 0 : kOverflow};
  const bool madeHere = !isNan(x) && !isNan(y);
  return {kNan, invalidIf(madeHere || isSignalling(x) || isSignalling(y))};
}

/// Turns the IEEE result of an operation on x and y into the chip's.
auto settle(auto& e, auto result, auto x, auto y) {
  return e.unlessRare(isNanOrInfinite(result), flush(result), notFinite, result, x, y);
}

/// The result, or the chip's own NaN if any input is a NaN.
auto unlessNan(auto& e, auto result, auto... inputs) {
  constexpr auto kExact = [](auto... values) {
    return FloatResult{kNan, invalidIf((isSignalling(values) || ...))};
  };
  return e.unlessRare((isNan(inputs) || ...), result, kExact, inputs...);
}

template <unsigned Lanes>
struct F32 {
  static constexpr unsigned kLanes = Lanes;
  static constexpr unsigned kBits = 32;
  static constexpr unsigned kFractionBits = 23;
  template <unsigned Count>
  using WithLanes = F32<Count>;

  static auto bitsOfLane(const auto& e, unsigned index, unsigned lane) {
    return e.word(index, lane);
  }
  static auto read(const auto& e, unsigned index) {
    return generate<Lanes>([&](unsigned lane) { return flush(floatOf(e.word(index, lane))); });
  }
  /// These must go through `flushed` or `forArithmetic`.
  static auto readRaw(const auto& e, unsigned index, bool mayBroadcast = false) {
    const unsigned step = mayBroadcast && e.broadcast(index) != Broadcast::None ? 0 : 1;
    return generate<Lanes>([&](unsigned lane) { return floatOf(e.word(index, lane * step)); });
  }
  static auto flushed(auto x) { return flush(x); }
  static auto forArithmetic(auto& /*e*/, auto x) { return flushOperand(x); }
  static auto beforeRounding(auto& e, auto result, auto x, auto y) {
    return settle(e, result, x, y);
  }

  static void writeBits(auto& e, const auto& lanes) { writeWords(e, 0, lanes); }
  static void writeExact(auto& e, const auto& values) {
    writeBits(e, generate<Lanes>([&](unsigned lane) { return bitsOf(values[lane]); }));
  }
  static void writeRounded(auto& e, const auto& values) { writeExact(e, values); }
};

template <unsigned Lanes>
struct F16 {
  static constexpr unsigned kLanes = Lanes;
  static constexpr unsigned kBits = 16;
  static constexpr unsigned kFractionBits = 10;
  template <unsigned Count>
  using WithLanes = F16<Count>;

  static auto bitsOfLane(const auto& e, unsigned index, unsigned lane) {
    return e.word(index, lane / 2) >> lane % 2 * 16 & 0xFFFF;
  }
  static auto read(const auto& e, unsigned index) {
    return generate<Lanes>(
        [&](unsigned lane) { return widenHalf(e.word(index, lane / 2) >> lane % 2 * 16); });
  }
  static auto readRaw(const auto& e, unsigned index, bool mayBroadcast = false) {
    if (!mayBroadcast || e.broadcast(index) == Broadcast::None) return read(e, index);
    const auto x = widenHalf(e.word(index) >> (e.broadcast(index) == Broadcast::Upper ? 16 : 0));
    return generate<Lanes>([&](unsigned /*lane*/) { return x; });
  }

  static auto flushed(auto x) { return x; }
  /// Half arithmetic has no infinities: it takes one for a signalling NaN.
  static auto forArithmetic(auto& e, auto x) {
    constexpr auto kExact = [](auto value) {
      return FloatResult{isInfinite(value) ? std::numeric_limits<float>::signaling_NaN() : value};
    };
    return e.intermediate(x, kExact, x);
  }
  /// Nothing that halves make is an f32 subnormal.
  static auto beforeRounding(auto& e, auto result, auto x, auto y) {
    return e.intermediate(result, notFinite, result, x, y);
  }

  /// A single lane goes to both halves.
  static void writeBits(auto& e, const auto& lanes) {
    writeWords(e, 0, generate<(Lanes + 1) / 2>([&](unsigned part) {
                 return lanes[2 * part] | lanes[(2 * part + 1) % Lanes] << 16;
               }));
  }
  /// Without the rounding unit, and so without flags: an infinity survives.
  static void writeExact(auto& e, const auto& values) {
    writeBits(e, generate<Lanes>([&](unsigned lane) { return narrowToHalf(values[lane]); }));
  }
  static void writeRounded(auto& e, const auto& values) { writeBits(e, e.roundToHalves(values)); }
};

}  // namespace tilesim::semantics
