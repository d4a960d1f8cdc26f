#include "tilesim/golden/quantise.hpp"

#include "format_rounding.hpp"
#include "noise.hpp"
#include "rounding.hpp"
#include "signed_bits.hpp"
#include "tilesim/golden/random_parameters.hpp"

namespace tilesim::golden {
namespace {

using enum RoundMode;

/// A magnitude is (k + t) quanta. A double holds all of these exactly.
struct Position {
  double quantum = 1;
  double k = 0;
  double t = 0;
  bool lowerCodeIsOdd = false;
};

Position locate(const GenericFormat& format, double x) {
  const double magnitude = std::abs(format.ieee ? x : flushSubnormal(x));
  if (magnitude == 0 || !std::isfinite(magnitude)) return {.k = magnitude};
  const int binade = std::max(exponentOf(magnitude), 1 - format.bias);
  Position position{.quantum = powerOfTwo(binade - format.fractionBits)};
  position.t = std::modf(magnitude / position.quantum, &position.k);
  // Each binade above the lowest adds 2^fractionBits codes.
  const double code = position.k + (binade + format.bias - 1) * powerOfTwo(format.fractionBits);
  position.lowerCodeIsOdd = static_cast<std::int64_t>(code) % 2 != 0;
  return position;
}

/// Shaped noise leaves alone a magnitude that is this near the value below it, in quanta.
constexpr double kNegligible = 0x1p-32;

int randomBitsOf(const GenericFormat& format, const Rounding& rounding) {
  if (rounding.mode == SX) return rounding.randomBits;
  return format.fractionBits <= 10 ? 23 - format.fractionBits : 23;
}

/// How many of the 2^bits values of the random bits round up. They are the highest ones.
double upCount(const Rounding& rounding, double t, int bits) {
  const double steps = t * powerOfTwo(bits);
  const double whole = std::floor(steps);
  // A sum within 2^-25 of 1 gets there when it is rounded to float.
  if (rounding.mode == SR) return whole + (steps - whole >= 1 - powerOfTwo(bits - 25) ? 1 : 0);
  if (rounding.scheme == FewBitScheme::HalfStep) return std::round(steps);
  return rounding.scheme == FewBitScheme::NearestEven ? std::rint(steps) : whole;
}

bool goesUp(RoundMode mode, const Position& at, bool isNegative) {
  switch (mode) {
    case RN: return at.t > 0.5 || (at.t == 0.5 && at.lowerCodeIsOdd);
    case RA: return at.t >= 0.5;
    case RU: return at.t > 0 && !isNegative;
    case RD: return at.t > 0 && isNegative;
    case RO: return at.t > 0 && !at.lowerCodeIsOdd;
    default: return false;
  }
}

double overflowResult(const GenericFormat& format, const Rounding& rounding, double x) {
  if (!format.ieee) {
    if (std::isinf(x) && format.hasInfinity()) return kInfinity;
    return rounding.saturate ? format.largest() : kNan;
  }
  const bool isTowardZero = rounding.mode == RZ || rounding.mode == (x < 0 ? RU : RD);
  if (rounding.saturate || format.reserved == Reserved::None || (isTowardZero && !std::isinf(x))) {
    return format.largest();
  }
  return format.hasInfinity() ? kInfinity : kNan;
}

std::uint32_t keepThreshold(const Noise& noise) {
  return maskThreshold(1 - noise.truncationProbability);
}

/// For each lane of a grain, the least t that goes up.
Lanes drawThresholds(Worker& worker, const Noise& noise, int bits) {
  const bool isBernoulli = noise.density == Density::Bernoulli;
  Lanes lanes = isBernoulli ? worker.mask(splat(powerOfTwo(bits)), keepThreshold(noise))
                            : drawNoise(worker, noise, bits);
  for (double& lane : lanes) lane = std::max(1 - std::ldexp(std::floor(lane), -bits), kNegligible);
  return lanes;
}

std::array<bool, 2> decide(Worker& worker, const GenericFormat& format, const Rounding& rounding,
                           const Lanes& x, std::optional<std::uint64_t> givenWords) {
  const int bits = randomBitsOf(format, rounding);
  const bool usesBits = !rounding.noise && (rounding.mode == SR || rounding.mode == SX);
  const std::uint64_t words =
      usesBits && !givenWords ? worker.randomBits() : givenWords.value_or(0);
  const Lanes thresholds = rounding.noise ? drawThresholds(worker, *rounding.noise, bits) : Lanes{};
  std::array<bool, 2> up{};
  for (const unsigned lane : {0U, 1U}) {
    const Position at = locate(format, x[lane]);
    if (usesBits) {
      const auto r = static_cast<double>((words >> (32 * lane)) % (1U << bits));
      up[lane] = r + upCount(rounding, at.t, bits) >= powerOfTwo(bits);
    } else if (rounding.noise) {
      up[lane] = at.t >= thresholds[lane];
    } else {
      up[lane] = goesUp(rounding.mode, at, x[lane] < 0);
    }
  }
  return up;
}

}  // namespace

double roundedResult(const GenericFormat& format, const Rounding& rounding, double x, bool up) {
  if (std::isnan(x)) return x;
  const Position at = locate(format, x);
  double magnitude = (at.k + (up && at.t > 0 ? 1 : 0)) * at.quantum;
  if (magnitude > format.largest()) magnitude = overflowResult(format, rounding, x);
  if (!format.subnormals && magnitude < powerOfTwo(1 - format.bias)) magnitude = 0;
  if (!format.ieee) magnitude = flushSubnormal(magnitude);
  return magnitude == 0 && !format.negativeZero ? 0 : std::copysign(magnitude, x);
}

double upProbability(const GenericFormat& format, const Rounding& rounding, double x) {
  const Position at = locate(format, x);
  if (rounding.mode != SR && rounding.mode != SX) return goesUp(rounding.mode, at, x < 0) ? 1 : 0;
  const int bits = randomBitsOf(format, rounding);
  if (!rounding.noise) return std::ldexp(upCount(rounding, at.t, bits), -bits);
  if (at.t < kNegligible) return 0;
  if (rounding.noise->density == Density::Bernoulli)
    return keepThreshold(*rounding.noise) / 65536.0;
  return chanceOfAtLeast(*rounding.noise,
                         1 - std::ldexp(std::floor(std::ldexp(at.t, bits)), -bits));
}

std::optional<std::uint64_t> wordsAt(const Array* randomBits, Grain grain) {
  if (randomBits == nullptr) return std::nullopt;
  return randomBits->bits(grain.back()) << 32 | randomBits->bits(grain.front());
}

Lanes roundPair(Worker& worker, const GenericFormat& format, const Rounding& rounding,
                const Lanes& x, std::optional<std::uint64_t> givenWords) {
  const std::array<bool, 2> up = decide(worker, format, rounding, x, givenWords);
  return {roundedResult(format, rounding, x[0], up[0]),
          roundedResult(format, rounding, x[1], up[1])};
}

void setRounded(Array& array, std::size_t index, const GenericFormat& format, double value) {
  setRawValue(array, index, value);
  // Such a format is the top of a float, and its NaN has no payload.
  if (std::isnan(value) && format.ieee && format.exponentBits == kFloat.exponentBits) {
    array.setBits(index, array.bits(index) & 0xFFC00000);
  }
}

Array quantise(Chip& chip, const Layout& layout, const Array& input, const GenericFormat& format,
               const Rounding& rounding, Type type, const Array* randomBits) {
  Array output(type, input.shape());
  run(chip, layout, {Type::Float}, [&](Worker& worker, const Share& share) {
    for (const Grain grain : share) {
      if (grain.empty()) continue;
      const Lanes x = {rawValue(input, grain.front()), rawValue(input, grain.back())};
      const Lanes y = roundPair(worker, format, rounding, x, wordsAt(randomBits, grain));
      for (std::size_t i = 0; i < grain.size(); ++i) setRounded(output, grain[i], format, y[i]);
    }
  });
  return output;
}

}  // namespace tilesim::golden
