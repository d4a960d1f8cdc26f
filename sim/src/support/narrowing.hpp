#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace tilesim {

/// How a float64, which the chip lacks, becomes a float32.
enum class Narrowing : std::uint8_t {
  Nearest,
  /// An inexact value takes the neighbour whose last bit is set. That is never a value or a
  /// midpoint of a format two or more bits shorter, so rounding on to such a format gives what
  /// rounding the float64 would (Boldo and Melquiond, "When double rounding is odd", 2005).
  ToOdd,
};

inline float narrow(double value, Narrowing narrowing) {
  const auto nearest = static_cast<float>(value);
  if (narrowing == Narrowing::Nearest || nearest == value || std::isnan(value)) return nearest;
  const std::uint32_t roundedAway = std::abs(nearest) > std::abs(value) ? 1 : 0;
  return std::bit_cast<float>((std::bit_cast<std::uint32_t>(nearest) - roundedAway) | 1);
}

}  // namespace tilesim
