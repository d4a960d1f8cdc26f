#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <random>
#include <span>
#include <vector>

#include "ops/rounding_report.hpp"
#include "support/host_array.hpp"
#include "tilesim/isa/unit_design.hpp"
#include "tilesim/sim/gfloat_cast.hpp"
#include "tilesim/sim/mx.hpp"

namespace tilesim {

/// An array's elements as numbers. 64-bit integers are not exact beyond 2^53.
class Numbers {
 public:
  /// By the array's type, which is not quarter.
  explicit Numbers(const HostArray& array);
  /// For codes of one or two bytes.
  Numbers(const HostArray& codes, const std::function<double(std::uint32_t)>& decode);

  /// As the user gave them, before any narrowing to float32.
  Numbers asGiven() const;

  std::size_t size() const { return array_.size(); }
  void read(std::size_t first, std::span<double> numbers) const;
  double operator[](std::size_t index) const;

 private:
  const HostArray& array_;
  std::span<const double> originals_;
  std::vector<double> values_;  // For each code.
};

/// Picks all the elements of a sequence or, of a long one, one from each of many equal stretches.
/// Its place there is random, so that a pattern in the elements cannot hide from it.
class Sampler {
 public:
  Sampler(std::size_t total, std::size_t most)
      : stretch_(std::max<std::size_t>(ceilDiv(total, most), 1)), next_(random_() % stretch_) {}

  /// Calls `visit` with the offset of each one that it picks among the next `count`.
  void pick(std::size_t count, const auto& visit) {
    for (; next_ < seen_ + count; next_ = ++picked_ * stretch_ + random_() % stretch_) {
      visit(next_ - seen_);
    }
    seen_ += count;
  }

 private:
  std::minstd_rand random_;
  std::size_t stretch_;
  std::size_t next_;
  std::size_t seen_ = 0;
  std::size_t picked_ = 0;
};

/// A flat array of at most that many elements. The array need not be loaded, and will not be.
HostArray sampleOf(const HostArray& array, std::size_t most);

/// The values that a cast rounds to.
struct Grid {
  /// The ulp of x is the larger of this
  double smallestUlp = 1;
  /// and this times the power of two at or below |x|.
  double relativeUlp = 0;
  /// Inputs from these outwards overflow. One between them did if its result is not finite.
  double overflowBelow = -std::numeric_limits<double>::infinity();
  double overflowAbove = std::numeric_limits<double>::infinity();
};

Grid unboundedGridOf(const FloatFormat& format);

/// Gathers errors a piece at a time.
class ErrorMeter {
 public:
  static constexpr std::size_t kLongestPiece = 1024;  // It stays in the host's first cache.

  struct Sums {
    double ulps = 0;
    double outwardUlps = 0;
    double squaredUlps = 0;
    double squares = 0;
    double maxUlp = 0;
    std::uint64_t overflowed = 0;
    std::uint64_t flushed = 0;
  };

  /// For that many elements in all.
  explicit ErrorMeter(std::size_t total);

  void add(std::span<const double> inputs, std::span<const double> results, const Grid& grid);
  RoundingErrors errors() &&;

 private:
  Sums sums_;
  decltype(RoundingErrors::histogram) histogram_{};
  Sampler sampler_;
  std::vector<RoundingErrors::Element> sample_;
};

RoundingErrors measureErrors(const Numbers& inputs, const Numbers& results, const Grid& grid);

/// What decides the chance that stochastic rounding moves a value away from zero.
struct StochasticRule {
  unsigned randomBits = 24;
  RoundingScheme scheme = RoundingScheme::Truncate;
  /// Magnitudes outside these follow other rules.
  double smallest = 0;
  double largest = 0;
};

/// As `RoundingReport::standardErrorsOff`.
double standardErrorsOff(const Numbers& inputs, const Numbers& results, const Grid& grid,
                         const StochasticRule& rule);

RoundingReport reportQuantise(const GfloatCast& cast, const HostArray& input,
                              const HostArray& output);

/// The output is values or codes. Elements that saturate count as overflowed, and have errors too.
RoundingReport reportMx(MxFormat format, const RoundConfig& rounding, const HostArray& input,
                        const HostArray& output);

/// What `accumulate` was given, and what it gave.
struct SummedRows {
  const HostArray& terms;
  const HostArray* factors;  // Each of its rows serves as many rows of terms in turn.
  const HostArray& sums;
  const HostArray& partials;
  std::vector<std::size_t> checkpoints;
};

/// The rows repeat `copies` times over, which adds nothing to what is known of their mean.
RoundingReport reportSums(const FloatFormat& format, const SummedRows& rows, unsigned copies);

/// An array on either side of a plain cast.
struct CastSide {
  const HostArray& array;
  /// If it holds quarter codes.
  std::optional<std::uint8_t> metadata;
};

Numbers numbersOf(const CastSide& side);

/// There is none for a cast to bool or between 64-bit integers, which does not round.
/// Under stochastic rounding, `stochastic` is the design of the unit.
std::optional<RoundingReport> reportCast(const CastSide& from, const CastSide& to,
                                         const std::optional<RoundingDesign>& stochastic);

}  // namespace tilesim
