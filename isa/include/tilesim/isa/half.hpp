#pragma once

#include <cstdint>

namespace tilesim {

/// The bits of an IEEE binary16 number.
using HalfBits = std::uint16_t;

inline constexpr float kHalfMax = 65504.0F;

/// Exact, infinities included. A NaN keeps its sign and payload.
float halfToFloat(HalfBits half);

/// The IEEE conversion, for the host: one rounding to nearest even, and overflow to infinity.
/// The chip's own conversions are in rounding.hpp.
HalfBits nearestHalf(double value);

}  // namespace tilesim
