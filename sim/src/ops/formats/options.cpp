#include "ops/formats/options.hpp"

#include <array>

#include <fmt/core.h>

#include "ops/formats/spelling.hpp"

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

std::optional<Tensor> randomBitsOf(const BuildCall& call) {
  const Tensor& last = call.inputs.back();
  return last.elementType() == Type::UInt32 ? std::optional(last) : std::nullopt;
}

const golden::Array* randomBitsOf(const GoldenCall& call) {
  return call.inputs.back().type() == golden::Type::UInt32 ? &call.inputs.back() : nullptr;
}

}  // namespace tilesim
