#pragma once

#include <bit>
#include <cstdint>

#include "tilesim/isa/rounding.hpp"

namespace tilesim {

inline constexpr std::uint32_t kSignBit = 0x80000000;
inline constexpr std::uint32_t kExponentBits = 0x7F800000;
inline constexpr std::uint32_t kQuietBit = 0x00400000;

constexpr std::uint32_t bitsOf(float value) { return std::bit_cast<std::uint32_t>(value); }
constexpr float floatOf(std::uint32_t bits) { return std::bit_cast<float>(bits); }

constexpr bool isSignalling(float value) {
  const std::uint32_t magnitude = bitsOf(value) & ~kSignBit;
  return magnitude > kExponentBits && (magnitude & kQuietBit) == 0;
}

constexpr FpFlags invalidIf(bool condition) { return condition ? kInvalid : 0; }

/// The chip has no f32 subnormals: going in or coming out, one is a zero of the same sign.
constexpr float flush(float value) {
  const std::uint32_t bits = bitsOf(value);
  return floatOf((bits & kExponentBits) == 0 ? bits & kSignBit : bits);
}

}  // namespace tilesim
