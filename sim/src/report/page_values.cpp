// The histograms of a run's outputs.

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "ops/real_types.hpp"
#include "ops/rounding_errors.hpp"
#include "report/page_views.hpp"

namespace tilesim {
namespace {

constexpr std::size_t kMostValuesDrawn = RoundingErrors::kLargestSample;
constexpr std::size_t kMostOutputsDrawn = 6;
constexpr double kMostBins = 64;
/// Up to so many different values have a bar each.
constexpr std::size_t kMostBars = 12;

/// A distribution whose values are rounded to a type.
class RoundedDistribution {
 public:
  RoundedDistribution(const Distribution& ideal, Type type, bool isStochastic)
      : ideal_(ideal), type_(type), isStochastic_(isStochastic && type == Type::Half) {}

  double step() const { return ideal_.step; }
  /// The chance of a result in [begin, end).
  double between(double begin, double end) const { return below(end) - below(begin); }

 private:
  double below(double x) const {
    constexpr int kThresholds = 64;
    constexpr double kTieBreak = 1e-6;
    if (!isReal(type_)) return unroundedBelow(x);
    const double upper = -floorIn(type_, -x);
    const double lower = floorIn(type_, std::nextafter(upper, -HUGE_VAL));
    if (std::isinf(upper - lower)) return x > 0 ? 1 : 0;  // What overflows is clamped.
    const auto belowShare = [&](double share) {
      return unroundedBelow(std::lerp(lower, upper, share));
    };
    if (!isStochastic_) {
      const bool tiesGoDown = nearestIn(type_, std::midpoint(lower, upper)) == lower;
      return belowShare(0.5 + (tiesGoDown ? kTieBreak : -kTieBreak));
    }
    double sum = 0;
    for (int i = 0; i < kThresholds; ++i) sum += belowShare((i + 0.5) / kThresholds);
    return sum / kThresholds;
  }

  double unroundedBelow(double x) const {
    const auto& [below, step, origin] = ideal_;
    return below(step == 0 ? x : origin + (std::ceil((x - origin) / step) - 0.5) * step);
  }

  const Distribution& ideal_;
  Type type_;
  bool isStochastic_;
};

using Ideal = std::optional<RoundedDistribution>;

/// The finite elements of an array.
struct FiniteValues {
  struct Tally {
    std::size_t first = 0;  // The index of one such element.
    std::uint64_t count = 0;
  };

  explicit FiniteValues(const HostArray& array) : values(array.size()) {
    Numbers(array).read(0, values);
    for (std::size_t i = 0; i < values.size() && distinct.size() <= kMostBars; ++i) {
      if (std::isfinite(values[i])) ++distinct.try_emplace(values[i], Tally{i}).first->second.count;
    }
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
  }

  std::vector<double> values;
  /// It stops at more than `kMostBars`.
  std::map<double, Tally> distinct;
};

void addBars(Histogram& histogram, const HostArray& array, const FiniteValues& finite,
             const Ideal& ideal) {
  constexpr double kLeastCovered = 0.9;
  const Type type = array.type();
  double covered = 0;
  for (const auto& [value, tally] : finite.distinct) {
    histogram.labels.push_back(array.text(tally.first));
    histogram.counts.push_back(tally.count);
    if (!ideal) continue;
    const double begin = isReal(type) ? value : value - 0.5;
    const double end = isReal(type) ? std::nextafter(value, HUGE_VAL) : value + 0.5;
    const double chance = ideal->between(begin, end);
    histogram.ideal.push_back(chance * static_cast<double>(finite.values.size()));
    covered += chance;
  }
  // A few draws from many possible values say nothing about their chances.
  if (!(covered >= kLeastCovered)) histogram.ideal.clear();
}

void addBins(Histogram& histogram, Type type, std::span<const double> values, const Ideal& ideal) {
  const auto [low, high] = std::ranges::minmax(values);
  // Where the values come in steps, bins of whole steps avoid a false ripple.
  const double largest = std::max(-low, high);
  const double typeStep =
      isReal(type) ? largest - floorIn(type, std::nextafter(largest, 0.0)) : 1.0;
  const double step = std::max(ideal ? ideal->step() : 0, typeStep);
  const double span = high - low + step;
  const double width = step * std::ceil(span / kMostBins / step);
  const double bins = std::clamp(std::ceil(span / width), 1.0, kMostBins);
  // Not quite half a step, so that no value lies on an edge.
  histogram.begin = low - step * (isReal(type) ? 0.4999999 : 0.5);
  histogram.binWidth = width;
  histogram.counts.resize(static_cast<std::size_t>(bins));
  for (const double value : values) {
    const double bin = std::min((value - histogram.begin) / width, bins - 1);
    ++histogram.counts[static_cast<std::size_t>(static_cast<int>(bin))];
  }
  for (std::size_t bin = 0; ideal && bin < histogram.counts.size(); ++bin) {
    const double begin = histogram.begin + static_cast<double>(bin) * width;
    const double chance = ideal->between(begin, begin + width);
    histogram.ideal.push_back(chance * static_cast<double>(values.size()));
  }
}

Histogram histogramOf(const Summary& summary, std::size_t index) {
  const HostArray& array = summary.outputs[index];
  const Job& job = summary.job;
  const Job::Output& output = job.outputs[index];
  Histogram histogram{.title = "Values of " + output.name + overAllReplicas(summary),
                      .axis = fmt::format("value ({})", nameOf(array.type()))};
  if (array.type() == Type::Quarter || output.codesOf) {
    histogram.caption = "Nothing is drawn, since the elements are the codes of a narrow float.";
    return histogram;
  }
  const HostArray sample = sampleOf(array, kMostValuesDrawn);
  const FiniteValues finite(sample);
  const std::size_t others = sample.size() - finite.values.size();
  histogram.caption = counted(array.size(), "element") + '.';
  if (sample.size() < array.size()) {
    histogram.caption =
        fmt::format("A sample of {}, from {}", grouped(sample.size()), histogram.caption);
  }
  if (others > 0) histogram.caption += fmt::format(" Infinite or NaN: {}.", grouped(others));

  Ideal ideal;
  if (index == 0 && job.distribution)
    ideal.emplace(*job.distribution, array.type(), job.settings.floatMode.stochasticRounding);
  if (finite.distinct.empty()) {
    histogram.caption += " There is nothing to draw.";
  } else if (finite.distinct.size() == 1) {
    histogram.caption += fmt::format(" Every {}one is {}.", others > 0 ? "other " : "",
                                     sample.text(finite.distinct.begin()->second.first));
  } else if (finite.distinct.size() <= kMostBars) {
    addBars(histogram, sample, finite, ideal);
  } else {
    addBins(histogram, array.type(), finite.values, ideal);
  }
  return histogram;
}

bool hasChanged(const CodeletBuffer& buffer, const HostArray& now) {
  if (buffer.contents) return !std::ranges::equal(buffer.contents->bytes(), now.bytes());
  return std::ranges::any_of(now.bytes(), [](std::byte each) { return each != std::byte{0}; });
}

}  // namespace

void addValueViews(ReportContents& contents, const Summary& summary) {
  const auto* codelet = std::get_if<CodeletWork>(&summary.job.work);
  std::vector<std::size_t> shown;
  Names unchanged;
  for (std::size_t i = 0; i < summary.outputs.size(); ++i) {
    if (codelet != nullptr && !hasChanged(codelet->buffers[i], summary.outputs[i])) {
      unchanged.push_back(codelet->buffers[i].name);
    } else {
      shown.push_back(i);
    }
  }
  for (const std::size_t i : std::span(shown).first(std::min(shown.size(), kMostOutputsDrawn))) {
    contents.histograms.push_back(histogramOf(summary, i));
  }
  if (shown.size() > kMostOutputsDrawn) {
    contents.histograms.back().caption +=
        fmt::format(" Only the first {} of {} are drawn.", kMostOutputsDrawn, shown.size());
  }
  if (unchanged.empty()) return;
  const std::string left = fmt::format("The run left {} unchanged.", listOf(unchanged, "and"));
  if (shown.empty()) {
    contents.verdicts.push_back({ReportVerdict::Kind::Result, "No buffer changed", {left}});
  } else {
    contents.histograms.back().caption += ' ' + left;
  }
}

}  // namespace tilesim
