#include <cmath>

#include <fmt/core.h>

#include "ops/families.hpp"
#include "ops/real_types.hpp"
#include "support/shape.hpp"
#include "tilesim/golden/random.hpp"
#include "tilesim/sim/mapping.hpp"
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

Tensor buildBernoulli(const BuildCall& call) {
  return bernoulli(call.graph, call.seed, call.modifier, call.reference,
                   call.reference.elementType(), call.options.real("p"), call.program);
}

golden::Array goldenBernoulli(const GoldenCall& call) {
  return golden::bernoulli(call.chip, call.seed, call.layout, call.type, call.options.real("p"));
}

Distribution bernoulliDistribution(const OptionValues& options, Type /*type*/) {
  return {[p = options.real("p")](double x) { return x <= 0 ? 0 : x <= 1 ? 1 - p : 1; }, 1};
}

Operation bernoulliOperation() {
  const std::vector<Settings> chances = {{}, {{"p", "0.1"}}, {{"p", "0"}}, {{"p", "1"}}};
  return {.name = "bernoulli",
          .summary = "ones and zeros at random",
          .options = {{"p", OptionKind::Real, "0.5", "the probability of a one"}},
          .types = {Type::Float, Type::Half, Type::Int32},
          .takesSeed = true,
          .build = buildBernoulli,
          .golden = goldenBernoulli,
          .checks = {{"Bernoulli<float>", Type::Float, chances},
                     {"Bernoulli<half>", Type::Half, chances},
                     {"Bernoulli<int>", Type::Int32, chances}},
          .distribution = bernoulliDistribution};
}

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
  return {below, stddev / kSteps, mean};
}

/// The last overflows half.
std::vector<Settings> normalScalings() {
  return {{}, {{"mean", "-0.3"}, {"stddev", "2.7"}}, {{"stddev", "30000"}}};
}

Operation normalOperation() {
  const std::vector<Settings> scalings = normalScalings();
  return {
      .name = "normal",
      .summary = "nearly normal random numbers, in steps of 1/32 of a deviation",
      .options = {kMean, kStddev},
      .types = {Type::Float, Type::Half},
      .takesSeed = true,
      .build = buildNormal,
      .golden = goldenNormal,
      .checks = {{"Normal<float>", Type::Float, scalings}, {"Normal<half>", Type::Half, scalings}},
      .distribution = normalDistribution};
}

Operation truncatedNormalOperation() {
  std::vector<Settings> truncations = normalScalings();
  truncations.push_back({{"alpha", "0.5"}, {"mean", "0.1"}, {"stddev", "0.7"}});
  truncations.push_back({{"alpha", "3.1"}});
  return {.name = "truncated-normal",
          .summary = "normal random numbers, drawn again where they are too far from the mean",
          .options = {kMean, kStddev, kAlpha},
          .types = {Type::Float, Type::Half},
          .takesSeed = true,
          .build = buildTruncated,
          .golden = goldenTruncated,
          .checks = {{"TruncatedNormal<float>", Type::Float, truncations},
                     {"TruncatedNormal<half>", Type::Half, truncations}},
          .distribution = normalDistribution};
}

double scaleOf(const OptionValues& options) {
  if (options.has("scale")) return options.real("scale");
  const double keep = options.real("keep");
  return keep == 0 ? 1 : 1 / keep;
}

Tensor buildDropout(const BuildCall& call) {
  return dropout(call.graph, call.seed, call.modifier, call.inputs[0], call.reference,
                 call.options.real("keep"), scaleOf(call.options), call.program);
}

golden::Array goldenDropout(const GoldenCall& call) {
  return golden::dropout(call.chip, call.seed, call.layout, call.inputs[0],
                         call.options.real("keep"), scaleOf(call.options));
}

Shape maskShapeOf(const OptionValues& options, const Shape& inputShape) {
  return options.has("mask-shape") ? options.shape("mask-shape") : inputShape;
}

Tensor buildShapedDropout(const BuildCall& call) {
  const Tensor& input = call.inputs[0];
  const Shape shape = maskShapeOf(call.options, input.shape());
  const Tensor mask = call.graph.addReference(input.elementType(), shape, "mask reference");
  mapTensorLinearly(call.graph, mask);
  return shapedDropout(call.graph, call.seed, call.modifier, input, mask, call.options.real("keep"),
                       scaleOf(call.options), call.program);
}

golden::Array goldenShapedDropout(const GoldenCall& call) {
  const Shape shape = maskShapeOf(call.options, call.shape);
  const golden::Layout layout =
      golden::linearLayout(call.chip.parameters().tiles, call.type, countElements(shape));
  return golden::shapedDropout(call.chip, call.seed, layout, shape, call.layout, call.inputs[0],
                               call.options.real("keep"), scaleOf(call.options));
}

Operation dropoutOperation() {
  const std::vector<Settings> some = {
      {},
      {{"keep", "0.9"}},
      {{"keep", "0.7"}, {"scale", "-0.001"}},
      {{"keep", "0.99999"}},
      {{"keep", "0"}},
  };
  const std::vector<Settings> all = {{{"keep", "1"}}, {{"keep", "1"}, {"scale", "1.3"}}};
  return {.name = "dropout",
          .summary = "zeroes elements at random, and scales the rest",
          .options = {{"keep", OptionKind::Real, "0.5", "the probability of keeping an element"},
                      {"scale", OptionKind::Real, "",
                       "multiplies those kept (default 1/keep, or 1 when keep is 0)", true}},
          .inputs = {"x"},
          .types = {Type::Float, Type::Half},
          .takesSeed = true,
          .build = buildDropout,
          .golden = goldenDropout,
          .checks = {{"Dropout<float>", Type::Float, some},
                     {"Dropout<half>", Type::Half, some},
                     {"DropoutKeepAll<float>", Type::Float, all},
                     {"DropoutKeepAll<half>", Type::Half, all}}};
}

Operation shapedDropoutOperation() {
  Operation operation = dropoutOperation();
  operation.name = "shaped-dropout";
  operation.summary = "dropout with a mask that is broadcast to the input";
  operation.options.push_back(
      {"mask-shape", OptionKind::Extents, "", "such as 8,1 (default: the input's)"});
  operation.build = buildShapedDropout;
  operation.golden = goldenShapedDropout;
  operation.checks = {
      {"Bernoulli<half>", Type::Half, {{}, {{"mask-shape", "1"}, {"keep", "0.7"}}}}};
  return operation;
}

}  // namespace

std::vector<Operation> randomOperations() {
  return {uniformOperation(),      logUniformOperation(),      bernoulliOperation(),
          normalOperation(),       truncatedNormalOperation(), dropoutOperation(),
          shapedDropoutOperation()};
}

}  // namespace tilesim
