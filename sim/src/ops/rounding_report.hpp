#pragma once

#include <algorithm>
#include <array>
#include <cmath>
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
  /// One of those values.
  double origin = 0;
};

inline Distribution evenDistribution(double low, double high) {
  return {[=](double x) { return std::clamp((x - low) / (high - low), 0.0, 1.0); }};
}

/// How far a cast's results are from its inputs. An error is result minus input, and an ulp is the
/// distance between the two values of the new format that enclose the input.
struct RoundingErrors {
  static constexpr std::size_t kBins = 32;
  static constexpr std::size_t kLargestSample = std::size_t{1} << 18;

  /// Both are in ulps.
  struct Element {
    double input;
    double error;
  };

  /// The elements whose inputs are finite and did not overflow. Only they have errors; if there are
  /// none, the figures below are 0.
  std::uint64_t measured = 0;
  double meanUlp = 0;
  /// The mean of the error times the input's sign: positive if magnitudes grow.
  double magnitudeBiasUlp = 0;
  /// Of both means, or the larger if they differ. One element is too few to tell.
  std::optional<double> standardErrorUlp;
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
  /// The measured elements or, of many, some from all over the array.
  std::vector<Element> sample;
  /// The elements were the same ones so many times over, and so tell no more than once.
  unsigned copies = 1;

  void discountCopies(unsigned count) {
    copies = count;
    const auto all = static_cast<double>(measured);
    if (measured <= copies) standardErrorUlp.reset();
    if (standardErrorUlp) *standardErrorUlp *= std::sqrt((all - 1) / (all / copies - 1));
  }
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

/// How far the rows' sums are from the exact ones, after some terms.
struct SumErrors {
  std::size_t terms = 0;
  /// Those whose sum and exact sum are finite. The figures are theirs.
  std::uint64_t rows = 0;
  double meanExact = 0;
  double meanSum = 0;
  double meanError = 0;
  double rmsError = 0;
  /// Half the width of the mean error's 95% confidence interval. One row is too few to tell.
  std::optional<double> margin;
};

/// The best that a kind of rounding can do: the least error, or no bias.
enum class IdealRounding : std::uint8_t { Nearest, Stochastic };

/// What an operation that rounds has to say about a run.
struct RoundingReport {
  RoundingErrors errors;
  /// In the order of their first elements. Empty where there would be many.
  std::vector<RoundingOutcome> outcomes;
  /// What to hold the errors against, if each comes from one rounding.
  std::optional<IdealRounding> ideal;
  std::vector<std::string> notes;
  /// For stochastic rounding: how many standard errors the mean error lies from the one that the
  /// exact probabilities give. It is 0 where there are too few roundings to tell.
  double standardErrorsOff = 0;
  /// For sums in order: at each checkpoint, and last at the end of the rows.
  std::vector<SumErrors> growth;
  /// How many elements the errors are of, if not of all.
  std::optional<std::uint64_t> sampleSize;
  /// The index of the job's output that it is about.
  std::size_t output = 0;
};

}  // namespace tilesim
