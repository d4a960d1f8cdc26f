// What a run's page says about rounding errors.

#include <algorithm>
#include <cmath>
#include <utility>

#include "report/page_views.hpp"

namespace tilesim {
namespace {

/// Two means are judged at once, and with fewer an unbiased run would often be called biased.
constexpr double kStandardErrors = 3;
/// The mean of fewer is too far from normal for standard errors to mean much.
constexpr std::uint64_t kFewestJudged = 30;

/// How far chance alone might move either mean. If a rare rounding never happened, the errors have
/// no spread to show it, so no less is allowed for than the 1 / n ulp that one would have added.
std::optional<double> marginOf(const RoundingErrors& errors) {
  const std::uint64_t count = errors.measured / errors.copies;
  if (count < kFewestJudged) return std::nullopt;
  return kStandardErrors *
         std::max(errors.standardErrorUlp.value_or(0), 1 / static_cast<double>(count));
}

std::string judge(const RoundingErrors& errors) {
  if (errors.measured == 0) return "No error could be measured";
  if (errors.maxUlp == 0) return "Every result is exact";
  const std::optional<double> margin = marginOf(errors);
  if (!margin) return "Too few elements to judge the bias";
  Names ways;
  if (std::abs(errors.magnitudeBiasUlp) > *margin)
    ways.emplace_back(errors.magnitudeBiasUlp < 0 ? "towards zero" : "away from zero");
  if (std::abs(errors.meanUlp) > *margin)
    ways.emplace_back(errors.meanUlp < 0 ? "downwards" : "upwards");
  return ways.empty() ? "No bias found" : "Biased " + listOf(ways, "and");
}

/// To the second digit of the margin.
std::string withMargin(double value, std::optional<double> margin) {
  if (!margin) return fmt::format("{:+.3g}", value);
  const int decimals = std::max(1 - static_cast<int>(std::floor(std::log10(*margin))), 0);
  return fmt::format("{:+.{}f} \u00b1 {:.{}f}", value, decimals, *margin, decimals);
}

std::vector<std::string> detailsOf(const RoundingReport& report) {
  const RoundingErrors& errors = report.errors;
  std::vector<std::string> details;
  if (errors.maxUlp > 0) {
    details.push_back(fmt::format(
        "Over {}{}, the mean error is {} ulp, and the magnitude bias is {} ulp. The RMS error is "
        "{:.3g} ulp, and the largest is {:.3g} ulp.",
        report.sampleSize ? "a sample of " : "", counted(errors.measured, "element"),
        withMargin(errors.meanUlp, marginOf(errors)),
        withMargin(errors.magnitudeBiasUlp, marginOf(errors)), errors.rmsUlp, errors.maxUlp));
  }
  if (errors.measured == 0 && errors.overflowed == 0)
    details.emplace_back("There is no finite input.");
  if (errors.overflowed > 0)
    details.push_back(counted(errors.overflowed, "element") + " overflowed.");
  if (errors.flushed > 0) details.push_back(counted(errors.flushed, "element") + " became zero.");
  return details;
}

std::string judge(const SumErrors& sums) {
  if (sums.rows == 0) return "No error could be measured";
  if (sums.rmsError == 0) return "Every sum is exact";
  if (!sums.margin) return "Too few rows to judge the bias";
  if (std::abs(sums.meanError) <= *sums.margin) return "No bias found";
  return sums.meanError < 0 ? "Biased downwards" : "Biased upwards";
}

std::string meanErrorOf(const SumErrors& sums) {
  return withMargin(sums.meanError, sums.margin > 0 ? sums.margin : std::nullopt);
}

std::string detailOf(const SumErrors& sums) {
  if (sums.rows == 0) return "No row has a finite sum.";
  return fmt::format(
      "Over {} of {}, the mean sum is {:.7g}, and the exact one is {:.7g}. The mean error is {}{}.",
      counted(sums.rows, "row"), counted(sums.terms, "term"), sums.meanSum, sums.meanExact,
      meanErrorOf(sums), sums.margin > 0 ? ", with 95% confidence" : "");
}

/// How sums in order, and their errors, grew.
std::vector<LineChart> chartsOf(std::span<const SumErrors> growth, const std::string& scope) {
  if (growth.back().terms == 0 || growth.front().rows == 0) return {};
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
  return {
      {"Growth of the error" + scope,
       "terms added",
       "rounded sum minus exact sum",
       terms,
       {{"mean", series(&SumErrors::meanError), margins}, {"RMS", series(&SumErrors::rmsError)}},
       growth.front().margin
           ? "The band is the mean's 95% confidence interval, from the spread of the rows."
           : "A confidence interval needs more rows."},
      {"Growth of the sum" + scope,
       "terms added",
       "mean sum",
       terms,
       {{"rounded", series(&SumErrors::meanSum)}, {"exact", series(&SumErrors::meanExact)}},
       fmt::format("The means are of the rows that are finite: {} at the end.",
                   grouped(growth.back().rows))}};
}

/// The power of two, from 1 up, that holds all but a few outliers.
double rangeOf(std::span<const RoundingErrors::Element> sample) {
  constexpr std::size_t kElementsAnOutlier = 500;
  double range = 1;
  const auto isBeyond = [&](const auto& element) { return std::abs(element.error) > range; };
  while (std::cmp_greater(std::ranges::count_if(sample, isBeyond),
                          sample.size() / kElementsAnOutlier)) {
    range *= 2;
  }
  return range;
}

/// Inputs often have few bits, so that errors are simple fractions. Those lie in the middle of the
/// bins, which are symmetrical about zero. Exact results would dwarf the rest, and are left out.
Histogram histogramOf(const RoundingReport& report, bool ofMagnitudes) {
  constexpr double kBinsASide = 16;
  const std::vector<RoundingErrors::Element>& sample = report.errors.sample;
  const double range = rangeOf(sample);
  const double width = range / kBinsASide;
  Histogram histogram{.title = ofMagnitudes ? "Errors of magnitude" : "Errors",
                      .axis = ofMagnitudes ? "\u2190 towards zero, away from zero \u2192 (ulp)"
                                           : "result minus exact value (ulp)",
                      .begin = -range - width / 2,
                      .binWidth = width};
  histogram.counts.resize(static_cast<std::size_t>(2 * kBinsASide + 1));
  if (report.ideal) histogram.ideal.resize(histogram.counts.size());
  std::uint64_t exact = 0;
  std::uint64_t beyond = 0;
  for (const auto& [input, error] : sample) {
    const double sign = ofMagnitudes ? std::copysign(1, input) : 1;
    const auto binOf = [&](double ulps) {
      return static_cast<std::size_t>(std::rint(sign * ulps / width) + kBinsASide);
    };
    ++(error == 0 ? exact : std::abs(error) > range ? beyond : histogram.counts[binOf(error)]);
    const double toNearest = std::rint(input) - input;
    if (!report.ideal || toNearest == 0) continue;
    const double chanceOfOther = report.ideal == IdealRounding::Nearest ? 0 : std::abs(toNearest);
    histogram.ideal[binOf(toNearest)] += 1 - chanceOfOther;
    histogram.ideal[binOf(toNearest - std::copysign(1, toNearest))] += chanceOfOther;
  }
  histogram.idealName = report.ideal == IdealRounding::Nearest ? "ideal: rounded to nearest"
                                                               : "ideal: exactly stochastic";
  const bool isSample = report.sampleSize || sample.size() < report.errors.measured;
  histogram.caption =
      fmt::format("{}{}.", isSample ? "A sample of " : "", counted(sample.size(), "result"));
  if (exact > 0) {
    histogram.caption += fmt::format(" Exact, and so not drawn: {} ({}).", grouped(exact),
                                     percent(exact, sample.size()));
  }
  if (beyond > 0) histogram.caption += fmt::format(" Beyond the axis: {}.", grouped(beyond));
  if (report.ideal) histogram.caption += " The ideal is worked out from the same inputs.";
  return histogram;
}

void addHistograms(ReportContents& contents, const RoundingReport& report,
                   const std::string& scope) {
  const auto& sample = report.errors.sample;
  if (report.errors.maxUlp == 0 || sample.size() < 2) return;
  if (!report.outcomes.empty() && sample.size() < kFewestJudged) return;  // Their table says more.
  const auto isNegative = [](const RoundingErrors::Element& element) { return element.input < 0; };
  // Without negative inputs, the two are the same.
  for (const bool ofMagnitudes : {false, true}) {
    if (ofMagnitudes && std::ranges::none_of(sample, isNegative)) break;
    contents.histograms.emplace_back(histogramOf(report, ofMagnitudes)).title += scope;
  }
}

ReportTable errorsByReplica(const Summary& summary) {
  const bool isSums = !summary.rounding->growth.empty();
  ReportTable table{"Errors on each replica",
                    {"replica", "verdict", "mean error (ulp)", "magnitude bias (ulp)", "RMS (ulp)",
                     "largest (ulp)", "overflowed"}};
  if (isSums) table.columns = {"replica", "verdict", "mean error", "RMS error"};
  for (unsigned replica = 0; replica < summary.job.settings.replicas; ++replica) {
    const RoundingReport report = roundingOnReplica(summary.job, summary, replica).value();
    const RoundingErrors& errors = report.errors;
    std::vector<std::string>& row = table.rows.emplace_back(1, std::to_string(replica));
    if (errors.measured == 0) {
      row.push_back(judge(errors));
    } else if (isSums) {
      const SumErrors& sums = report.growth.back();
      row.insert(row.end(), {judge(sums), meanErrorOf(sums), fmt::format("{:.4g}", sums.rmsError)});
    } else {
      row.insert(row.end(), {judge(errors), withMargin(errors.meanUlp, marginOf(errors)),
                             withMargin(errors.magnitudeBiasUlp, marginOf(errors)),
                             fmt::format("{:.3g}", errors.rmsUlp),
                             fmt::format("{:.3g}", errors.maxUlp), grouped(errors.overflowed)});
    }
  }
  return table;
}

}  // namespace

void addErrorViews(ReportContents& contents, const Summary& summary) {
  const RoundingReport& report = summary.rounding.value();
  const RoundingErrors& errors = report.errors;
  const std::string& name = summary.job.outputs[report.output].name;
  const std::string scope = (name == kOutputName ? "" : " in " + name) + overAllReplicas(summary);
  if (!report.growth.empty()) {
    const SumErrors& sums = report.growth.back();
    contents.verdicts.push_back(
        {ReportVerdict::Kind::Result, judge(sums) + scope, {detailOf(sums)}});
    contents.charts = chartsOf(report.growth, scope);
  } else {
    contents.verdicts.push_back(
        {ReportVerdict::Kind::Result, judge(errors) + scope, detailsOf(report)});
    if (const std::optional<double> margin = marginOf(errors); margin && errors.maxUlp > 0) {
      contents.intervals.push_back(
          {"Bias" + scope,
           "ulp",
           {{"mean error", errors.meanUlp, *margin},
            {"magnitude bias", errors.magnitudeBiasUlp, *margin}},
           "Each bar reaches three standard errors, so one that misses zero shows a bias. The "
           "magnitude bias is the mean of the error times the input's sign: it is negative if "
           "results shrink. An ulp is the gap between the two values that enclose the input."});
    }
  }
  addHistograms(contents, report, scope);
  if (summary.job.settings.replicas > 1) contents.results.push_back(errorsByReplica(summary));
  addTable(contents.results, "Outcomes" + scope, outcomesOf(report));
}

}  // namespace tilesim
