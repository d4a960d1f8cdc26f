#include <array>

#include <fmt/core.h>

#include "ops/families.hpp"
#include "ops/formats/golden_formats.hpp"
#include "ops/formats/quantise_checks.hpp"
#include "ops/formats/spelling.hpp"
#include "ops/rounding_errors.hpp"
#include "support/parse.hpp"

namespace tilesim {
namespace {

constexpr Option kFormatOption = {
    "format", OptionKind::Word, "",
    "a name from 'tilesim info formats', or a list like e=4,m=3,bias=7 (required)"};

constexpr std::array kNoiseParameters = {"noise-offset", "noise-scale", "noise-min", "noise-max",
                                         "noise-p"};

/// A float has 23 fraction bits to put them in.
constexpr unsigned kMostRandomBits = 23;

FloatFormat formatOf(const OptionValues& options) {
  return options.parse("format", parseFloatFormat);
}

Type codeType(const FloatFormat& format) {
  if (format.width() > 16) {
    throw Error(fmt::format("codes have at most 16 bits, and this format has {}", format.width()));
  }
  return format.width() <= 8 ? Type::UInt8 : Type::UInt16;
}

Noise noiseOf(const OptionValues& options, NoiseDensity density) {
  using enum NoiseDensity;
  const auto real = [&](std::string_view name, double otherwise) {
    return options.has(name) ? options.real(name) : otherwise;
  };
  if (density == Bernoulli)
    return {.density = density, .truncationProbability = options.real("noise-p")};
  const bool isCentred =
      density != Uniform && density != LogitNormal && density != TruncatedLogitNormal;
  const double lowest = isCentred ? -0.5 : 0;
  return {density, real("noise-offset", 0), density == Uniform ? 0 : options.real("noise-scale"),
          real("noise-min", lowest), real("noise-max", lowest + 1)};
}

RoundConfig roundingOf(const OptionValues& options) {
  RoundConfig rounding{options.parse("round", parseRoundMode), options.isOn("saturate")};
  const auto density =
      options.has("noise") ? options.parse("noise", parseNoiseDensity) : std::nullopt;
  for (const std::string_view name : {"random-bits", "sr-scheme", "noise"}) {
    const bool isGiven = name == "noise" ? density.has_value() : options.has(name);
    if (isGiven && rounding.mode != RoundMode::SX) {
      throw Error(fmt::format("{} needs {}", options.spelt(name), options.spelt("round", "sx")));
    }
  }
  for (const char* name : kNoiseParameters) {
    if (options.has(name) && !density) {
      throw Error(fmt::format("{} needs {}", options.spelt(name), options.spelt("noise")));
    }
  }
  if (options.has("random-bits")) {
    rounding.randomBits = static_cast<unsigned>(
        options.read("random-bits", [](const Setting& bits) { return bits.whole(0, 64); }));
  }
  if (options.has("sr-scheme")) rounding.scheme = options.parse("sr-scheme", parseFewBitScheme);
  if (density) rounding.noise = noiseOf(options, *density);
  return rounding;
}

GfloatCast quantiserFor(const OptionValues& options, Type input) {
  const FloatFormat format = formatOf(options);
  Type storage = format.fitsHalf() ? input : Type::Float;
  if (options.isOn("packed"))
    storage = options.read("packed", [&](auto& /*on*/) { return codeType(format); });
  return {{.format = format, .calculation = Type::Float, .storage = storage}, roundingOf(options)};
}

Tensor buildQuantise(const BuildCall& call) {
  GfloatCast cast = quantiserFor(call.options, call.reference.elementType());
  cast.createCastOpParamsTensor(call.graph, call.program);
  return cast.castNativeToGfloat(call.graph, call.inputs[0], call.program);
}

golden::Array goldenQuantise(const GoldenCall& call) {
  const GfloatCast cast =
      quantiserFor(call.options, call.type == golden::Type::Half ? Type::Half : Type::Float);
  return castInGolden(call.chip, call.layout, call.inputs[0], cast);
}

TensorType quantiseResult(const OptionValues& options, std::span<const TensorType> operands) {
  return {quantiserFor(options, operands[0].type).storageType(), operands[0].shape};
}

bool quantiseDraws(const OptionValues& options, Type /*type*/, bool /*stochasticRounding*/) {
  const RoundMode mode = roundingOf(options).mode;
  return mode == RoundMode::SR || mode == RoundMode::SX;
}

/// Rounding to odd is of use only on the way to a format that is two or more bits shorter.
NpyOptions quantiseNarrowing(const OptionValues& options) {
  return {formatOf(options).fractionBits <= 21 ? Narrowing::ToOdd : Narrowing::Nearest};
}

std::optional<std::string> quantiseWarning(const OptionValues& options, Type input) {
  if (options.has("random-bits") && roundingOf(options).randomBits > kMostRandomBits) {
    return fmt::format("only {} of the random bits are used", kMostRandomBits);
  }
  if (input == Type::Half && quantiserFor(options, input).storageType() == Type::Float) {
    return "float16 does not hold all of the format's values, so the result is float32";
  }
  return std::nullopt;
}

std::optional<RoundingReport> quantiseReport(const ReportCall& call) {
  return reportQuantise(quantiserFor(call.options, call.input.type()), call.input, call.output);
}

Operation quantiseOperation() {
  using enum OptionKind;
  return {
      .name = "quantise",
      .alias = "quantize",
      .summary = "rounds each element to any float format",
      .options = {kFormatOption,
                  {"round", Word, "rn",
                   "rn or ra (nearest: ties to even, or away), rz, ru or rd (towards zero, up, "
                   "down), sr (stochastic), or sx (with the next three options)"},
                  {"random-bits", Real, "", "how many sx uses (default, and at most, 23)"},
                  {"sr-scheme", Word, "",
                   "what sx does with finer bits: truncate (default), half-step or nearest-even"},
                  {"noise", Word, "",
                   "a density for sx: uniform, bernoulli, or normal, laplace, logistic or "
                   "logit-normal, each also truncated-"},
                  {"noise-offset", Real, "", "the density's centre, in ulp (default 0)"},
                  {"noise-scale", Real, "", "its spread (required, but for uniform and bernoulli)"},
                  {"noise-min", Real, "", "its lower bound (default: the lowest allowed)"},
                  {"noise-max", Real, "", "its upper bound (default: the highest allowed)"},
                  {"noise-p", Real, "", "for bernoulli, the probability of truncating"},
                  {"saturate", Switch, "", "overflow gives the largest value"},
                  {"packed", Switch, "", "the result is codes, unsigned and right-aligned"}},
      .inputs = {"x"},
      .types = {Type::Float, Type::Half},
      .build = buildQuantise,
      .golden = goldenQuantise,
      .checks = quantiseChecks(),
      .result = quantiseResult,
      .draws = quantiseDraws,
      .narrowing = quantiseNarrowing,
      .warning = quantiseWarning,
      .report = quantiseReport};
}

Tensor buildUnpack(const BuildCall& call) {
  const FloatFormat format = formatOf(call.options);
  GfloatCast cast(
      {.format = format, .storage = codeType(format), .native = call.options.type("to")},
      {.saturate = true});
  cast.createCastOpParamsTensor(call.graph, call.program);
  return cast.castGfloatToNative(call.graph, call.inputs[0], call.program);
}

golden::Array goldenUnpack(const GoldenCall& call) {
  return golden::unpack(call.chip, toGolden(formatOf(call.options)), call.inputs[0],
                        toGolden(call.options.type("to")));
}

TensorType unpackResult(const OptionValues& options, std::span<const TensorType> operands) {
  return {options.type("to"), operands[0].shape};
}

unsigned codeBits(const OptionValues& options) {
  const FloatFormat format = formatOf(options);
  codeType(format);  // For its refusal.
  return format.width();
}

Operation unpackOperation() {
  return {.name = "unpack",
          .summary = "turns a float format's codes into numbers",
          .options = {kFormatOption, {"to", OptionKind::Type, "float32", "float32 or float16"}},
          .inputs = {"x"},
          .types = {Type::UInt8, Type::UInt16},
          .build = buildUnpack,
          .golden = goldenUnpack,
          .checks = unpackChecks(),
          .result = unpackResult,
          .codeBits = codeBits};
}

}  // namespace

std::vector<Operation> quantiseOperations() { return {quantiseOperation(), unpackOperation()}; }

}  // namespace tilesim
