#include <fmt/format.h>

#include "report/figures.hpp"
#include "report/profile_summary.hpp"
#include "report/rounding_summary.hpp"
#include "report/summary.hpp"
#include "tilesim/isa/default_float_mode.hpp"

namespace tilesim {
namespace {

std::string duration(double seconds) {
  if (seconds >= 1) return fmt::format("{:.3f} s", seconds);
  if (seconds >= 1e-3) return fmt::format("{:.3f} ms", seconds * 1e3);
  return fmt::format("{:.3f} us", seconds * 1e6);
}

std::string heading(const Summary& summary) {
  const Target& target = summary.settings.target;
  const unsigned chips = summary.replicas ? summary.replicas->count : 1;
  return fmt::format("{} on {}{} {} of {} {} at {} MHz\n", harmless(summary.subject),
                     chips == 1 ? "" : fmt::format("{} replicas of ", chips), grouped(target.tiles),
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

std::string countFindings(std::size_t count) {
  return count == 0 ? "no findings" : fmt::format("{} FINDING{}", count, count == 1 ? "" : "S");
}

}  // namespace

Table factsOf(const Summary& summary) {
  const RunStatistics& statistics = summary.statistics;
  Table table("ll");
  table.add({"cycles", fmt::format("{} compute, {} exchange, {} sync",
                                   grouped(statistics.cycles(Phase::Compute)),
                                   grouped(statistics.cycles(Phase::Exchange)),
                                   grouped(statistics.cycles(Phase::Sync)))});
  if (summary.replicas && summary.replicas->count > 1) {
    table.add(
        {"replicas", fmt::format("{}, with {} generator states; the figures are replica 0's",
                                 summary.replicas->count, nameOf(summary.replicas->rngState))});
  }
  table.add({"instructions", grouped(statistics.instructions)});
  table.add({"memory", describeMemory(statistics, summary.settings.target)});
  table.add({"simulated time", duration(simulatedSeconds(summary))});
  table.add({"host time", hostTime(summary)});
  if (!summary.comparedWith.empty()) {
    table.add({std::string(summary.comparedWith),
               summary.mismatch ? "MISMATCH" : "matches, bit for bit"});
  }
  if (summary.rounding) addErrors(table, summary.rounding->errors);
  if (summary.findings) table.add({"check", countFindings(summary.findings->size())});
  for (const std::string& path : summary.traceFiles) table.add({"trace", path});
  if (summary.reportFile) table.add({"report", *summary.reportFile});
  for (const auto& [name, array, file, codesOf] : summary.outputs) {
    table.add({summary.outputs.size() == 1 ? "output" : "output " + name,
               fmt::format("{} {}{}, {}", nameOf(array.type()), describeShape(array.shape()),
                           codesOf ? ", codes of " + *codesOf : "",
                           file ? "in " + file->string() : "not saved (see --out)")});
    if (array.size() <= kMostValuesShown) addValues(table, array);
  }
  return table;
}

Table labelsOf(const Summary& summary) {
  Table table("lllll");
  if (!summary.replicas || summary.replicas->labels.empty()) return table;
  table.add({"result", "operation", "label", "draws", "because"});
  for (const auto& [name, operation, identicalSeeds, draws, reason] : summary.replicas->labels) {
    table.add(
        {name, operation, std::string(labelName(identicalSeeds)), draws ? "yes" : "no", reason});
  }
  return table;
}

std::string asTable(const Summary& summary) {
  const DefaultFloatMode hostMode;
  const std::string labels = labelsOf(summary).text();
  return fmt::format("{}\n{}\n{}{}{}{}", heading(summary),
                     stepTable(summary.statistics, summary.settings.target),
                     labels.empty() ? "" : labels + '\n', factsOf(summary).text(),
                     summary.rounding ? outcomeTable(*summary.rounding) : "",
                     summary.showsProfile ? profileText(summary.statistics, summary.source) : "");
}

}  // namespace tilesim
