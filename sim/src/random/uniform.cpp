#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "random/arguments.hpp"
#include "random/kernel.hpp"
#include "random/real_types.hpp"
#include "tilesim/sim/random.hpp"

namespace tilesim {
namespace {

/// A closed interval.
struct Bounds {
  double min;
  double max;

  Bounds inwardTo(Type type) const { return {ceilingIn(type, min), floorIn(type, max)}; }
};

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
  if (min != floats.min || max != floats.max) scaling.scale = (max - min) * 1023 / 1024;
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

void requireSomeValue(const Arguments& check, Type type, const Bounds& given) {
  const Bounds bounds = given.inwardTo(type);
  if (bounds.min <= bounds.max) return;
  check.refuse(
      fmt::format("no {} lies between min {} and max {}", nameOf(type), given.min, given.max));
}

RandomKernel realKernel(const Arguments& check, Type type, const Bounds& given) {
  check.require(ExactSum(given.max, -given.min) <= largestOf(type), "max - min",
                given.max - given.min,
                fmt::format("be at most {}, the largest {}", largestOf(type), nameOf(type)));
  const auto [scale, centre] = safeScaling(type, given);
  return {codeletName("Uniform", type), {{"scale", scale}, {"centre", centre}}};
}

}  // namespace

Tensor uniform(Graph& graph, const Tensor* seed, std::uint32_t seedModifier,
               const Tensor& reference, Type type, double min, double max,
               program::Sequence& program, const std::string& name) {
  const Arguments check("uniform");
  check.requireSeed(graph, seed);
  check.requireMapped(graph, "reference", reference);
  check.requireType("type", type, {Type::Float, Type::Half});
  check.requireFinite("min", min);
  check.requireFinite("max", max);
  check.require(min <= max, "max", max, fmt::format("be at least min, which is {}", min));
  requireSomeValue(check, type, {min, max});
  const RandomKernel kernel = realKernel(check, type, {min, max});
  const TileMapping order = graph.getTileMappingInMemoryOrder(reference);
  Tensor output = graph.clone(type, reference, name);
  program.add(generate(graph, {seed, seedModifier}, kernel, order, output, name));
  return output;
}

}  // namespace tilesim
