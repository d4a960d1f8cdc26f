#include "ops/matmul/product_errors.hpp"

#include <algorithm>
#include <cmath>

#include "tilesim/isa/half.hpp"

namespace tilesim {
namespace {

/// So that measuring takes a small part of the time that simulating does.
constexpr double kMostMacs = 1 << 26;
constexpr double kMostMeasured = 1 << 20;
/// They share each row of y that is read.
constexpr std::size_t kRowsTogether = 16;
/// A half partial is rounded after so many products.
constexpr std::size_t kTermsInHalfRound = 16;

/// Evenly spaced. Rows count on through the batches and the replicas.
std::vector<std::size_t> sampleRows(const MatmulShape& shape, std::size_t rows) {
  const double most = std::min(kMostMeasured, kMostMacs / static_cast<double>(shape.depth)) /
                      static_cast<double>(shape.columns);
  std::vector<std::size_t> sample(std::clamp<std::size_t>(static_cast<std::size_t>(most), 1, rows));
  for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = i * rows / sample.size();
  return sample;
}

/// The rows are all of one matrix. Returns the largest magnitude that a sum had on the way.
double addExactRows(const MatmulShape& shape, const Numbers& x, const Numbers& y,
                    std::span<const std::size_t> rows, std::span<double> sums) {
  const std::size_t batch = rows.front() / shape.rows;
  const auto matrixOf = [&](MatmulSide side) {
    return batch / shape.batches * shape.matrices(side) +
           shape.matrixOf(side, batch % shape.batches);
  };
  const std::size_t firstOfX = matrixOf(MatmulSide::X) * shape.rows;
  const std::size_t firstOfY = matrixOf(MatmulSide::Y) * shape.depth;
  std::vector<double> line(shape.columns);
  double largest = 0;
  for (std::size_t k = 0; k < shape.depth; ++k) {
    y.read((firstOfY + k) * shape.columns, line);
    auto sum = sums.begin();
    for (const std::size_t row : rows) {
      const double factor = x[(firstOfX + row % shape.rows) * shape.depth + k];
      for (const double other : line) *sum++ += factor * other;
    }
    if ((k + 1) % kTermsInHalfRound != 0) continue;
    for (const double each : std::span(sums.begin(), sum))
      largest = std::max(largest, std::abs(each));
  }
  return largest;
}

/// No ulp is less than that of a typical result, since cancellation makes some far smaller than
/// their errors.
Grid gridForProduct(Type type, std::span<const double> exact) {
  const FloatFormat format = parseFloatFormat(type == Type::Half ? "float16" : "e=8,m=23");
  const double limit = format.largest() + format.quantumAt(format.largest()) / 2;
  double squares = 0;
  double count = 0;
  for (const double value : exact) {
    if (!(std::abs(value) < limit)) continue;
    squares += value * value;
    ++count;
  }
  return {format.quantumAt(std::sqrt(squares / std::max(count, 1.0))),
          unboundedGridOf(format).relativeUlp, -limit, limit};
}

}  // namespace

RoundingReport reportProduct(const MatmulShape& shape, const Numbers& x, const Numbers& y,
                             const HostArray& result, Type partials) {
  const std::size_t width = shape.columns;
  const std::vector<std::size_t> rows = sampleRows(shape, result.size() / width);
  std::vector<double> exact(rows.size() * width);
  double largest = 0;
  for (std::size_t begin = 0, end = 0; begin < rows.size(); begin = end) {
    while (end < std::min(rows.size(), begin + kRowsTogether) &&
           rows[end] / shape.rows == rows[begin] / shape.rows) {
      ++end;
    }
    largest =
        std::max(largest, addExactRows(shape, x, y, std::span(rows).subspan(begin, end - begin),
                                       std::span(exact).subspan(begin * width)));
  }

  const Numbers numbers(result);
  std::vector<double> actual(exact.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    numbers.read(rows[i] * width, std::span(actual).subspan(i * width, width));
  }
  const Grid grid = gridForProduct(result.type(), exact);
  ErrorMeter meter(exact.size());
  for (std::size_t first = 0; first < exact.size(); first += ErrorMeter::kLongestPiece) {
    const std::size_t count = std::min(ErrorMeter::kLongestPiece, exact.size() - first);
    meter.add(std::span(exact).subspan(first, count), std::span(actual).subspan(first, count),
              grid);
  }
  RoundingReport report{std::move(meter).errors()};
  if (exact.size() < result.size()) report.sampleSize = exact.size();
  if (partials == Type::Half && largest > kHalfMax && report.errors.overflowed == 0) {
    report.notes.emplace_back(
        "some sums pass 65504 on the way to their result, so their float16 partials may have "
        "overflowed; use float32 partials");
  }
  return report;
}

}  // namespace tilesim
