#include "report/histograms.hpp"

#include <algorithm>
#include <cmath>

#include "ops/measure_errors.hpp"
#include "report/figures.hpp"

namespace tilesim {
namespace {

constexpr double kMostBins = 64;

void addIdeal(Histogram& histogram, const Law& law, std::uint64_t samples) {
  for (std::size_t bin = 0; bin < histogram.counts.size(); ++bin) {
    const double begin = histogram.begin + static_cast<double>(bin) * histogram.binWidth;
    const double share = law.below(begin + histogram.binWidth) - law.below(begin);
    histogram.ideal.push_back(share * static_cast<double>(samples));
  }
}

void forEachFinite(const HostArray& array, auto visit) {
  constexpr std::size_t kAtOnce = 4096;
  const Numbers numbers(array);
  std::vector<double> piece;
  for (std::size_t first = 0; first < numbers.size(); first += kAtOnce) {
    piece.resize(std::min(kAtOnce, numbers.size() - first));
    numbers.read(first, piece);
    for (const double value : piece) {
      if (std::isfinite(value)) visit(value);
    }
  }
}

}  // namespace

Histogram histogramOf(const RoundingReport& report) {
  const RoundingErrors& errors = report.errors;
  Histogram histogram{.title = "Rounding error",
                      .axis = "result minus input, in ulp",
                      .begin = -1,
                      .binWidth = 2.0 / RoundingErrors::kBins,
                      .counts = {errors.histogram.begin(), errors.histogram.end()},
                      .caption = fmt::format("The mean is {:.3g} ulp, over {} elements.",
                                             errors.meanUlp, grouped(errors.measured))};
  if (report.ideal) {
    addIdeal(histogram, *report.ideal, errors.measured);
    histogram.caption += " The ideal is for inputs spread evenly between neighbouring values.";
  }
  return histogram;
}

std::optional<Histogram> histogramOf(const std::string& name, const HostArray& array,
                                     const std::optional<Law>& law) {
  if (array.type() == Type::Quarter) return std::nullopt;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  std::uint64_t finite = 0;
  forEachFinite(array, [&](double value) {
    low = std::min(low, value);
    high = std::max(high, value);
    ++finite;
  });
  if (finite == 0) return std::nullopt;

  // Where the values come in steps, bins of whole steps avoid a false ripple.
  double step = std::max(law ? law->step : 0, isReal(array.type()) ? 0.0 : 1.0);
  if (low == high) step = std::max(1.0, std::abs(low) / kMostBins);
  const double span = high - low + step;
  const double width = step == 0 ? span / kMostBins : step * std::ceil(span / kMostBins / step);
  Histogram histogram{
      .title = "Values of " + name,
      .axis = std::string(nameOf(array.type())),
      .begin = low - step / 2,
      .binWidth = width,
      .caption = fmt::format("{} finite elements, of {}.", grouped(finite), grouped(array.size()))};
  const double bins = std::clamp(std::ceil(span / width), 1.0, kMostBins);
  histogram.counts.resize(static_cast<std::size_t>(bins));
  forEachFinite(array, [&](double value) {
    const double bin = std::min((value - histogram.begin) / width, bins - 1);
    ++histogram.counts[static_cast<std::size_t>(bin)];
  });
  if (law && low != high) addIdeal(histogram, *law, finite);
  return histogram;
}

}  // namespace tilesim
