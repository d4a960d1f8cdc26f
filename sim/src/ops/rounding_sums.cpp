// The errors of sums in order, against the exact sums.

#include <algorithm>
#include <cmath>

#include <boost/math/distributions/students_t.hpp>
#include <fmt/core.h>

#include "ops/rounding_errors.hpp"

namespace tilesim {
namespace {

constexpr double kConfidence = 0.95;

/// Keeps what each addition loses, and so has about 106 bits (Knuth's two-sum).
class CompensatedSum {
 public:
  void add(double term) {
    const double sum = high_ + term;
    const double kept = sum - high_;
    low_ += (high_ - (sum - kept)) + (term - kept);
    high_ = sum;
  }
  double value() const { return high_ + low_; }

 private:
  double high_ = 0;
  double low_ = 0;
};

/// The exact sums of a row, from its start up to one length after another.
class ExactRows {
 public:
  explicit ExactRows(const SummedRows& rows)
      : length_(rows.terms.shape().back()), terms_(Numbers(rows.terms).asGiven()) {
    if (rows.factors == nullptr || rows.factors->size() == 0) return;
    factors_.emplace(Numbers(*rows.factors).asGiven());
    rowsAFactor_ = rows.terms.size() / rows.factors->size();
  }

  void start(std::size_t row) {
    row_ = row;
    done_ = 0;
    sum_ = {};
  }

  double upTo(std::size_t terms) {
    for (; done_ < terms; done_ += x_.size()) {
      x_.resize(std::min(terms - done_, ErrorMeter::kLongestPiece));
      terms_.read(row_ * length_ + done_, x_);
      if (factors_) {
        y_.resize(x_.size());
        factors_->read(row_ / rowsAFactor_ * length_ + done_, y_);
        for (std::size_t i = 0; i < x_.size(); ++i) x_[i] *= y_[i];  // Exact for floats.
      }
      for (const double term : x_) sum_.add(term);
    }
    return sum_.value();
  }

 private:
  std::size_t length_;
  Numbers terms_;
  std::optional<Numbers> factors_;
  std::size_t rowsAFactor_ = 1;
  std::size_t row_ = 0;
  std::size_t done_ = 0;
  CompensatedSum sum_;
  std::vector<double> x_;
  std::vector<double> y_;
};

/// By Welford's method, so that equal errors have no variance at all.
class SumMeter {
 public:
  void add(double exact, double sum) {
    const double error = sum - exact;
    if (!std::isfinite(error)) return;
    const auto rows = static_cast<double>(++errors_.rows);
    const double deviation = error - errors_.meanError;
    errors_.meanExact += (exact - errors_.meanExact) / rows;
    errors_.meanSum += (sum - errors_.meanSum) / rows;
    errors_.meanError += deviation / rows;
    squaredDeviations_ += deviation * (error - errors_.meanError);
  }

  SumErrors errors(std::size_t terms, unsigned copies) const {
    SumErrors errors = errors_;
    errors.terms = terms;
    if (errors.rows == 0) return errors;
    const double variance = squaredDeviations_ / static_cast<double>(errors.rows);
    errors.rmsError = std::sqrt(errors.meanError * errors.meanError + variance);
    const double freedom = static_cast<double>(errors.rows) / copies - 1;
    if (freedom < 1) return errors;
    errors.margin = quantile(boost::math::students_t(freedom), (1 + kConfidence) / 2) *
                    std::sqrt(variance / freedom);
    return errors;
  }

 private:
  SumErrors errors_;
  double squaredDeviations_ = 0;
};

}  // namespace

RoundingReport reportSums(const FloatFormat& format, const SummedRows& rows, unsigned copies) {
  const std::vector<std::size_t>& checkpoints = rows.checkpoints;
  const std::size_t length = rows.terms.shape().back();
  const Numbers sums(rows.sums);
  const Numbers partials(rows.partials);
  const Grid grid = unboundedGridOf(format);
  ExactRows exactRows(rows);
  std::vector<SumMeter> meters(checkpoints.size() + 1);
  ErrorMeter inUlps(sums.size());
  std::vector<double> exact;
  std::vector<double> rounded;
  for (std::size_t first = 0; first < sums.size(); first += exact.size()) {
    exact.resize(std::min(sums.size() - first, ErrorMeter::kLongestPiece));
    rounded.resize(exact.size());
    sums.read(first, rounded);
    for (std::size_t i = 0; i < exact.size(); ++i) {
      exactRows.start(first + i);
      for (std::size_t k = 0; k < checkpoints.size(); ++k) {
        meters[k].add(exactRows.upTo(checkpoints[k]),
                      partials[(first + i) * checkpoints.size() + k]);
      }
      exact[i] = exactRows.upTo(length);
      meters.back().add(exact[i], rounded[i]);
    }
    inUlps.add(exact, rounded, grid);
  }

  RoundingReport report{std::move(inUlps).errors()};
  for (std::size_t k = 0; k < meters.size(); ++k) {
    report.growth.push_back(
        meters[k].errors(k < checkpoints.size() ? checkpoints[k] : length, copies));
  }
  if (report.errors.overflowed > 0) {
    report.notes.push_back(
        fmt::format("{} of {} sums overflowed, and the errors leave them out; scale the terms "
                    "down, or saturate",
                    report.errors.overflowed, sums.size()));
  }
  if (const auto others = sums.size() - report.errors.measured - report.errors.overflowed) {
    report.notes.push_back(
        fmt::format("{} of {} rows have a term that is not finite, and the errors leave them out",
                    others, sums.size()));
  }
  return report;
}

}  // namespace tilesim
