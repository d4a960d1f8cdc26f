#include "isa/reference/exact.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace tilesim::test {
namespace {

constexpr Exact kNan = {Exact::Kind::QuietNan};

Exact infinity(bool isNegative) { return {Exact::Kind::Infinite, isNegative}; }
Exact zero(bool isNegative) { return {Exact::Kind::Finite, isNegative}; }
Exact one() { return Exact::integer(1); }

Exact timesPowerOfTwo(Exact x, int power) {
  x.exponent += power;
  return x;
}

std::uint64_t high(Wide x) { return static_cast<std::uint64_t>(x >> 64); }
std::uint64_t low(Wide x) { return static_cast<std::uint64_t>(x); }

Wide withSticky(Wide kept, bool hasLostBits) { return kept | (hasLostBits ? 1 : 0); }

Wide shiftRight(Wide x, int count) {
  count = std::min(count, 127);
  return withSticky(x >> count, x >> count << count != x);
}

/// Quicker than a whole division, for the terms of a series.
Exact dividedBy(const Exact& x, unsigned divisor) {
  return Exact::scaled(x.significand / divisor, x.exponent, x.isNegative);
}

/// e^x - 1 for x >= 0: the series of a small part of x, and then (1 + t)^2 - 1 for each halving.
Exact expMinusOne(const Exact& x) {
  if (x.isZero()) return x;
  const int halvings = std::max(0, x.magnitude() + 6);
  const Exact part = timesPowerOfTwo(x, -halvings);
  Exact sum = part;
  Exact term = part;
  for (unsigned n = 2; n < 17; ++n) {
    term = dividedBy(term * part, n);
    sum = sum + term;
  }
  for (int i = 0; i < halvings; ++i) sum = sum * (sum + Exact::integer(2));
  return sum;
}

/// 2 atanh((x - 1) / (x + 1)), for x from 3/4 to 2.
Exact lnNearOne(const Exact& x) {
  Exact power = (x - one()) / (x + one());
  const Exact square = power * power;
  Exact sum = power;
  for (unsigned n = 3; !power.isZero() && power.magnitude() > sum.magnitude() - 120; n += 2) {
    power = power * square;
    sum = sum + dividedBy(power, n);
  }
  return timesPowerOfTwo(sum, 1);
}

const Exact& lnOfTwo() {
  static const Exact value = lnNearOne(Exact::integer(2));
  return value;
}

/// Beyond this, every function has its limit in any format.
Exact limited(const Exact& x) { return std::clamp(x, Exact::integer(-200), Exact::integer(200)); }

}  // namespace

Exact Exact::scaled(Wide significand, int exponent, bool isNegative) {
  if (significand == 0) return zero(isNegative);
  const int top = high(significand) != 0 ? 127 - std::countl_zero(high(significand))
                                         : 63 - std::countl_zero(low(significand));
  const int excess = top - kTopBit;
  return {Kind::Finite, isNegative,
          excess > 0 ? shiftRight(significand, excess) : significand << -excess, exponent + excess};
}

Exact Exact::integer(std::int64_t value) {
  return scaled(value < 0 ? -value : value, 0, value < 0);
}

std::uint64_t Exact::count(int unit) const {
  return isZero() ? 0 : low(significand >> std::min(unit - exponent, 127));
}

Exact operator-(Exact x) {
  x.isNegative = !x.isNegative;
  return x;
}

Exact abs(Exact x) {
  x.isNegative = false;
  return x;
}

Exact operator+(Exact x, Exact y) {
  if (x.isNan() || y.isNan()) return kNan;
  const bool subtracts = x.isNegative != y.isNegative;
  if (x.isInfinite()) return y.isInfinite() && subtracts ? kNan : x;
  if (y.isInfinite()) return y;
  if (x.isZero()) return y.isZero() ? zero(x.isNegative && y.isNegative) : y;
  if (y.isZero()) return x;
  if (std::pair(x.exponent, x.significand) < std::pair(y.exponent, y.significand)) std::swap(x, y);
  const Wide smaller = shiftRight(y.significand, x.exponent - y.exponent);
  const Wide sum = subtracts ? x.significand - smaller : x.significand + smaller;
  return Exact::scaled(sum, x.exponent, x.isNegative && sum != 0);
}

Exact operator*(const Exact& x, const Exact& y) {
  if (x.isNan() || y.isNan()) return kNan;
  const bool isNegative = x.isNegative != y.isNegative;
  if (x.isInfinite() || y.isInfinite())
    return x.isZero() || y.isZero() ? kNan : infinity(isNegative);
  const Wide a = x.significand;
  const Wide b = y.significand;
  const Wide bottom = Wide{low(a)} * low(b);
  const Wide middle = Wide{high(a)} * low(b) + Wide{low(a)} * high(b) + high(bottom);
  const Wide top = Wide{high(a)} * high(b) + high(middle);
  return Exact::scaled(withSticky(top, (low(middle) | low(bottom)) != 0),
                       x.exponent + y.exponent + 128, isNegative);
}

Exact operator/(const Exact& x, const Exact& y) {
  if (x.isNan() || y.isNan() || (x.isInfinite() && y.isInfinite()) || (x.isZero() && y.isZero()))
    return kNan;
  const bool isNegative = x.isNegative != y.isNegative;
  if (x.isInfinite() || y.isZero()) return infinity(isNegative);
  if (y.isInfinite()) return zero(isNegative);
  Wide quotient = 0;
  Wide rest = x.significand;
  for (int bit = 0; bit <= Exact::kTopBit; ++bit) {
    const bool fits = rest >= y.significand;
    quotient = 2 * quotient + (fits ? 1 : 0);
    rest = 2 * (fits ? rest - y.significand : rest);
  }
  return Exact::scaled(withSticky(quotient, rest != 0), x.exponent - y.exponent - Exact::kTopBit,
                       isNegative);
}

std::partial_ordering operator<=>(const Exact& x, const Exact& y) {
  if (x.isNan() || y.isNan()) return std::partial_ordering::unordered;
  const Exact difference = x - y;
  if (difference.isNan() || difference.isZero()) return std::partial_ordering::equivalent;
  return difference.isNegative ? std::partial_ordering::less : std::partial_ordering::greater;
}

Exact sqrt(const Exact& x) {
  if (x.isNan() || x < Exact{}) return kNan;
  if (x.isZero() || x.isInfinite()) return x;
  const int odd = x.exponent & 1;
  const Wide square = x.significand << odd;
  Wide root = 0;
  for (Wide bit = Wide{1} << 63; bit != 0; bit >>= 1) {
    if ((root + bit) * (root + bit) <= square) root += bit;
  }
  return Exact::scaled(withSticky(root, root * root != square), (x.exponent - odd) / 2);
}

Exact exp(const Exact& x) {
  if (x.isNan()) return kNan;
  if (x.isInfinite()) return x.isNegative ? Exact{} : x;
  const Exact growth = one() + expMinusOne(abs(limited(x)));
  return x.isNegative ? one() / growth : growth;
}

Exact exp2(const Exact& x) {
  if (!x.isFinite()) return exp(x);
  const Exact whole = roundTo(limited(x), 0);
  const auto power = static_cast<int>(whole.count(0));
  return timesPowerOfTwo(exp((limited(x) - whole) * lnOfTwo()), x.isNegative ? -power : power);
}

Exact log2(const Exact& x) {
  if (x.isNan() || x < Exact{}) return kNan;
  if (x.isZero() || x.isInfinite()) return infinity(x.isZero());
  const int power = (x * Exact::scaled(11, -3)).magnitude();
  return Exact::integer(power) + lnNearOne(timesPowerOfTwo(x, -power)) / lnOfTwo();
}

Exact ln(const Exact& x) { return log2(x) * lnOfTwo(); }

Exact tanh(const Exact& x) {
  if (x.isNan()) return kNan;
  const Exact growth = expMinusOne(timesPowerOfTwo(abs(limited(x)), 1));
  const Exact magnitude = growth / (growth + Exact::integer(2));
  return x.isNegative ? -magnitude : magnitude;
}

Exact sigmoid(const Exact& x) { return one() / (one() + exp(-x)); }

Exact roundTo(const Exact& x, int unit, Direction direction) {
  if (!x.isFinite() || x.isZero() || x.exponent >= unit) return x;
  const int dropped = std::min(unit - x.exponent, 127);
  const Wide whole = x.significand >> dropped;
  const Wide rest = x.significand - (whole << dropped);
  const Wide half = Wide{1} << (dropped - 1);
  bool grows = false;
  switch (direction) {
    case Direction::NearestEven: grows = rest > half || (rest == half && whole % 2 == 1); break;
    case Direction::NearestAway: grows = rest >= half; break;
    case Direction::Up: grows = rest != 0 && !x.isNegative; break;
    case Direction::Down: grows = rest != 0 && x.isNegative; break;
    case Direction::TowardZero: break;
  }
  return Exact::scaled(whole + (grows ? 1 : 0), unit, x.isNegative);
}

int Format::unitOf(const Exact& x) const {
  return std::max(x.magnitude(), 1 - bias()) - fractionBits;
}

bool Format::isSubnormal(const Exact& x) const {
  return x.isFinite() && !x.isZero() && x.magnitude() < 1 - bias();
}

bool Format::overflows(const Exact& x) const {
  return x.isFinite() && !x.isZero() && x.magnitude() > bias();
}

Exact Format::decode(std::uint32_t code) const {
  const bool isNegative = (code >> (bits - 1) & 1) != 0;
  const std::uint32_t hidden = 1U << fractionBits;
  const std::uint32_t fraction = code % hidden;
  const int field = static_cast<int>(code >> fractionBits) & (2 * bias() + 1);
  if (field <= 2 * bias()) {
    return Exact::scaled(field == 0 ? fraction : hidden + fraction,
                         std::max(field, 1) - bias() - fractionBits, isNegative);
  }
  if (fraction == 0) return infinity(isNegative);
  return {fraction >= hidden / 2 ? Exact::Kind::QuietNan : Exact::Kind::SignallingNan};
}

std::uint32_t Format::encode(const Exact& x) const {
  const std::uint32_t sign = x.isNegative ? 1U << (bits - 1) : 0;
  if (x.isZero()) return sign;
  if (x.isInfinite()) return sign | (2 * bias() + 1) << fractionBits;
  // The hidden bit adds one to the exponent's field.
  const std::uint32_t field = unitOf(x) + fractionBits + bias() - 1;
  return sign | ((field << fractionBits) + static_cast<std::uint32_t>(x.count(unitOf(x))));
}

}  // namespace tilesim::test
