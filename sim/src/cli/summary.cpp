#include "cli/summary.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/figures.hpp"
#include "cli/findings.hpp"
#include "cli/profile_summary.hpp"
#include "cli/rounding_summary.hpp"
#include "io/target_file.hpp"
#include "text/table.hpp"

namespace tilesim::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormatVersion = 1;
constexpr std::size_t kMostValuesShown = 64;

/// The share of the chip's tile-cycles that were busy.
double utilisation(const StepStatistics& step, const Target& target) {
  return ratio(step.busyTileCycles, static_cast<double>(step.cycles) * target.tiles);
}

StepStatistics totalOf(const RunStatistics& statistics) {
  StepStatistics total{.cycles = statistics.cycles()};
  for (const StepStatistics& step : statistics.steps) total.busyTileCycles += step.busyTileCycles;
  return total;
}

double simulatedSeconds(const Summary& summary) {
  return ratio(summary.statistics.cycles(), summary.settings.target.clockMegahertz * 1e6);
}

std::string duration(double seconds) {
  if (seconds >= 1) return fmt::format("{:.3f} s", seconds);
  if (seconds >= 1e-3) return fmt::format("{:.3f} ms", seconds * 1e3);
  return fmt::format("{:.3f} us", seconds * 1e6);
}

std::string heading(const Summary& summary) {
  const Target& target = summary.settings.target;
  return fmt::format("{} on {} {} of {} {} at {} MHz\n", summary.subject, grouped(target.tiles),
                     target.tiles == 1 ? "tile" : "tiles", target.workers,
                     target.workers == 1 ? "worker" : "workers", grouped(target.clockMegahertz));
}

std::string stepTable(const RunStatistics& statistics, const Target& target) {
  const StepStatistics total = totalOf(statistics);
  Table table("llrrrr");
  table.add({"step", "kind", "count", "cycles", "share", "utilisation"});
  for (const StepStatistics& step : statistics.steps) {
    table.add({step.name, std::string(nameOf(step.phase)), grouped(step.count),
               grouped(step.cycles), percent(step.cycles, total.cycles),
               step.phase == Phase::Sync ? "" : percent(utilisation(step, target))});
  }
  table.add({"total", "", "", grouped(total.cycles), "", percent(utilisation(total, target))});
  return table.text();
}

std::string hostTime(const Summary& summary) {
  const HostSeconds& seconds = summary.seconds;
  std::string text = fmt::format("{:.3f} s: compile {:.3f}, simulate {:.3f}", summary.totalSeconds,
                                 seconds.compile, seconds.simulate);
  if (!summary.comparedWith.empty()) {
    text += fmt::format(", verify {:.3f}", seconds.verify);
  }
  return text;
}

/// A line for each row of the array, or for each eight elements of a longer one.
void addValues(Table& table, const HostArray& array) {
  constexpr std::size_t kMostOnALine = 8;
  const std::size_t rowLength = array.shape().empty() ? 1 : array.shape().back();
  for (std::size_t i = 0; i < array.size();) {
    const char* const label = i == 0 ? "values" : "";
    std::vector<std::string> line;
    do {
      line.push_back(array.text(i++));
    } while (i % rowLength != 0 && line.size() < kMostOnALine);
    table.add({label, fmt::to_string(fmt::join(line, " "))});
  }
}

std::string factTable(const Summary& summary) {
  const RunStatistics& statistics = summary.statistics;
  Table table("ll");
  table.add({"cycles", fmt::format("{} compute, {} exchange, {} sync",
                                   grouped(statistics.cycles(Phase::Compute)),
                                   grouped(statistics.cycles(Phase::Exchange)),
                                   grouped(statistics.cycles(Phase::Sync)))});
  table.add({"instructions", grouped(statistics.instructions)});
  table.add({"memory", describeMemory(statistics, summary.settings.target)});
  table.add({"simulated time", duration(simulatedSeconds(summary))});
  table.add({"host time", hostTime(summary)});
  if (!summary.comparedWith.empty()) {
    table.add({std::string(summary.comparedWith),
               summary.mismatch ? "MISMATCH" : "matches, bit for bit"});
  }
  if (summary.rounding) addErrors(table, summary.rounding->errors);
  if (const auto* findings = summary.settings.findings)
    table.add({"check", countFindings(*findings)});
  for (const std::string& path : summary.traceFiles) table.add({"trace", path});
  for (const auto& [name, array, file] : summary.outputs) {
    table.add({summary.outputs.size() == 1 ? "output" : "buffer " + name,
               fmt::format("{} {}, {}", nameOf(array->type()), describeShape(array->shape()),
                           file ? "in " + file->string() : "not saved (see --out)")});
    if (array->size() <= kMostValuesShown) addValues(table, *array);
  }
  return table.text() + (summary.rounding ? outcomeTable(*summary.rounding) : "");
}

Json stepsAsJson(const RunStatistics& statistics, const Target& target) {
  Json steps = Json::array();
  for (const StepStatistics& step : statistics.steps) {
    steps.push_back({{"name", step.name},
                     {"kind", nameOf(step.phase)},
                     {"count", step.count},
                     {"cycles", step.cycles},
                     {"utilisation", utilisation(step, target)},
                     {"accounts", cli::toJson(step.accounts)}});
  }
  return steps;
}

Json outputAsJson(const Summary::Output& described) {
  const HostArray& array = *described.array;
  Json output = {
      {"name", described.name}, {"type", nameOf(array.type())}, {"shape", array.shape()}};
  if (described.file) output["file"] = described.file->string();
  if (array.size() > kMostValuesShown) return output;
  output["values"] = Json::array();
  for (std::size_t i = 0; i < array.size(); ++i) {
    // JSON has no infinity or NaN, so they stay text; and its -0 would be read as an integer.
    const std::string text = array.text(i) == "-0" ? "-0.0" : array.text(i);
    output["values"].push_back(Json::accept(text) ? Json::parse(text) : Json(text));
  }
  return output;
}

Json findingsAsJson(std::span<const Finding> findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    const bool inWorker = finding.context != ContextId::Supervisor;
    list.push_back({{"kind", nameOf(finding.kind)},
                    {"tile", indexOf(finding.tile)},
                    {"worker", inWorker ? Json(indexOf(finding.context)) : Json()},
                    {"cycle", finding.cycle},
                    {"source", finding.source},
                    {"count", finding.count},
                    {"message", finding.message}});
  }
  return list;
}

}  // namespace

std::string asTable(const Summary& summary) {
  return fmt::format("{}\n{}\n{}{}", heading(summary),
                     stepTable(summary.statistics, summary.settings.target), factTable(summary),
                     summary.showsProfile ? profileText(summary.statistics, summary.source) : "");
}

std::string asJson(const Summary& summary) {
  const RunSettings& job = summary.settings;
  const RunStatistics& statistics = summary.statistics;
  Json json = {
      {"format", kFormatVersion},
      {"operation", summary.operation},
      {"options", summary.options},
      {"seed", job.seed},
      {"modifier", job.modifier},
      {"stochastic_rounding", job.stochasticRounding},
      {"nan_on_overflow", job.nanOnOverflow},
      {"repeat", job.repeat},
      {"target", toJson(job.target)},
      {"instructions", statistics.instructions},
      {"cycles",
       {{"total", statistics.cycles()},
        {"compute", statistics.cycles(Phase::Compute)},
        {"exchange", statistics.cycles(Phase::Exchange)},
        {"sync", statistics.cycles(Phase::Sync)}}},
      {"steps", stepsAsJson(statistics, job.target)},
      {"utilisation", utilisation(totalOf(statistics), job.target)},
      {"accounts", cli::toJson(statistics.accounts())},
      {"memory_bytes", memoryAsJson(statistics)},
      {"simulated_seconds", simulatedSeconds(summary)},
      {"host_seconds",
       {{"compile", summary.seconds.compile},
        {"simulate", summary.seconds.simulate},
        {"verify", summary.seconds.verify},
        {"total", summary.totalSeconds}}},
      {"outputs", Json::array()},
      {"traces", summary.traceFiles},
  };
  for (const auto& output : summary.outputs) json["outputs"].push_back(outputAsJson(output));
  if (!summary.comparedWith.empty()) json["verified"] = !summary.mismatch;
  if (summary.mismatch) json["mismatch"] = *summary.mismatch;
  if (summary.rounding) json["rounding"] = toJson(*summary.rounding);
  if (job.findings != nullptr) json["findings"] = findingsAsJson(*job.findings);
  if (summary.showsProfile) json["profile"] = profileAsJson(statistics, summary.source);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace tilesim::cli
