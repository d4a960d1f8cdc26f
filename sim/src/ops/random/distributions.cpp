#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include <fmt/core.h>

#include "ops/argument_checks.hpp"
#include "ops/random/kernel.hpp"
#include "ops/real_types.hpp"
#include "tilesim/isa/default_float_mode.hpp"
#include "tilesim/model/ids.hpp"
#include "tilesim/sim/random.hpp"

namespace tilesim {
namespace {

/// A sample is u * scale + centre, where u can be anything from -1/2 to 1/2.
struct Scaling {
  double scale;
  double centre;

  bool fits(const Bounds& bounds) const {
    return scale >= 0 && ExactSum(centre, -scale / 2) >= bounds.min &&
           ExactSum(centre, scale / 2) <= bounds.max;
  }
};

double distanceAtMost(Type type, double from, double to, double factor = 1) {
  return floorIn(type, factor * ExactSum(to, -from).forFloor());
}

/// Graphcore's rule, which does not always fit.
Scaling vendorScaling(Type type, const Bounds& floats) {
  const double width = distanceAtMost(Type::Float, floats.min, floats.max);
  Scaling scaling{width, nearestIn(Type::Float, width / 2 + floats.min)};
  if (type == Type::Float) {
    const float twoBelow = std::nextafter(std::nextafter(static_cast<float>(width), 0.0F), 0.0F);
    if (!scaling.fits(floats)) scaling.scale = nearestIn(type, twoBelow);
    return scaling;
  }

  constexpr double kTiny = 0x1p-13;
  const double min = floats.min > 0 ? std::max(floats.min, kTiny) : floats.min;
  const double max = floats.max < 0 ? std::min(floats.max, -kTiny) : floats.max;
  if (min == kTiny || max == -kTiny) scaling.scale = (max - min) * 1023 / 1024;
  return {nearestIn(type, scaling.scale), nearestIn(type, scaling.centre)};
}

/// Both ends of the samples are within the bounds before rounding, and so in any rounding mode.
Scaling safeScaling(Type type, const Bounds& given) {
  const Bounds bounds = given.inwardTo(type);
  const Scaling vendors = vendorScaling(type, given.inwardTo(Type::Float));
  if (vendors.fits(bounds)) return vendors;
  const double centre = nearestIn(type, (bounds.min + bounds.max) / 2);
  return {std::min(distanceAtMost(type, bounds.min, centre, 2),
                   distanceAtMost(type, centre, bounds.max, 2)),
          centre};
}

RandomKernel realKernel(const ArgumentChecks& check, Type type, const Bounds& given) {
  check.require(ExactSum(given.max, -given.min) <= largestOf(type), "max - min",
                given.max - given.min,
                fmt::format("be at most {}, the largest {}", largestOf(type), nameOf(type)));
  return uniformKernel(type, given);
}

RandomKernel integerKernel(const ArgumentChecks& check, const Bounds& given) {
  check.require(given.min >= -0x1p31, "min", given.min, "be within int32");
  check.require(given.max <= largestOf(Type::Int32), "max", given.max, "be within int32");
  const auto [min, max] = given.inwardTo(Type::Int32);
  const double range = max - min + 1;
  if (range == 0x1p32) return {"UniformFull<int>"};
  const char* twoFromEachDraw = range <= 0x1p16 ? "UniformShort<int>" : "UniformNarrow<int>";
  return {range < 0x1p24 ? twoFromEachDraw : "UniformWide<int>", {{"min", min}, {"range", range}}};
}

}  // namespace

RandomKernel uniformKernel(Type type, const Bounds& bounds) {
  const auto [scale, centre] = safeScaling(type, bounds);
  return {codeletName("Uniform", type), {{"scale", scale}, {"centre", centre}}};
}

Tensor uniform(Graph& graph, const Tensor* seed, std::uint32_t seedModifier,
               const Tensor& reference, Type type, double min, double max,
               program::Sequence& program, const std::string& name) {
  const DefaultFloatMode hostMode;
  const ArgumentChecks check("uniform", graph, seed, reference);
  check.requireType("type", type, {Type::Float, Type::Half, Type::Int32});
  check.requireFinite("min", min);
  check.requireFinite("max", max);
  check.require(min <= max, "max", max, fmt::format("be at least min, which is {}", min));
  check.requireSomeValue(type, {min, max});
  const RandomKernel kernel =
      type == Type::Int32 ? integerKernel(check, {min, max}) : realKernel(check, type, {min, max});
  return generate(graph, {seed, seedModifier}, kernel, reference, type, program, name);
}

Tensor bernoulli(Graph& graph, const Tensor* seed, std::uint32_t seedModifier,
                 const Tensor& reference, Type type, double p, program::Sequence& program,
                 const std::string& name) {
  const DefaultFloatMode hostMode;
  const ArgumentChecks check("bernoulli", graph, seed, reference);
  check.requireType("type", type, {Type::Float, Type::Half, Type::Int32});
  check.requireProbability("p", p);
  const RandomKernel kernel{codeletName("Bernoulli", type),
                            {{"one", 1}, {"threshold", thresholdOf(p)}}};
  return generate(graph, {seed, seedModifier, Purpose::Masks}, kernel, reference, type, program,
                  name);
}

namespace {

void checkNormal(const ArgumentChecks& check, Type type, double mean, double stddev) {
  check.requireType("type", type, {Type::Float, Type::Half});
  // Both reach the tile as floats.
  check.require(std::isfinite(nearestIn(Type::Float, mean)), "mean", mean, "be a finite float32");
  check.require(std::isfinite(nearestIn(Type::Float, stddev)), "stddev", stddev,
                "be a finite float32");
  check.require(stddev >= 0, "stddev", stddev, "be at least 0");
}

/// The Gaussians are multiples of 1/32 below 6, so this accepts the same ones, and is exact in
/// half.
double boundOf(double alpha) { return std::floor(std::min(alpha, 6.0) * 32) / 32; }

/// So many that a true normal would fail them all less than once in 10^4.
std::uint32_t retriesOf(double alpha) {
  constexpr std::uint32_t kMost = std::numeric_limits<std::uint32_t>::max();
  const double digitsGained = -std::log10(std::erfc(alpha / std::numbers::sqrt2));
  if (digitsGained * kMost <= 4) return kMost;
  return std::max(1U, static_cast<std::uint32_t>(std::ceil(4 / digitsGained)));
}

/// Where each worker starts and stops: see truncated_normal.S.
std::vector<FieldSetting> extentsOf(Type type, std::size_t elements) {
  constexpr std::int64_t kGrainBytes = 8;
  const std::size_t leftover = elements % (kGrainBytes / sizeOf(type));
  const auto wholeBytes = static_cast<std::int64_t>((elements - leftover) * sizeOf(type));
  const std::int64_t end = leftover == 0 ? wholeBytes - kGrainBytes / 2 : wholeBytes;
  std::vector<std::int32_t> starts(kMaxWorkers);
  for (unsigned worker = 0; worker < kMaxWorkers; ++worker) {
    starts[worker] = static_cast<std::int32_t>(worker * kGrainBytes - end);
  }
  return {{"starts", starts}, {"end", static_cast<std::uint32_t>(end)}, {"leftover", leftover}};
}

}  // namespace

Tensor normal(Graph& graph, const Tensor* seed, std::uint32_t seedModifier, const Tensor& reference,
              Type type, double mean, double stddev, program::Sequence& program,
              const std::string& name) {
  const DefaultFloatMode hostMode;
  checkNormal(ArgumentChecks("normal", graph, seed, reference), type, mean, stddev);
  const RandomKernel kernel{codeletName("Normal", type), {{"scale", stddev}, {"centre", mean}}};
  return generate(graph, {seed, seedModifier}, kernel, reference, type, program, name);
}

Tensor truncatedNormal(Graph& graph, const Tensor* seed, std::uint32_t seedModifier,
                       const Tensor& reference, Type type, double mean, double stddev, double alpha,
                       program::Sequence& program, const std::string& name) {
  const DefaultFloatMode hostMode;
  const ArgumentChecks check("truncatedNormal", graph, seed, reference);
  checkNormal(check, type, mean, stddev);
  check.requireFinite("alpha", alpha);
  check.require(alpha > 0, "alpha", alpha, "be positive");
  const RandomKernel kernel{
      .codelet = codeletName("TruncatedNormal", type),
      .settings = {{"stddev", stddev},
                   {"mean", mean},
                   {"bound", boundOf(alpha)},
                   {"retries", retriesOf(alpha)}},
      .settingsFor = [type](std::size_t elements) { return extentsOf(type, elements); }};
  return generate(graph, {seed, seedModifier}, kernel, reference, type, program, name);
}

}  // namespace tilesim
