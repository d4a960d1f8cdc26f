#include "report/histograms.hpp"
#include "report/profile_summary.hpp"
#include "report/summary.hpp"

namespace tilesim {
namespace {

ReportTable describeRun(const Summary& summary) {
  const RunSettings& settings = summary.settings;
  ReportTable table{"The run"};
  for (const auto& [name, value] : summary.options) table.rows.push_back({name, value});
  table.rows.push_back({"seed", std::to_string(settings.seed)});
  table.rows.push_back({"modifier", std::to_string(settings.modifier)});
  table.rows.push_back({"seeding", std::string(nameOf(settings.seeding))});
  table.rows.push_back({"stochastic rounding", settings.stochasticRounding ? "on" : "off"});
  const Table facts = factsOf(summary);
  table.rows.insert(table.rows.end(), facts.rows().begin(), facts.rows().end());
  if (summary.mismatch) table.rows.push_back({"mismatch", *summary.mismatch});
  for (const Finding& finding : summary.findings.value_or(std::vector<Finding>())) {
    table.rows.push_back({"finding", finding.message});
  }
  return table;
}

std::optional<Histogram> histogramFor(const Summary& summary) {
  if (summary.rounding) return histogramOf(*summary.rounding);
  for (const Summary::Output& output : summary.outputs) {
    // Of a codelet's buffers, the one that was saved is the likeliest to be its result.
    if (output.file) return histogramOf(output.name, output.array, summary.law);
  }
  if (summary.outputs.empty()) return std::nullopt;
  return histogramOf(summary.outputs.back().name, summary.outputs.back().array, summary.law);
}

}  // namespace

void writeReport(std::ostream& out, const Summary& summary, const Report& watcher) {
  ReportContents contents{summary.subject, summary.statistics, summary.source,
                          histogramFor(summary)};
  if (summary.replicas && summary.replicas->count > 1) {
    contents.title += ", on replica 0 of " + std::to_string(summary.replicas->count);
  }
  if (const auto labels = labelsOf(summary).rows(); !labels.empty()) {
    contents.tables.push_back(
        {"Generator states", labels.front(), {labels.begin() + 1, labels.end()}});
  }
  if (const auto& profile = summary.statistics.profile) {
    contents.tables.push_back({"The units' work", {}, unitTable(profile->units).rows()});
  }
  contents.tables.push_back(describeRun(summary));
  watcher.write(out, contents);
}

}  // namespace tilesim
