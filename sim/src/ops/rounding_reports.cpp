#include <algorithm>
#include <cfloat>
#include <cmath>

#include <fmt/core.h>

#include "ops/formats/golden_formats.hpp"
#include "ops/formats/kernels.hpp"
#include "ops/real_types.hpp"
#include "ops/rounding_errors.hpp"
#include "tilesim/golden/mx.hpp"

namespace tilesim {
namespace {

constexpr std::size_t kMostOutcomes = 32;
/// Looking for the outcomes of more elements would take longer than to simulate them.
constexpr std::size_t kMostElementsListed = std::size_t{1} << 20;

/// The input of that sign that is nearest to zero, of those that are sure to overflow.
double firstOverflow(const FloatFormat& format, const golden::Rounding& rounding, double sign) {
  const double largest = format.largest();
  const double ulp = format.quantumAt(largest);
  const double tie = largest + ulp / 2;
  for (const double x : {std::nextafter(largest, tie), tie, std::nextafter(tie, HUGE_VAL)}) {
    if (golden::upProbability(toGolden(format), rounding, sign * x) == 1) return sign * x;
  }
  return sign * (largest + ulp);
}

Grid gridOf(const FloatFormat& format, const golden::Rounding& rounding) {
  Grid grid = unboundedGridOf(format);
  grid.overflowBelow = firstOverflow(format, rounding, -1);
  grid.overflowAbove = firstOverflow(format, rounding, 1);
  return grid;
}

Grid gridOfIntegers(Type type) {
  const bool isUnsigned = type == Type::UInt8 || type == Type::UInt16 || type == Type::UInt32;
  const double values = std::ldexp(1, static_cast<int>(8 * sizeOf(type)));
  const double lowest = isUnsigned ? 0 : -values / 2;
  return {.overflowBelow = lowest - 1, .overflowAbove = lowest + values};
}

IdealRounding idealFor(RoundMode mode) {
  return isRandom(mode) ? IdealRounding::Stochastic : IdealRounding::Nearest;
}

/// There is none for a noise density, whose probabilities are known only for the ideal
/// distribution.
std::optional<StochasticRule> stochasticRuleOf(const GfloatCast& cast) {
  const golden::Rounding rounding = toGolden(cast.rounding());
  const FloatFormat& format = cast.format();
  StochasticRule rule{.smallest = format.subnormals ? 0 : format.smallestNormal(),
                      .largest = format.largest()};
  if (!format.ieee) rule.smallest = std::max<double>(rule.smallest, FLT_MIN);
  if (rounding.mode == golden::RoundMode::SR) {
    rule.randomBits = format.fractionBits <= 10 ? 23 - format.fractionBits : 23;
    return rule;
  }
  if (rounding.mode != golden::RoundMode::SX || rounding.noise) return std::nullopt;
  rule.randomBits = rounding.randomBits;
  rule.scheme = static_cast<RoundingScheme>(rounding.scheme);  // They are listed in one order.
  return rule;
}

FloatFormat quarterFormat(std::uint8_t metadata) {
  FloatFormat format = parseFloatFormat((metadata & 0x80) != 0 ? "e4m3fnuz" : "e5m2fnuz");
  format.bias -= (metadata & 0x1F) - (metadata & 0x20);
  return format;
}

Numbers decoded(const HostArray& codes, const FloatFormat& format) {
  return {codes, [model = toGolden(format)](std::uint32_t code) { return model.decode(code); }};
}

FormatValue withCode(const FloatFormat& format, double value) {
  if (format.width() > 16 || (std::isnan(value) && !format.hasNan())) return {value};
  return {value, toGolden(format).encode(value)};
}

RoundingOutcome outcomeOf(const GfloatCast& cast, double x, double result) {
  const golden::GenericFormat format = toGolden(cast.format());
  const golden::Rounding rounding = toGolden(cast.rounding());
  const double inwards = golden::roundedResult(format, rounding, x, false);
  const double outwards = golden::roundedResult(format, rounding, x, true);
  const double probability = golden::upProbability(format, rounding, x);
  // The golden model rounds magnitudes, so for it a negative number goes up by going down.
  const bool isMirrored = x < 0 && inwards != x && std::isfinite(x);
  return {x, withCode(cast.format(), isMirrored ? outwards : inwards),
          withCode(cast.format(), isMirrored ? inwards : outwards),
          isMirrored ? 1 - probability : probability, withCode(cast.format(), result)};
}

std::vector<RoundingOutcome> listOutcomes(const GfloatCast& cast, const HostArray& input,
                                          const HostArray& output, const Numbers& inputs,
                                          const Numbers& results) {
  if (input.size() > kMostElementsListed) return {};
  std::vector<std::pair<std::uint64_t, std::uint64_t>> seen;
  std::vector<RoundingOutcome> outcomes;
  for (std::size_t i = 0; i < input.size(); ++i) {
    const std::pair bits(input.bits(i), output.bits(i));
    const auto row = static_cast<std::size_t>(std::ranges::find(seen, bits) - seen.begin());
    if (row == kMostOutcomes) return {};
    if (row == seen.size()) {
      seen.push_back(bits);
      outcomes.push_back(outcomeOf(cast, inputs[i], results[i]));
      if (cast.isPacked()) outcomes.back().result.code = static_cast<std::uint32_t>(bits.second);
    }
    ++outcomes[row].count;
  }
  return outcomes;
}

/// Rounding to odd keeps what the deterministic modes need of a float64, if the format is two bits
/// shorter than float32. It does not keep the probabilities of the stochastic ones.
std::optional<std::string> noteOnNarrowing(const GfloatCast& cast, const HostArray& input,
                                           const Grid& grid) {
  constexpr double kHarmlessUlps = 1e-3;
  const RoundMode mode = cast.rounding().mode;
  const unsigned bits = cast.format().fractionBits;
  const bool isExact = !isRandom(mode) && (bits <= 21 || (bits == 23 && mode == RoundMode::RN));
  if (input.originals.empty() || isExact) return std::nullopt;
  const Numbers narrowed(input);
  const RoundingErrors shift = measureErrors(narrowed.asGiven(), narrowed, grid);
  if (shift.rmsUlp <= kHarmlessUlps) return std::nullopt;
  return fmt::format(
      "narrowing the input to float32 moved it by {:.3g} ulp RMS, and {:+.3g} on average, which "
      "biases the result; give float32 values, or a format with fewer fraction bits",
      shift.rmsUlp, shift.meanUlp);
}

}  // namespace

RoundingReport reportQuantise(const GfloatCast& cast, const HostArray& input,
                              const HostArray& output) {
  const Numbers inputs(input);
  const Numbers results = cast.isPacked() ? decoded(output, cast.format()) : Numbers(output);
  const Grid grid = gridOf(cast.format(), toGolden(cast.rounding()));
  RoundingReport report{measureErrors(inputs.asGiven(), results, grid),
                        listOutcomes(cast, input, output, inputs, results),
                        idealFor(cast.rounding().mode)};
  if (const auto note = noteOnNarrowing(cast, input, grid)) report.notes.push_back(*note);
  if (const std::optional<StochasticRule> rule = stochasticRuleOf(cast)) {
    report.standardErrorsOff = standardErrorsOff(inputs, results, grid, *rule);
  }
  return report;
}

RoundingReport reportMx(MxFormat format, const RoundConfig& rounding, const HostArray& input,
                        const HostArray& output) {
  constexpr int kScaleBias = 127;
  constexpr int kIntegerFractionBits = 6;
  const bool isIntegers = format == MxFormat::Int8;
  const GfloatCast cast = elementCastOf(format, rounding);
  Grid element = gridOf(cast.format(), toGolden(cast.rounding()));
  if (isIntegers) {  // They end at 127.
    element.overflowAbove =
        firstOverflow(parseFloatFormat("e=0,m=7,bias=-6"), toGolden(cast.rounding()), 1);
  }
  const bool isPacked = output.type() == Type::UInt8;
  const Numbers results =
      !isPacked ? Numbers(output)
      : isIntegers
          ? Numbers(output, [](std::uint32_t code) { return static_cast<std::int8_t>(code); })
          : decoded(output, cast.format());
  const Numbers inputs = Numbers(input).asGiven();

  ErrorMeter meter(input.size());
  std::uint64_t saturated = 0;
  const std::size_t length = input.shape().empty() ? 1 : input.shape().back();
  std::vector<double> x;
  std::vector<double> y;
  for (std::size_t first = 0; first < input.size(); first += x.size()) {
    x.resize(std::min(kMxBlockSize, length - first % length));
    y.resize(x.size());
    inputs.read(first, x);
    results.read(first, y);
    double largest = 0;
    for (const double each : x)
      largest = std::isnan(each) ? each : std::max(largest, std::abs(each));
    const int code = golden::mxScaleCode(static_cast<golden::MxFormat>(format), largest);
    const double scale =
        std::isnan(largest)
            ? largest
            : std::ldexp(1, code - kScaleBias - (isIntegers ? kIntegerFractionBits : 0));
    for (std::size_t i = 0; i < x.size(); ++i) {
      if (isPacked) y[i] *= scale;
      const bool isBeyond =
          x[i] <= element.overflowBelow * scale || x[i] >= element.overflowAbove * scale;
      saturated += isBeyond && std::isfinite(x[i]) && std::isfinite(y[i]) ? 1 : 0;
    }
    meter.add(x, y, {element.smallestUlp * scale, element.relativeUlp});
  }
  RoundingReport report{std::move(meter).errors(), {}, idealFor(rounding.mode)};
  report.errors.overflowed += saturated;
  return report;
}

Numbers numbersOf(const CastSide& side) {
  return side.metadata ? decoded(side.array, quarterFormat(*side.metadata)) : Numbers(side.array);
}

std::optional<RoundingReport> reportCast(const CastSide& from, const CastSide& to,
                                         const std::optional<RoundingDesign>& stochastic) {
  const Type type = to.array.type();
  const bool isStochastic = stochastic && type == Type::Half;
  if (type == Type::Bool || sizeOf(type) == 8) return std::nullopt;
  Grid grid = gridOfIntegers(type);
  if (to.metadata) {
    grid = gridOf(quarterFormat(*to.metadata), {});
  } else if (type == Type::Half) {
    grid = gridOf(parseFloatFormat("float16"),
                  {isStochastic ? golden::RoundMode::SR : golden::RoundMode::RN});
  } else if (type == Type::Float) {
    grid = gridOf(parseFloatFormat("e=8,m=23"), {});
  }
  const Numbers inputs = numbersOf(from);
  const Numbers results = numbersOf(to);
  RoundingReport report{measureErrors(inputs.asGiven(), results, grid)};
  if (isStochastic) {
    const StochasticRule rule{stochastic->bits, stochastic->scheme, 0x1p-25, largestOf(type)};
    report.standardErrorsOff = standardErrorsOff(inputs, results, grid, rule);
  }
  report.ideal = isStochastic ? IdealRounding::Stochastic : IdealRounding::Nearest;
  return report;
}

}  // namespace tilesim
