#include "ops/formats/noise.hpp"

#include <array>
#include <bit>
#include <cmath>

#include <fmt/core.h>

#include "ops/random/kernel.hpp"
#include "tilesim/isa/default_float_mode.hpp"

namespace tilesim {
namespace {

using enum NoiseDensity;

/// The chip's Gaussians are multiples of 1/32. One in 100,000 is 4 or more.
constexpr double kGaussianSteps = 32;
constexpr double kFarthestWindow = 4;
/// Keeps every product on the tile finite and normal.
constexpr double kMaxParameter = 0x1p60;

std::uint64_t pairOf(double first, double second) {
  const auto bits = [](double x) { return std::bit_cast<std::uint32_t>(static_cast<float>(x)); };
  return std::uint64_t{bits(second)} << 32 | bits(first);
}

struct Recipe {
  NoiseSource source;
  bool isTruncated;
  double middle;  // What `min` and `max` are measured from.
};

// In the order of `NoiseDensity`.
constexpr auto kRecipes = std::to_array<Recipe>({
    {NoiseSource::Uniform, false, 0},
    {NoiseSource::Normal, false, 0.5},
    {NoiseSource::Normal, true, 0.5},
    {NoiseSource::Laplace, false, 0.5},
    {NoiseSource::Laplace, true, 0.5},
    {NoiseSource::Logistic, false, 0.5},
    {NoiseSource::Logistic, true, 0.5},
    {NoiseSource::LogitNormal, false, 0},
    {NoiseSource::LogitNormal, true, 0},
    {NoiseSource::Bernoulli, false, 0},
});

void validate(const Noise& noise, const Recipe& recipe) {
  const double lowest = 0 - recipe.middle;
  const double highest = 1 - recipe.middle;
  if (!(lowest <= noise.min && noise.min <= noise.max && noise.max <= highest)) {
    throw Error(fmt::format("this noise needs {} <= min <= max <= {}, not min {} and max {}",
                            lowest, highest, noise.min, noise.max));
  }
  if (noise.density == Uniform) return;
  if (!(noise.scale >= 1 / kMaxParameter && noise.scale <= kMaxParameter)) {
    throw Error(
        fmt::format("the noise's scale must be positive, from 2^-60 to 2^60, not {}", noise.scale));
  }
  if (!(std::abs(noise.offset) <= kMaxParameter)) {
    throw Error(fmt::format("the noise's offset must be within 2^60, not {}", noise.offset));
  }
}

/// The standard variates at which a truncated density is cut.
std::array<double, 2> cutsOf(const Noise& noise, const Recipe& recipe) {
  if (!recipe.isTruncated) return {-HUGE_VAL, HUGE_VAL};
  std::array cuts = {noise.min, noise.max};
  if (recipe.source == NoiseSource::LogitNormal) {
    cuts = {noise.min + 1e-10, noise.max - 1e-10};
    for (double& cut : cuts) cut = std::log(cut / (1 - cut));
  }
  for (double& cut : cuts) cut = (cut - noise.offset) / noise.scale;
  return cuts;
}

std::uint64_t gaussianWindow(std::array<double, 2> cuts) {
  const double low = std::ceil(cuts[0] * kGaussianSteps) / kGaussianSteps;
  const double high = std::floor(cuts[1] * kGaussianSteps) / kGaussianSteps;
  if (!(low <= high && low <= kFarthestWindow && high >= -kFarthestWindow)) {
    throw Error(
        "the noise's min and max leave no Gaussian to draw: in units of the scale, they must "
        "enclose a multiple of 1/32 that is within 4 of the offset");
  }
  return pairOf(low, high);
}

/// Laplace and logistic variates come from a uniform, through the inverse of this.
double distributionOf(NoiseSource source, double z) {
  if (source == NoiseSource::Logistic) return 1 / (1 + std::exp(-z));
  return std::copysign(std::expm1(-std::abs(z)) / 2, z);
}

RandomSettings shapedNoise(const Noise& noise, double steps) {
  const Recipe& recipe = kRecipes.at(static_cast<std::size_t>(noise.density));
  validate(noise, recipe);
  const double low = recipe.middle + noise.min;
  const double high = recipe.middle + noise.max;
  RandomSettings settings{recipe.source};
  auto& fields = settings.fields;
  fields = {{"spread", pairOf(noise.scale, noise.offset)},
            {"window", 0},
            {"scaling", pairOf(noise.scale * steps, (0.5 + noise.offset) * steps)},
            {"bounds", pairOf(low * steps, high * steps)},
            {"complement", pairOf(-1 / steps, 1)}};

  const std::array cuts = cutsOf(noise, recipe);
  if (recipe.source == NoiseSource::Uniform) {
    fields["scaling"] = pairOf((high - low) * steps, (low + high) / 2 * steps);
  } else if (recipe.source == NoiseSource::Laplace || recipe.source == NoiseSource::Logistic) {
    const auto image = [&](double z) { return distributionOf(recipe.source, z); };
    const double from = image(cuts[0]);
    const double to = image(cuts[1]);
    if (from == to) throw Error("the noise's min and max leave nothing to draw");
    fields["spread"] = pairOf(to - from, (from + to) / 2);
    fields["window"] = pairOf(image(-HUGE_VAL), image(HUGE_VAL));
  } else {
    settings.rejects = recipe.isTruncated;
    fields["window"] = gaussianWindow(cuts);
    if (recipe.source == NoiseSource::LogitNormal) fields["scaling"] = pairOf(steps, 0);
  }
  return settings;
}

RandomSettings fewBits(unsigned bits, double steps) {
  const std::uint64_t mask = (std::uint64_t{1} << bits) - 1;
  const double magic = 0x1p23 / steps;
  return {.fields = {{"bits", mask << 32 | mask},
                     {"magic", pairOf(magic, magic)},
                     {"limit", pairOf(magic + 1, magic + 1)},
                     {"halfStep", pairOf(0.5 / steps, 0.5 / steps)}}};
}

}  // namespace

RandomSettings randomSettings(const RoundConfig& rounding) {
  const DefaultFloatMode hostMode;
  const bool hasScheme = rounding.scheme != FewBitScheme::Truncate;
  if (rounding.mode != RoundMode::SX) {
    if (rounding.noise) throw Error("a noise density needs the rounding mode sx");
    if (hasScheme) throw Error("a few-bit scheme needs the rounding mode sx");
    return {};
  }
  const double steps = std::ldexp(1, static_cast<int>(rounding.randomBits));
  if (!rounding.noise) return fewBits(rounding.randomBits, steps);
  if (hasScheme) throw Error("a few-bit scheme cannot be combined with a noise density");
  if (rounding.noise->density != Bernoulli) return shapedNoise(*rounding.noise, steps);

  const double p = rounding.noise->truncationProbability;
  if (!(p >= 0 && p <= 1)) {
    throw Error(fmt::format("the noise's probability must be from 0 to 1, not {}", p));
  }
  return {NoiseSource::Bernoulli, false, {{"threshold", thresholdOf(1 - p)}}};
}

}  // namespace tilesim
