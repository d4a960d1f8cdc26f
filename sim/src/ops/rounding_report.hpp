#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace tilesim {

/// The ideal distribution that some numbers imitate.
struct Distribution {
  /// The probability of a value below x.
  std::function<double(double x)> below;
  /// The distance between neighbouring values, if they are known to come in steps.
  double step = 0;
};

inline Distribution evenDistribution(double low, double high) {
  return {[=](double x) { return std::clamp((x - low) / (high - low), 0.0, 1.0); }};
}

/// How far a cast's results are from its inputs. An error is result minus input, and an ulp is the
/// distance between the two values of the new format that enclose the input.
struct RoundingErrors {
  static constexpr std::size_t kBins = 32;

  /// The elements whose inputs are finite and did not overflow. Only they have errors; if there are
  /// none, the four figures below are 0.
  std::uint64_t measured = 0;
  double meanUlp = 0;
  double rmsUlp = 0;
  double maxUlp = 0;  // A magnitude.
  double rms = 0;     // In the values' own units.

  /// Finite inputs that were out of range, whether they saturated, wrapped or became infinity or
  /// NaN.
  std::uint64_t overflowed = 0;
  /// Inputs that were not zero, with results that are.
  std::uint64_t flushed = 0;

  /// Equal bins from -1 to 1 ulp, each with its lower end. The outer two take all that is beyond.
  std::array<std::uint64_t, kBins> histogram{};
};

struct FormatValue {
  double value = 0;
  /// Absent for a format of more than 16 bits, or a NaN that it has no code for.
  std::optional<std::uint32_t> code;
};

/// One input, what it could have become, and what it did.
struct RoundingOutcome {
  double input = 0;
  FormatValue below;
  FormatValue above;
  double probabilityAbove = 0;
  FormatValue result;
  std::uint64_t count = 0;  // Of the elements with this input and this result.
};

/// What an operation that rounds has to say about a run.
struct RoundingReport {
  RoundingErrors errors;
  /// In the order of their first elements. Empty where there would be many.
  std::vector<RoundingOutcome> outcomes;
  /// Of the errors in ulp, for inputs spread evenly between neighbours.
  std::optional<Distribution> ideal;
  std::vector<std::string> notes;
  /// For stochastic rounding: how many standard errors the mean error lies from the one that the
  /// exact probabilities give. It is 0 where there are too few roundings to tell.
  double standardErrorsOff = 0;
};

}  // namespace tilesim
