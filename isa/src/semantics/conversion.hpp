#pragma once

#include "semantics/float_formats.hpp"

namespace tilesim::semantics {

template <unsigned Lanes>
inline constexpr auto narrow = [](auto& e) { F16<Lanes>::writeRounded(e, F32<Lanes>::read(e, 1)); };

template <unsigned Lanes>
inline constexpr auto widen = [](auto& e) {
  const auto x = F16<Lanes>::read(e, 1);
  F32<Lanes>::writeExact(
      e, generate<Lanes>([&](unsigned lane) { return unlessNan(e, x[lane], x[lane]); }));
};

template <typename Float>
Float integral(Float x, Word mode) {
  switch (mode % 8) {
    case 1: return roundUp(x);
    case 2: return roundDown(x);
    case 3: return roundToZero(x);
    case 4:  // A whole half would carry 0.49999997 up to 1.
      return roundToZero(x + floatOf((bitsOf(x) & kSignBit) | bitsOf(0x1.FFFFFEp-2F)));
    default: return roundToEven(x);
  }
}

inline constexpr auto roundToIntegral = [](auto& e) {
  const auto [x] = F32<1>::read(e, 1);
  e.write(0, bitsOf(unlessNan(e, integral(x, e.immediate(2)), x)));
};

/// There is no saturation: whatever does not fit gives the type's lowest value.
template <bool IsSigned>
inline constexpr auto toInteger = [](auto& e) {
  constexpr float kLowest = IsSigned ? -0x1p31F : 0.0F;
  const auto rounded = roundToEven(F32<1>::read(e, 1)[0]);
  const auto fits = rounded >= kLowest && rounded < kLowest + 0x1p32F;
  e.raiseIf(!fits, kInvalid);
  const auto x = select(fits, rounded, kLowest);
  e.write(0, toSigned(IsSigned ? x : select(x < 0x1p31F, x, x - 0x1p32F)));
};

inline constexpr auto fromSignedInteger = [](auto& e) {
  e.write(0, bitsOf(fromSigned(e.word(1))));
};

/// Both halves convert exactly, so their sum is the only rounding.
inline constexpr auto fromUnsignedInteger = [](auto& e) {
  e.write(0, bitsOf(fromSigned(e.word(1) >> 16) * 0x1p16F + fromSigned(e.word(1) & 0xFFFF)));
};

// clang-format off
template <typename B>
inline constexpr auto kConversionRows = std::to_array<Row<B>>({
    {"f32tof16",    "=a, a",     Aux, narrow<1>,           "Round to f16, into both halves", kSetsFlags | kRounds},
    {"f32v2tof16",  "=a, A",     Aux, narrow<2>,           "Round each lane to f16", kSetsFlags | kRounds},
    {"f32v4tof16",  "=A, Q",     Aux, narrow<4>,           "Round each lane to f16", kSetsFlags | kRounds},
    {"f16tof32",    "=a, a",     Aux, widen<1>,            "Widen the low half", kSetsFlags},
    {"f16v2tof32",  "=A, a",     Aux, widen<2>,            "Widen both halves", kSetsFlags},
    {"f32int",      "=a, a, z3", Aux, roundToIntegral,     "Round to an integral f32: 0 to even, 1 up, 2 down, 3 to zero, 4 ties away", kSetsFlags},
    {"f32toi32",    "=a, a",     Aux, toInteger<true>,     "Round to the nearest signed integer", kSetsFlags},
    {"f32toui32",   "=a, a",     Aux, toInteger<false>,    "Round to the nearest unsigned integer", kSetsFlags},
    {"f32fromi32",  "=a, a",     Aux, fromSignedInteger,   "Round a signed integer to f32"},
    {"f32fromui32", "=a, a",     Aux, fromUnsignedInteger, "Round an unsigned integer to f32"},
});
// clang-format on

}  // namespace tilesim::semantics
