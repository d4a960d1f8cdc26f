#include "ops/formats/options.hpp"

#include <array>
#include <string>

#include <fmt/core.h>

#include "ops/formats/golden_formats.hpp"
#include "ops/formats/spelling.hpp"
#include "support/parse.hpp"
#include "tilesim/golden/elementwise.hpp"
#include "tilesim/sim/cast.hpp"

namespace tilesim {
namespace {

constexpr std::array kNoiseParameters = {"noise-offset", "noise-scale", "noise-min", "noise-max",
                                         "noise-p"};

/// A float has 23 fraction bits to put them in.
constexpr unsigned kMostRandomBits = 23;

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

}  // namespace

std::vector<Option> roundingOptions(std::string_view modeHelp,
                                    std::initializer_list<Option> others) {
  using enum OptionKind;
  std::vector<Option> options = {
      kFormatOption,
      {"round", Word, "rn", modeHelp},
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
      {"saturate", Switch, "", "overflow gives the largest value"}};
  options.insert(options.end(), others);
  return options;
}

FloatFormat formatOf(const OptionValues& options) {
  return options.parse("format", parseFloatFormat);
}

RoundConfig roundingOf(const OptionValues& options) {
  return roundingOf(options, options.parse("round", parseRoundMode));
}

RoundConfig roundingOf(const OptionValues& options, RoundMode mode) {
  RoundConfig rounding{mode, options.isOn("saturate")};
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

std::optional<std::string> warnOfUnusedBits(const OptionValues& options) {
  if (!options.has("random-bits") || options.real("random-bits") <= kMostRandomBits) {
    return std::nullopt;
  }
  return fmt::format("only {} of the random bits are used", kMostRandomBits);
}

Operation withRandomBits(Operation operation) {
  operation.inputs.emplace_back("bits");
  operation.lastInputType = Type::UInt32;
  operation.draws = Operation().draws;
  return operation;
}

Operation withRandomBitsForHalves(const Operation& operation, Type input) {
  const auto quantiser = [] {
    return GfloatCast(
        {.format = parseFloatFormat("float16"), .calculation = Type::Float, .storage = Type::Half},
        {.mode = RoundMode::SR, .saturate = true});
  };
  Operation form = withRandomBits(operation);
  form.types = {input};
  form.checks.clear();
  form.report = nullptr;
  form.result = [own = operation.result](const OptionValues& options, auto operands) {
    TensorType result = own(options, operands.first(operands.size() - 1));
    if (result.type != Type::Half) {
      throw Error("bits are for a float16 result; for another format, give them to quantise");
    }
    if (operands.back().shape == result.shape) return result;
    throw Error(fmt::format("the bits are {}, and the result is {}",
                            describeShape(operands.back().shape), describeShape(result.shape)));
  };
  form.build = [=, own = operation.build](const BuildCall& call) {
    std::vector<Tensor> wide;
    for (const Tensor& each : call.inputs.first(call.inputs.size() - 1)) {
      wide.push_back(input == Type::Float ? each
                                          : cast(call.graph, each, Type::Float, call.program));
    }
    const Tensor exact =
        input == Type::Float
            ? wide[0]
            : own({call.graph, call.program, call.options, wide, wide[0], nullptr, 0});
    GfloatCast toHalf = quantiser();
    toHalf.createCastOpParamsTensor(call.graph, call.program);
    return toHalf.castNativeToGfloat(call.graph, exact, call.inputs.back(), call.program);
  };
  form.golden = [=, own = operation.golden](const GoldenCall& call) {
    std::vector<golden::Array> wide;
    for (const golden::Array& each : call.inputs.first(call.inputs.size() - 1)) {
      wide.push_back(golden::cast(call.chip, call.layout, each, golden::Type::Float));
    }
    const golden::Array exact =
        input == Type::Float
            ? wide[0]
            : own({call.chip, call.options, wide, golden::Type::Float, call.shape, call.layout});
    return castInGolden(call.chip, call.layout, exact, quantiser(), &call.inputs.back());
  };
  return form;
}

std::optional<Tensor> randomBitsOf(const BuildCall& call) {
  const Tensor& last = call.inputs.back();
  return last.elementType() == Type::UInt32 ? std::optional(last) : std::nullopt;
}

const golden::Array* randomBitsOf(const GoldenCall& call) {
  return call.inputs.back().type() == golden::Type::UInt32 ? &call.inputs.back() : nullptr;
}

std::uint8_t metadataByte(const OptionValues& options, std::string_view option) {
  return static_cast<std::uint8_t>(options.read(
      option, [](const Setting& value) { return value.scalar().bitsAs(Type::UInt8); }));
}

Tensor addMetadata(const BuildCall& call, std::string_view option) {
  Tensor metadata = call.graph.addConstant(Type::UInt8, {}, metadataByte(call.options, option),
                                           std::string(option));
  call.graph.setTileMapping(metadata, 0);
  return metadata;
}

}  // namespace tilesim
