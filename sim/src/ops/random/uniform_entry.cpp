#include <cmath>

#include <fmt/core.h>

#include "ops/families.hpp"
#include "ops/real_types.hpp"
#include "tilesim/golden/random.hpp"
#include "tilesim/sim/random.hpp"

namespace tilesim {
namespace {

Tensor buildUniform(const BuildCall& call) {
  return uniform(call.graph, call.seed, call.modifier, call.reference, call.reference.elementType(),
                 call.options.real("min"), call.options.real("max"), call.program);
}

golden::Array goldenUniform(const GoldenCall& call) {
  return golden::uniform(call.chip, call.seed, call.layout, call.type, call.options.real("min"),
                         call.options.real("max"));
}

Distribution uniformDistribution(const OptionValues& options, Type type) {
  const Bounds bounds = Bounds{options.real("min"), options.real("max")}.inwardTo(type);
  const double margin = type == Type::Int32 ? 0.5 : 0;
  return evenDistribution(bounds.min - margin, bounds.max + margin);
}

Settings between(const char* min, const char* max) { return {{"min", min}, {"max", max}}; }

std::vector<Option> boundsOptions(std::string_view min, std::string_view max) {
  return {{"min", OptionKind::Real, min, "the lower bound, which is included"},
          {"max", OptionKind::Real, max, "the upper bound, which is included"}};
}

Operation uniformOperation() {
  const std::vector reals = {between("0", "1"), between("-3", "1000"), between("0.1", "0.3"),
                             between("1e-9", "1"), between("2", "2")};
  return {
      .name = "uniform",
      .summary = "random numbers spread evenly over a closed interval",
      .options = boundsOptions("0", "1"),
      .types = {Type::Float, Type::Half, Type::Int32},
      .takesSeed = true,
      .build = buildUniform,
      .golden = goldenUniform,
      .checks = {{"Uniform<float>", Type::Float, reals},
                 {"Uniform<half>", Type::Half, reals},
                 {"UniformShort<int>", Type::Int32, {between("-20", "2"), between("1", "65536")}},
                 {"UniformNarrow<int>",
                  Type::Int32,
                  {between("0", "65536"), between("-9", "16777205")}},
                 {"UniformWide<int>",
                  Type::Int32,
                  {between("0", "16777216"), between("-2147483647", "2147483647")}},
                 {"UniformFull<int>", Type::Int32, {between("-2147483648", "2147483647")}},
                 {"SaveAndSetSeed", Type::Float}},
      .distribution = uniformDistribution};
}

double baseOf(const OptionValues& options) {
  return options.has("base") ? options.real("base") : std::numbers::e;
}

Tensor buildLogUniform(const BuildCall& call) {
  return logUniform(call.graph, call.seed, call.modifier, call.reference,
                    call.reference.elementType(), call.options.real("min"),
                    call.options.real("max"), call.program, baseOf(call.options));
}

golden::Array goldenLogUniform(const GoldenCall& call) {
  return golden::logUniform(call.chip, call.seed, call.layout, call.type, call.options.real("min"),
                            call.options.real("max"), baseOf(call.options));
}

/// The integer k stands for all of [k, k + 1), and its bin is centred on it.
Distribution logUniformDistribution(const OptionValues& options, Type type) {
  const double shift = type == Type::Int32 ? 0.5 : 0;
  const Distribution ofLogarithm =
      evenDistribution(std::log(options.real("min")), std::log(options.real("max") + 2 * shift));
  return {[=](double x) { return ofLogarithm.below(std::log(std::max(x + shift, 1.0))); }};
}

std::optional<std::string> warnOfNarrowing(const OptionValues& options, Type type) {
  const Bounds given{options.real("min"), options.real("max")};
  const auto [min, max] = given.inwardTo(type).inwardTo(Type::Float);
  if (max - min >= 0.99 * (given.max - given.min)) return std::nullopt;
  return fmt::format("rounding the bounds inward, to [{}, {}], loses over 1% of the range", min,
                     max);
}

Operation logUniformOperation() {
  std::vector<Option> options = boundsOptions("1", "1000");
  options.push_back(
      {"base", OptionKind::Real, "", "of the logarithm, which affects only rounding (default e)"});
  return {.name = "log-uniform",
          .summary = "random numbers whose logarithms are spread evenly",
          .options = options,
          .types = {Type::Float, Type::Half, Type::Int32},
          .takesSeed = true,
          .build = buildLogUniform,
          .golden = goldenLogUniform,
          .checks = {{"Uniform<float>", Type::Half, {{}, {{"base", "2"}}}},
                     {"UniformPart<float>", Type::Half}},
          .draws = drawsToRoundHalves,
          .warning = warnOfNarrowing,
          .distribution = logUniformDistribution};
}

}  // namespace

std::vector<Operation> uniformOperations() { return {uniformOperation(), logUniformOperation()}; }

}  // namespace tilesim
