#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

// A behaviour computes with a lane type: words, floats, 64-bit pairs and conditions, with C++'s
// operators and the functions below. These are the ones for one tile, on the built-in types. Lock
// step has the same for a vector of tiles, which argument-dependent lookup finds.
namespace tilesim::semantics {

using Word = std::uint32_t;
using Pair = std::uint64_t;

inline constexpr Word kSignBit = 0x80000000;
inline constexpr Word kExponentBits = 0x7F800000;
inline constexpr Word kQuietBit = 0x00400000;

constexpr Word select(bool condition, Word x, Word y) { return condition ? x : y; }
constexpr float select(bool condition, float x, float y) { return condition ? x : y; }

// Words.

constexpr Word lesser(Word x, Word y) { return std::min(x, y); }
constexpr Word greater(Word x, Word y) { return std::max(x, y); }
constexpr bool lessSigned(Word x, Word y) {
  return static_cast<std::int32_t>(x) < static_cast<std::int32_t>(y);
}
constexpr Word shiftRightSigned(Word x, Word bits) { return static_cast<std::int32_t>(x) >> bits; }
constexpr Word countOnes(Word x) { return std::popcount(x); }

// Pairs.

constexpr Pair pairOf(Word low, Word high) { return low | Pair{high} << 32; }
constexpr Word lowWord(Pair x) { return static_cast<Word>(x); }
constexpr Word highWord(Pair x) { return static_cast<Word>(x >> 32); }

// Floats.

constexpr Word bitsOf(float value) { return std::bit_cast<Word>(value); }
constexpr float floatOf(Word bits) { return std::bit_cast<float>(bits); }

constexpr float fromSigned(Word x) { return static_cast<float>(static_cast<std::int32_t>(x)); }
/// The value must be integral, and fit.
constexpr Word toSigned(float value) { return static_cast<std::int32_t>(value); }

inline bool isNan(float value) { return std::isnan(value); }
inline bool isInfinite(float value) { return std::isinf(value); }
inline bool isNanOrInfinite(float value) { return !std::isfinite(value); }

inline float magnitude(float value) { return std::abs(value); }
inline float squareRoot(float value) { return std::sqrt(value); }
inline float roundToEven(float value) { return std::nearbyint(value); }
inline float roundUp(float value) { return std::ceil(value); }
inline float roundDown(float value) { return std::floor(value); }
inline float roundToZero(float value) { return std::trunc(value); }

/// The chip has no f32 subnormals: going in or coming out, one is a zero of the same sign.
constexpr float flush(float value) {
  const Word bits = bitsOf(value);
  return floatOf((bits & kExponentBits) == 0 ? bits & kSignBit : bits);
}

/// The same for a value that is used only as an operand of `+`, `-`, `*` or `/`.
constexpr float flushOperand(float value) { return flush(value); }

/// The half in the low 16 bits, exactly.
constexpr float widenHalf(Word bits) {
  const Word sign = (bits & 0x8000) << 16;
  const Word code = bits & 0x7FFF;
  if (code < 0x400) return floatOf(sign | bitsOf(static_cast<float>(code) * 0x1p-24F));
  const Word rebias = code >= 0x7C00 ? 255 - 31 : 127 - 15;
  return floatOf(sign | ((code << 13) + (rebias << 23)));
}

/// The nearest half, in the low 16 bits. An infinity survives, and a NaN becomes the chip's own.
Word narrowToHalf(float value);

inline float lookUp(const float* table, Word index) { return table[index]; }

}  // namespace tilesim::semantics
