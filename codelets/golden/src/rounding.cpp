#include "rounding.hpp"

namespace tilesim::golden {
namespace {

double limit(const Format& format, double rounded, bool nanOnOverflow) {
  if (!std::isfinite(rounded)) return kNan;
  if (std::abs(rounded) <= format.largest()) return rounded;
  return nanOnOverflow ? kNan : std::copysign(format.largest(), rounded);
}

/// 24 bits a lane: 16 from the draw's first output, and above them 8 from its second.
std::uint64_t noiseOf(const Draw& draw, unsigned lane) {
  const std::uint64_t low = (draw.first >> (16 * lane)) & 0xFFFF;
  const std::uint64_t high = (draw.second >> (8 * lane)) & 0xFF;
  return high << 16 | low;
}

double toWhole(double magnitude, Cut cut) {
  if (cut == Cut::NearestEven) return magnitude - std::remainder(magnitude, 1);
  return std::floor(cut == Cut::HalfUp ? magnitude + 0.5 : magnitude);
}

double roundWithNoise(double single, std::uint64_t noise, const Parameters& parameters) {
  if (single == 0 || !std::isfinite(single)) return single;
  const int exponent = exponentOf(single);
  if (exponent < -25) return std::copysign(0.0, single);
  const int dropped = std::max(13, -1 - exponent);
  const int lastPlace = exponent - 23 + dropped;
  const int bits = std::min(dropped, static_cast<int>(parameters.roundingBits));
  // Both are in units of the lowest random bit.
  const double value = toWhole(std::abs(single) * powerOfTwo(bits - lastPlace), parameters.cut);
  const auto added = static_cast<double>(noise % (1U << dropped) >> (dropped - bits));
  return std::copysign(std::floor((value + added) * powerOfTwo(-bits)) * powerOfTwo(lastPlace),
                       single);
}

}  // namespace

double flushSubnormal(double value) {
  return std::abs(value) < std::numeric_limits<float>::min() ? std::copysign(0.0, value) : value;
}

double narrow(const Format& format, double value, bool nanOnOverflow) {
  return limit(format, roundTo(format, value), nanOnOverflow);
}

double narrowStochastically(double value, const Draw& draw, unsigned lane,
                            const Parameters& parameters) {
  return limit(kHalf, roundWithNoise(toFloat(value), noiseOf(draw, lane), parameters),
               parameters.nanOnOverflow);
}

}  // namespace tilesim::golden
