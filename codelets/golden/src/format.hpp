#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "tilesim/golden/array.hpp"

namespace tilesim::golden {

inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

static_assert(std::numeric_limits<long double>::digits >= 64,
              "64-bit integers, and logarithms and exponentials before rounding, need the room");

// The C library's ldexp and ilogb would take most of the model's time.

/// For a power from -1022 to 1023.
inline double powerOfTwo(int power) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(power + 1023) << 52);
}

/// Of the leading bit of a normal double.
inline int exponentOf(double value) {
  return static_cast<int>(std::bit_cast<std::uint64_t>(value) >> 52 & 0x7FF) - 1023;
}

/// NaN if either is. +0 is larger than -0.
inline double larger(double x, double y) {
  if (std::isnan(x) || std::isnan(y)) return kNan;
  return x == y && std::signbit(x) ? y : std::max(x, y);
}

/// Which bit patterns are not numbers.
enum class SpecialCodes {
  TopExponent,  // Infinities and NaNs, as in IEEE 754.
  SignOnly,     // One NaN, in the place of -0.
};

/// A binary floating-point format: sign, exponent and fraction, with subnormals.
struct Format {
  int exponentBits = 0;
  int fractionBits = 0;
  int bias = 0;
  SpecialCodes specialCodes = SpecialCodes::TopExponent;
  std::uint32_t nan = 0;  // The only one that the chip produces.

  double largest() const;
  double smallestNormal() const { return std::ldexp(1.0, 1 - bias); }

  double decode(std::uint32_t code) const;

  /// Takes a value that the format holds exactly.
  std::uint32_t encode(double value) const;
};

inline constexpr Format kFloat{8, 23, 127, SpecialCodes::TopExponent, 0x7FD9C07E};
inline constexpr Format kHalf{5, 10, 15, SpecialCodes::TopExponent, 0x7ECE};

inline bool isReal(Type type) {
  return type == Type::Float || type == Type::Half || type == Type::Quarter;
}

inline bool isSigned(Type type) {
  return type == Type::Char || type == Type::Int8 || type == Type::Int16 || type == Type::Int32 ||
         type == Type::Int64;
}

/// Of a real type. A quarter's scale is folded into the bias.
Format formatOf(Type type, std::uint8_t metadata = 0);

enum class Direction { NearestEven, Up, Down, TowardZero };

/// Rounds to the format's precision. There is no overflow: the exponent may exceed the format's.
template <typename Real>
double roundTo(const Format& format, Real value, Direction direction = Direction::NearestEven) {
  if (value == 0 || !std::isfinite(value)) return static_cast<double>(value);
  const int exponent =
      std::is_same_v<Real, double> ? exponentOf(static_cast<double>(value)) : std::ilogb(value);
  const int quantum = std::max(exponent, 1 - format.bias) - format.fractionBits;
  Real quanta = value * powerOfTwo(-quantum);
  switch (direction) {
    case Direction::NearestEven: quanta = std::rint(quanta); break;
    case Direction::Up: quanta = std::ceil(quanta); break;
    case Direction::Down: quanta = std::floor(quanta); break;
    case Direction::TowardZero: quanta = std::trunc(quanta); break;
  }
  return static_cast<double>(quanta) * powerOfTwo(quantum);
}

}  // namespace tilesim::golden
