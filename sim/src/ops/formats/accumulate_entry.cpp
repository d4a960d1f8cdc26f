#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "ops/families.hpp"
#include "ops/formats/golden_formats.hpp"
#include "ops/formats/noise.hpp"
#include "ops/formats/options.hpp"
#include "ops/formats/spelling.hpp"
#include "ops/rounding_errors.hpp"
#include "support/text.hpp"
#include "tilesim/golden/accumulate.hpp"
#include "tilesim/sim/accumulate.hpp"

namespace tilesim {
namespace {

struct Series {
  std::string_view name;
  double (*term)(double k);
};

constexpr auto kSeries = std::to_array<Series>({
    {"harmonic", [](double k) { return 1 / k; }},
    {"alternating", [](double k) { return (std::fmod(k, 2) == 1 ? 1 : -1) / k; }},
    {"basel", [](double k) { return 1 / (k * k); }},
});

std::vector<double> seriesRow(const OptionValues& options, std::size_t length) {
  const Series series = options.read("series", [](const Setting& name) {
    return findNamed("series", name.text(), kSeries, &Series::name);
  });
  std::vector<double> row(length);
  for (std::size_t i = 0; i < length; ++i) row[i] = series.term(static_cast<double>(i + 1));
  return row;
}

/// Empty for the tile's own unit.
std::optional<RoundConfig> sumRoundingOf(const OptionValues& options) {
  const auto isUnit = [](std::string_view text) { return normalised(trim(text)) == "unit"; };
  if (!options.parse("round", +isUnit)) {
    return GfloatCast(
               {.format = formatOf(options), .calculation = Type::Float, .storage = Type::Float},
               roundingOf(options))
        .rounding();
  }
  if (roundingOf(options, RoundMode::RN).saturate) {
    throw Error(fmt::format("the unit saturates unless it has {}; leave out {}",
                            options.spelt("nan-on-overflow"), options.spelt("saturate")));
  }
  return std::nullopt;
}

/// By default they take a 32nd of the terms' memory, or else little in all.
std::size_t checkpointCount(const OptionValues& options, const TensorType& terms) {
  constexpr std::size_t kUsual = 64;
  constexpr std::size_t kMost = 1024;
  constexpr std::size_t kFewPartials = 8192;
  if (terms.shape.empty()) throw Error("accumulate: the terms must have an axis to sum along");
  const std::size_t length = terms.shape.back();
  const std::size_t elements = countElements(terms.shape);
  if (elements == 0) return 0;
  const std::size_t affordable = std::max(length * sizeOf(terms.type) / 32 / sizeOf(Type::Float),
                                          kFewPartials * length / elements);
  const std::size_t wanted =
      options.has("checkpoints")
          ? options.read("checkpoints", [](const Setting& count) { return count.whole(0, kMost); })
          : std::min(kUsual, affordable);
  return std::min(wanted, length - 1);
}

/// From one term on, as evenly on a logarithmic scale as whole numbers allow, and short of the end.
std::vector<std::size_t> spreadCheckpoints(std::size_t count, std::size_t length) {
  std::vector<std::size_t> checkpoints;
  for (std::size_t next = 1, left = count; left > 0; --left) {
    checkpoints.push_back(next);
    const auto terms = static_cast<double>(next);
    const double ratio =
        std::pow(static_cast<double>(length) / terms, 1 / static_cast<double>(left));
    next = std::max(next + 1, static_cast<std::size_t>(std::lround(terms * ratio)));
  }
  return checkpoints;
}

std::vector<std::size_t> checkpointsFor(const OptionValues& options, const TensorType& terms) {
  const std::size_t count = checkpointCount(options, terms);
  return spreadCheckpoints(count, terms.shape.back());
}

Tensor buildAccumulate(const BuildCall& call) {
  const Tensor& terms = call.inputs[0];
  AccumulateOptions options{
      .format = formatOf(call.options),
      .rounding = sumRoundingOf(call.options),
      .randomBits = randomBitsOf(call),
      .checkpoints = checkpointsFor(call.options, {terms.elementType(), terms.shape()})};
  if (call.inputs.size() > (options.randomBits ? 2 : 1)) options.factors = call.inputs[1];
  const Accumulation result = accumulate(call.graph, terms, options, call.program);
  return concat(result.sums.flatten(), result.partials.flatten());
}

golden::Array goldenAccumulate(const GoldenCall& call) {
  const Type type = call.type == golden::Type::Half ? Type::Half : Type::Float;
  golden::Accumulator accumulator{.format = toGolden(formatOf(call.options)),
                                  .randomBits = randomBitsOf(call),
                                  .checkpoints = checkpointsFor(call.options, {type, call.shape})};
  if (const auto rounding = sumRoundingOf(call.options)) accumulator.rounding = toGolden(*rounding);
  if (call.inputs.size() > (accumulator.randomBits != nullptr ? 2 : 1))
    accumulator.factors = &call.inputs[1];
  const std::size_t rows = countElements({call.shape.begin(), call.shape.end() - 1});
  const golden::Accumulation result =
      golden::accumulate(call.chip, firstElements(call.layout, rows), call.inputs[0], accumulator);
  return joined(result.sums, result.partials);
}

Shape partialsShape(const OptionValues& options, std::span<const TensorType> operands) {
  const std::size_t count = checkpointCount(options, operands[0]);
  Shape shape = operands[0].shape;
  shape.back() = count;
  return shape;
}

TensorType accumulateResult(const OptionValues& options, std::span<const TensorType> operands) {
  Shape shape = partialsShape(options, operands);
  shape.pop_back();
  return {Type::Float, shape};
}

bool accumulateDraws(const OptionValues& options, Type /*type*/, bool stochasticRounding) {
  const std::optional<RoundConfig> rounding = sumRoundingOf(options);
  return rounding ? isRandom(rounding->mode) : stochasticRounding;
}

std::optional<RoundingReport> accumulateReport(const ReportCall& call) {
  if (call.sideOutput == nullptr) return std::nullopt;
  const bool hasFactors = call.inputs.size() > 1 && call.inputs[1]->type() != Type::UInt32;
  return reportSums(
      formatOf(call.options),
      {call.input, hasFactors ? call.inputs[1] : nullptr, call.output, *call.sideOutput,
       spreadCheckpoints(call.sideOutput->shape().back(), call.input.shape().back())},
      call.copies);
}

Tensor addAccumulateOperand(Graph& graph, const OptionValues& /*options*/,
                            std::span<const TensorType> operands, std::size_t index) {
  const auto& [type, shape] = operands[index];
  const Shape& terms = operands[0].shape;
  const char* const name = index == 0 ? "x" : type == Type::UInt32 ? "bits" : "y";
  if (terms.size() > 1 && shape == Shape{terms.back()})
    return addSharedFactors(graph, type, terms, name);
  return addAccumulateInput(graph, type, shape, name);
}

}  // namespace

std::vector<Operation> accumulateOperations() {
  Operation sums = {
      .name = "accumulate",
      .summary = "adds up each row in order, and rounds to a format after each addition",
      .options = roundingOptions(
          "as for quantise: rn, ra, rz, ru, rd, ro, sr or sx; or unit, the chip's own rounding to "
          "float16, which follows stochastic-rounding and the target",
          {{"series", OptionKind::Word, "",
            "makes each row of x: harmonic (1/k), alternating (1, -1/2, 1/3, ...) or basel "
            "(1/k^2)"},
           {"checkpoints", OptionKind::Real, "",
            "how many sums of each row are kept on the way, in the output partials (default: up to "
            "64)"}}),
      .inputs = {"x"},
      .types = {Type::Float, Type::Half},
      .build = buildAccumulate,
      .golden = goldenAccumulate,
      .result = accumulateResult,
      .draws = accumulateDraws,
      .warning = [](const OptionValues& options, Type) { return warnOfUnusedBits(options); },
      .report = accumulateReport,
      .addInput = addAccumulateOperand};
  sums.sideOutput = {"partials", partialsShape};
  sums.madeInput = {"series", seriesRow};
  Operation dot = sums;
  dot.inputs.emplace_back("y");
  sums.forms = {dot, withRandomBits(sums), withRandomBits(dot)};
  return {sums};
}

}  // namespace tilesim
