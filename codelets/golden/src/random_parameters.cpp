#include "tilesim/golden/random_parameters.hpp"

#include <bit>
#include <numbers>

#include "format.hpp"
#include "rounding.hpp"

namespace tilesim::golden {
namespace {

struct Range {
  double min = 0;
  double max = 0;
};

/// x + y, or when no double holds that, its neighbour with an odd last bit. Such a sum rounds to
/// float or half in any direction, and compares with them, just as the exact one does.
double exactSum(double x, double y) {
  const double sum = x + y;
  const double error = std::abs(x) >= std::abs(y) ? y - (sum - x) : x - (sum - y);
  if (error == 0 || std::bit_cast<std::uint64_t>(sum) % 2 == 1) return sum;
  return std::nextafter(sum, std::copysign(kInfinity, error));
}

/// No half is small enough to be flushed.
double roundParameter(Type type, double value, Direction direction = Direction::NearestEven) {
  return flushSubnormal(roundTo(formatOf(type), value, direction));
}

/// The lowest value of the type that is not below `bound`.
double roundUp(Type type, double bound) {
  if (type == Type::Int32) return std::ceil(bound);
  const Format format = formatOf(type);
  if (type == Type::Float && bound > 0) bound = std::max(bound, format.smallestNormal());
  return roundParameter(type, std::max(bound, -format.largest()), Direction::Up);
}

Range roundInward(Type type, const Range& range) {
  return {roundUp(type, range.min), -roundUp(type, -range.max)};
}

bool staysWithin(const UniformParameters& uniform, const Range& range) {
  return uniform.scale >= 0 && exactSum(uniform.offset, -uniform.scale / 2) >= range.min &&
         exactSum(uniform.offset, uniform.scale / 2) <= range.max;
}

UniformParameters spanning(const Range& floats) {
  const double scale =
      roundParameter(Type::Float, exactSum(floats.max, -floats.min), Direction::TowardZero);
  return {scale, roundParameter(Type::Float, exactSum(scale / 2, floats.min))};
}

UniformParameters firstTryInFloat(const Range& floats) {
  UniformParameters uniform = spanning(floats);
  if (!staysWithin(uniform, floats)) {
    const float smaller = std::nextafter(static_cast<float>(uniform.scale), 0.0F);
    uniform.scale = flushSubnormal(std::nextafter(smaller, 0.0F));
  }
  return uniform;
}

UniformParameters firstTryInHalf(const Range& floats) {
  constexpr double kNearZero = 0x1p-13;
  UniformParameters uniform = spanning(floats);
  const bool moveMin = floats.min > 0 && floats.min <= kNearZero;
  const bool moveMax = floats.max < 0 && floats.max >= -kNearZero;
  if (moveMin || moveMax) {
    const double width = (moveMax ? -kNearZero : floats.max) - (moveMin ? kNearZero : floats.min);
    uniform.scale = width * 1023 / 1024;
  }
  return {roundParameter(Type::Half, uniform.scale), roundParameter(Type::Half, uniform.offset)};
}

/// Centred as well as the type allows, and reaching only as far as the nearer end.
UniformParameters repaired(Type type, const Range& range) {
  const double offset = roundParameter(type, exactSum(range.min, range.max) / 2);
  const double reach = std::min(exactSum(offset, -range.min), exactSum(range.max, -offset));
  return {roundParameter(type, 2 * reach, Direction::TowardZero), offset};
}

double floatLog(double value) { return toFloat(std::log(static_cast<long double>(value))); }

}  // namespace

// The first try is Graphcore's rule, kept wherever it is safe so that the samples are the same.
UniformParameters uniformParameters(Type type, double min, double max) {
  const Range range = roundInward(type, {min, max});
  if (type == Type::Int32) return {range.max - range.min + 1, range.min};
  const Range floats = roundInward(Type::Float, {min, max});
  const UniformParameters firstTry =
      type == Type::Float ? firstTryInFloat(floats) : firstTryInHalf(floats);
  return staysWithin(firstTry, range) ? firstTry : repaired(type, range);
}

LogUniformParameters logUniformParameters(Type type, double min, double max, double base) {
  // Integers are truncated, so `max` gets its share only if the samples run up to max + 1.
  const Range sampled = roundInward(Type::Float, {min, type == Type::Int32 ? max + 1 : max});
  const Range bounds = roundInward(Type::Float, roundInward(type, {min, max}));
  const Range logs{floatLog(sampled.min), floatLog(sampled.max)};
  if (std::abs(1 - std::log(base)) < 1e-7) {
    return {logs.min, logs.max, std::nullopt, bounds.min, bounds.max};
  }
  const double lnBase = floatLog(base);
  // A base below 1 reverses the order.
  const auto [low, high] = std::minmax({toFloat(logs.min / lnBase), toFloat(logs.max / lnBase)});
  return {low, high, lnBase, bounds.min, bounds.max};
}

std::uint32_t maskThreshold(double probability) {
  return static_cast<std::uint32_t>(std::floor(probability * kKeepAll));
}

double dropoutScale(Type type, double scale) {
  const double largest = formatOf(type).largest();
  return roundParameter(type, std::clamp(scale, -largest, largest));
}

// Enough that a lane fails every attempt less than once in 10^4.
std::uint32_t truncatedNormalRetries(double alpha) {
  const double rejected = std::erfc(alpha / std::numbers::sqrt2);
  const double retries = std::ceil(4 / std::abs(std::log10(rejected)));
  return static_cast<std::uint32_t>(std::clamp(retries, 1.0, 0x1p32 - 1));
}

}  // namespace tilesim::golden
