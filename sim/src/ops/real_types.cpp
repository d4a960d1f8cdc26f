#include "ops/real_types.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "tilesim/isa/half.hpp"

namespace tilesim {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kSmallestFloat = std::numeric_limits<float>::min();

/// The distance between the type's values around `value`.
double spacingIn(Type type, double value) {
  const double magnitude = std::abs(value);
  if (type == Type::Half) return std::ldexp(1.0, std::ilogb(std::max(magnitude, 0x1p-14)) - 10);
  return magnitude < kSmallestFloat ? kSmallestFloat : std::ldexp(1.0, std::ilogb(magnitude) - 23);
}

}  // namespace

double largestOf(Type type) {
  if (type == Type::Int32) return std::numeric_limits<std::int32_t>::max();
  return type == Type::Half ? kHalfMax : std::numeric_limits<float>::max();
}

double nearestIn(Type type, double value) {
  if (type == Type::Half) return halfToFloat(nearestHalf(value));
  const double single = static_cast<float>(value);
  return std::abs(single) < kSmallestFloat ? std::copysign(0.0, single) : single;
}

double floorIn(Type type, double value) {
  if (type == Type::Int32) return std::floor(value);
  if (value < -largestOf(type)) return -kInfinity;
  if (value > largestOf(type)) return largestOf(type);
  const double spacing = spacingIn(type, value);
  return std::floor(value / spacing) * spacing;
}

// Knuth's two-sum.
ExactSum::ExactSum(double x, double y) : nearest(x + y) {
  const double yPart = nearest - x;
  rest = (x - (nearest - yPart)) + (y - yPart);
}

double ExactSum::forFloor() const {
  return rest < 0 ? std::nextafter(nearest, -kInfinity) : nearest;
}

}  // namespace tilesim
