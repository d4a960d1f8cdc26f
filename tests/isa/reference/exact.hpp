#pragma once

#include <compare>
#include <cstdint>

// Real numbers in wide integers, with none of the host's floating point.
namespace tilesim::test {

using Wide = __uint128_t;

/// A sum, product, quotient or root of floats is exact, or else has 50 bits or more and the last is
/// set for what was lost. So rounding it to a float gives what rounding the true value would.
/// Infinities, NaNs and signed zeros follow IEEE 754.
struct Exact {
  enum class Kind : std::uint8_t { Finite, Infinite, QuietNan, SignallingNan };

  /// significand * 2^exponent
  static Exact scaled(Wide significand, int exponent, bool isNegative = false);
  static Exact integer(std::int64_t value);

  bool isFinite() const { return kind == Kind::Finite; }
  bool isInfinite() const { return kind == Kind::Infinite; }
  bool isNan() const { return kind >= Kind::QuietNan; }
  bool isZero() const { return isFinite() && significand == 0; }
  /// The exponent of its leading bit.
  int magnitude() const { return exponent + kTopBit; }
  /// The magnitude in units of 2^unit, rounded down.
  std::uint64_t count(int unit) const;

  static constexpr int kTopBit = 125;  // That leaves room to add and to divide.

  Kind kind = Kind::Finite;
  bool isNegative = false;
  Wide significand = 0;
  int exponent = 0;
};

Exact operator-(Exact x);
Exact operator+(Exact x, Exact y);
inline Exact operator-(const Exact& x, const Exact& y) { return x + -y; }
Exact operator*(const Exact& x, const Exact& y);
Exact operator/(const Exact& x, const Exact& y);
std::partial_ordering operator<=>(const Exact& x, const Exact& y);
inline bool operator==(const Exact& x, const Exact& y) { return std::is_eq(x <=> y); }

Exact abs(Exact x);
Exact sqrt(const Exact& x);

// These are exact where the true value is a float. Otherwise they have about 110 good bits. A
// sigmoid near 0 lies so close to a tie that it needs 75.
Exact exp(const Exact& x);
Exact exp2(const Exact& x);
Exact ln(const Exact& x);
Exact log2(const Exact& x);
Exact tanh(const Exact& x);
Exact sigmoid(const Exact& x);

/// In the order of the modes of `f32int`.
enum class Direction : std::uint8_t { NearestEven, Up, Down, TowardZero, NearestAway };

/// To a multiple of 2^unit.
Exact roundTo(const Exact& x, int unit, Direction direction = Direction::NearestEven);

/// An IEEE 754 binary format.
struct Format {
  int bits;
  int fractionBits;

  int bias() const { return (1 << (bits - fractionBits - 2)) - 1; }
  /// The exponent of the last bit that the format has for x.
  int unitOf(const Exact& x) const;
  bool isSubnormal(const Exact& x) const;
  bool overflows(const Exact& x) const;

  Exact decode(std::uint32_t code) const;
  /// For a value that the format holds, but not a NaN.
  std::uint32_t encode(const Exact& x) const;
};

inline constexpr Format kHalf = {16, 10};
inline constexpr Format kSingle = {32, 23};

}  // namespace tilesim::test
