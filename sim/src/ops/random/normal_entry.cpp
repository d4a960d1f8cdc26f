#include <cmath>

#include "ops/families.hpp"
#include "tilesim/golden/random.hpp"
#include "tilesim/sim/random.hpp"

namespace tilesim {
namespace {

constexpr Option kMean = {"mean", OptionKind::Real, "0", "the mean", true};
constexpr Option kStddev = {"stddev", OptionKind::Real, "1",
                            "the standard deviation, before any truncation", true};
constexpr Option kAlpha = {"alpha", OptionKind::Real, "2",
                           "how many deviations from the mean a sample may be"};

Tensor buildNormal(const BuildCall& call) {
  return normal(call.graph, call.seed, call.modifier, call.reference, call.reference.elementType(),
                call.options.real("mean"), call.options.real("stddev"), call.program);
}

golden::Array goldenNormal(const GoldenCall& call) {
  return golden::normal(call.chip, call.seed, call.layout, call.type, call.options.real("mean"),
                        call.options.real("stddev"));
}

Tensor buildTruncated(const BuildCall& call) {
  return truncatedNormal(call.graph, call.seed, call.modifier, call.reference,
                         call.reference.elementType(), call.options.real("mean"),
                         call.options.real("stddev"), call.options.real("alpha"), call.program);
}

golden::Array goldenTruncated(const GoldenCall& call) {
  return golden::truncatedNormal(call.chip, call.seed, call.layout, call.type,
                                 call.options.real("mean"), call.options.real("stddev"),
                                 call.options.real("alpha"));
}

/// The chip's Gaussian comes in steps, of which truncation keeps whole ones.
Distribution normalDistribution(const OptionValues& options, Type /*type*/) {
  constexpr double kSteps = 32;
  const double mean = options.real("mean");
  const double stddev = options.real("stddev");
  const double limit =
      options.has("alpha") ? (std::floor(options.real("alpha") * kSteps) + 0.5) / kSteps : HUGE_VAL;
  const auto below = [=](double x) {
    const double deviations = std::clamp((x - mean) / stddev, -limit, limit);
    return (1 +
            std::erf(deviations / std::numbers::sqrt2) / std::erf(limit / std::numbers::sqrt2)) /
           2;
  };
  return {below, stddev / kSteps};
}

}  // namespace

std::vector<Operation> normalOperations() {
  // The last overflows half.
  const std::vector<Settings> scalings = {
      {}, {{"mean", "-0.3"}, {"stddev", "2.7"}}, {{"stddev", "30000"}}};
  std::vector<Settings> truncations = scalings;
  truncations.push_back({{"alpha", "0.5"}, {"mean", "0.1"}, {"stddev", "0.7"}});
  truncations.push_back({{"alpha", "3.1"}});
  return {
      {.name = "normal",
       .summary = "nearly normal random numbers, in steps of 1/32 of a deviation",
       .options = {kMean, kStddev},
       .types = {Type::Float, Type::Half},
       .takesSeed = true,
       .build = buildNormal,
       .golden = goldenNormal,
       .checks = {{"Normal<float>", Type::Float, scalings}, {"Normal<half>", Type::Half, scalings}},
       .distribution = normalDistribution},
      {.name = "truncated-normal",
       .summary = "normal random numbers, drawn again where they are too far from the mean",
       .options = {kMean, kStddev, kAlpha},
       .types = {Type::Float, Type::Half},
       .takesSeed = true,
       .build = buildTruncated,
       .golden = goldenTruncated,
       .checks = {{"TruncatedNormal<float>", Type::Float, truncations},
                  {"TruncatedNormal<half>", Type::Half, truncations}},
       .distribution = normalDistribution}};
}

}  // namespace tilesim
