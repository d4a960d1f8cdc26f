#include <algorithm>
#include <cmath>

#include "ops/rounding_errors.hpp"
#include "report/summary.hpp"

namespace tilesim {
namespace {

constexpr double kMostBins = 64;

void addIdeal(Histogram& histogram, const Distribution& ideal, std::uint64_t samples) {
  for (std::size_t bin = 0; bin < histogram.counts.size(); ++bin) {
    const double begin = histogram.begin + static_cast<double>(bin) * histogram.binWidth;
    const double share = ideal.below(begin + histogram.binWidth) - ideal.below(begin);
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

/// How sums in order, and their errors, grew.
std::vector<LineChart> chartsOf(std::span<const SumErrors> growth) {
  if (growth.empty() || growth.back().terms == 0) return {};
  const auto series = [&](auto figure) {
    std::vector<double> values;
    for (const SumErrors& point : growth) {
      values.push_back(point.rows == 0 ? NAN : static_cast<double>(std::invoke(figure, point)));
    }
    return values;
  };
  std::vector<double> terms;
  for (const SumErrors& point : growth) terms.push_back(static_cast<double>(point.terms));
  const auto margins = series([](const SumErrors& point) { return point.margin.value_or(0); });
  const SumErrors& end = growth.back();
  return {
      {"The sum along the row",
       "terms",
       terms,
       {{"rounded", series(&SumErrors::meanSum)}, {"exact", series(&SumErrors::meanExact)}},
       fmt::format("Means over the rows that are finite: {} at the end.", grouped(end.rows))},
      {"The error along the row",
       "terms",
       terms,
       {{"mean", series(&SumErrors::meanError), margins}, {"RMS", series(&SumErrors::rmsError)}},
       end.margin ? "Rounded minus exact. The band is the mean's 95% confidence interval."
                  : "Rounded minus exact. A confidence interval needs more rows."}};
}

/// Of the finite elements, if there are any.
std::optional<Histogram> histogramOf(const std::string& name, const HostArray& array,
                                     const std::optional<Distribution>& ideal) {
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
  double step = std::max(ideal ? ideal->step : 0, isReal(array.type()) ? 0.0 : 1.0);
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
  if (ideal && low != high) addIdeal(histogram, *ideal, finite);
  return histogram;
}

ReportTable describeRun(const Summary& summary) {
  const RunSettings& settings = summary.job.settings;
  ReportTable table{"The run"};
  for (const auto& [name, value] : summary.job.options) table.rows.push_back({name, value.text()});
  table.rows.push_back({"seed", std::to_string(settings.seed)});
  table.rows.push_back({"modifier", std::to_string(settings.modifier)});
  table.rows.push_back({"seeding", std::string(nameOf(settings.seeding))});
  table.rows.push_back(
      {"stochastic rounding", settings.floatMode.stochasticRounding ? "on" : "off"});
  const Table facts = factsOf(summary);
  table.rows.insert(table.rows.end(), facts.rows().begin(), facts.rows().end());
  if (summary.mismatch) table.rows.push_back({"mismatch", *summary.mismatch});
  for (const Finding& finding : summary.findings.value_or(std::vector<Finding>())) {
    table.rows.push_back({"finding", finding.message});
  }
  return table;
}

std::optional<Histogram> histogramFor(const Summary& summary) {
  if (summary.outputs.empty()) return std::nullopt;
  if (summary.rounding && summary.rounding->growth.empty()) return histogramOf(*summary.rounding);
  // A sum's error may be any number of ulps.
  if (summary.rounding) return histogramOf("the sums", summary.outputs.front(), std::nullopt);
  // Of a codelet's buffers, the one that was saved is the likeliest to be its result.
  const auto saved =
      std::ranges::find_if(summary.outputFiles, &std::optional<std::string>::has_value);
  const std::size_t index =
      std::min<std::size_t>(saved - summary.outputFiles.begin(), summary.outputs.size() - 1);
  return histogramOf(summary.job.outputs[index].name, summary.outputs[index],
                     summary.job.distribution);
}

}  // namespace

void writeReport(std::ostream& out, const Summary& summary, const Report& watcher) {
  ReportContents contents{summary.job.subject, summary.statistics, summary.source,
                          histogramFor(summary)};
  if (summary.rounding) contents.charts = chartsOf(summary.rounding->growth);
  if (summary.job.settings.replicas > 1) {
    contents.title += ", on replica 0 of " + std::to_string(summary.job.settings.replicas);
  }
  if (const auto labels = labelsOf(summary).rows(); !labels.empty()) {
    contents.tables.push_back(
        {"Generator states", labels.front(), {labels.begin() + 1, labels.end()}});
  }
  if (const auto places = placesOf(summary).rows(); !places.empty()) {
    contents.tables.push_back({"Buffers", places.front(), {places.begin() + 1, places.end()}});
  }
  if (const auto& profile = summary.statistics.profile) {
    contents.tables.push_back({"The units' work", {}, unitTable(profile->units).rows()});
  }
  contents.tables.push_back(describeRun(summary));
  watcher.write(out, contents);
}

}  // namespace tilesim
