#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "report/summary.hpp"
#include "tilesim/isa/default_float_mode.hpp"

namespace tilesim {
namespace {

std::string causeTable(const Accounts& accounts) {
  Table table("lrr");
  table.add({"cause", "tile-cycles", "share"});
  for (const Cause cause : kCauses) {
    std::string name(nameOf(cause));
    std::ranges::replace(name, '_', ' ');
    table.add({name, grouped(accounts[cause]), percent(accounts[cause], accounts.total())});
  }
  table.add({"total", grouped(accounts.total())});
  return table.text();
}

std::string sourceTable(std::span<const AnnotatedFile> source) {
  std::uint64_t total = 0;
  for (const AnnotatedFile& file : source) total += file.tileCycles;
  Table table("rrrrl");
  table.add({"tile-cycles", "share", "issues", "line"});
  for (const AnnotatedFile& file : source) {
    if (&file != source.data()) table.add({});
    table.add({grouped(file.tileCycles), percent(file.tileCycles, total), "", "", file.name});
    for (const AnnotatedLine& line : file.lines) {
      std::vector<std::string> cells(3);
      if (line.issues != 0) {
        cells = {grouped(line.tileCycles), percent(line.tileCycles, total), grouped(line.issues)};
      }
      std::string text = line.text;
      std::ranges::replace(text, '\t', ' ');
      cells.insert(cells.end(), {std::to_string(line.number), text});
      table.add(cells);
    }
  }
  return table.text();
}

std::string describeMemory(const RunStatistics& statistics, const Target& target) {
  const auto fullest = std::ranges::max_element(statistics.tiles, {}, &TileStatistics::bytes);
  return fmt::format("{} bytes on the fullest tile ({}), {} of its memory", grouped(fullest->bytes),
                     fullest - statistics.tiles.begin(),
                     percent(fullest->bytes, target.memoryBytes));
}

std::string profileText(const RunStatistics& statistics, std::span<const AnnotatedFile> source) {
  return fmt::format("\n{}\n{}\n{}", causeTable(statistics.accounts()),
                     unitTable(statistics.profile->units).text(), sourceTable(source));
}

/// Every input and value of a format is a float.
std::string textOf(double value) { return fmt::to_string(static_cast<float>(value)); }

void addSums(Table& facts, const SumErrors& sums) {
  if (sums.rows == 0) return;
  facts.add(
      {"mean sum", fmt::format("{:.7g}, over {} {} of {} terms", sums.meanSum, grouped(sums.rows),
                               sums.rows == 1 ? "row" : "rows", grouped(sums.terms))});
  facts.add({"exact sum", fmt::format("{:.7g}", sums.meanExact)});
  facts.add({"difference",
             sums.margin
                 ? fmt::format("{:.4g}; with 95% confidence, {:.4g} to {:.4g}", sums.meanError,
                               sums.meanError - *sums.margin, sums.meanError + *sums.margin)
                 : fmt::format("{:.4g}; a confidence interval needs more rows", sums.meanError)});
}

void addErrors(Table& facts, const RoundingReport& report) {
  const RoundingErrors& errors = report.errors;
  if (!report.growth.empty()) addSums(facts, report.growth.back());
  if (report.sampleSize) {
    facts.add({"errors of", fmt::format("a sample of {} elements", grouped(*report.sampleSize))});
  }
  if (errors.measured > 0) {
    facts.add({"mean error", fmt::format("{:.4g} ulp", errors.meanUlp)});
    facts.add({"magnitude bias", fmt::format("{:.4g} ulp", errors.magnitudeBiasUlp)});
    if (const auto error = errors.standardErrorUlp) {
      facts.add({"standard error", fmt::format("{:.2g} ulp, for each of those two", *error)});
    }
    facts.add({"RMS error", fmt::format("{:.4g} ({:.4g} ulp)", errors.rms, errors.rmsUlp)});
    facts.add({"largest error", fmt::format("{:.4g} ulp", errors.maxUlp)});
  }
  facts.add({"overflowed", grouped(errors.overflowed)});
  facts.add({"flushed to zero", grouped(errors.flushed)});
}

std::string duration(double seconds) {
  if (seconds >= 1) return fmt::format("{:.3f} s", seconds);
  if (seconds >= 1e-3) return fmt::format("{:.3f} ms", seconds * 1e3);
  return fmt::format("{:.3f} us", seconds * 1e6);
}

std::string heading(const Summary& summary) {
  const Target& target = summary.job.settings.target;
  const unsigned chips = summary.job.settings.replicas;
  return fmt::format("{} on {}{} {} of {} {} at {} MHz\n", harmless(summary.job.subject),
                     chips == 1 ? "" : fmt::format("{} replicas of ", chips), grouped(target.tiles),
                     target.tiles == 1 ? "tile" : "tiles", target.workers,
                     target.workers == 1 ? "worker" : "workers", grouped(target.clockMegahertz));
}

/// A long row or a full chip takes the same few steps many times, on different data.
std::vector<StepStatistics> foldedByName(const std::vector<StepStatistics>& steps) {
  constexpr std::size_t kMostListedApart = 40;
  if (steps.size() <= kMostListedApart) return steps;
  std::vector<StepStatistics> folded;
  std::map<std::pair<std::string_view, Phase>, std::size_t> places;
  for (const StepStatistics& step : steps) {
    const auto [place, isNew] = places.try_emplace({step.name, step.phase}, folded.size());
    if (isNew) folded.push_back({.name = step.name, .phase = step.phase});
    StepStatistics& sum = folded[place->second];
    sum.count += step.count;
    sum.cycles += step.cycles;
    sum.busyTileCycles += step.busyTileCycles;
  }
  return folded;
}

std::string stepTable(const RunStatistics& statistics, const Target& target) {
  const StepStatistics total = totalOf(statistics);
  Table table("llrrrr");
  table.add({"step", "kind", "count", "cycles", "share", "utilisation"});
  for (const StepStatistics& step : foldedByName(statistics.steps)) {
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
  if (summary.job.authority()) {
    text += fmt::format(", verify {:.3f}", seconds.verify);
  }
  return text;
}

/// A line for each row of the array, or for each eight elements of a longer one.
void addValues(Table& table, const HostArray& array, const std::string& name = "values") {
  constexpr std::size_t kMostOnALine = 8;
  const std::size_t rowLength = array.shape().empty() ? 1 : array.shape().back();
  for (std::size_t i = 0; i < array.size();) {
    const std::string label = i == 0 ? name : "";
    std::vector<std::string> line;
    do {
      line.push_back(array.text(i++));
    } while (i % rowLength != 0 && line.size() < kMostOnALine);
    table.add({label, fmt::to_string(fmt::join(line, " "))});
  }
}

std::string countFindings(std::size_t count, std::size_t ignored) {
  return (count == 0 ? "no findings" : fmt::format("{} FINDING{}", count, count == 1 ? "" : "S")) +
         (ignored == 0 ? "" : fmt::format("; {} ignored", ignored));
}

std::string describeMatch(const Job& job) {
  if (job.authority() == Authority::GuardBytes) return "intact; the result was not compared";
  const std::optional<Tolerance>& tolerance = job.settings.tolerance;
  if (!tolerance || job.settings.verifies) return "matches, bit for bit";
  return fmt::format("matches, within rtol {} and atol {}", tolerance->relative,
                     tolerance->absolute);
}

}  // namespace

Table unitTable(const UnitActivity& units) {
  Table table("ll");
  table.add(
      {"generator", fmt::format("{} draws made {} bits, and {} were used ({})",
                                grouped(units.draws), grouped(units.bitsMade),
                                grouped(units.bitsUsed), percent(units.bitsUsed, units.bitsMade))});
  table.add({"rmask", fmt::format("{} lanes, {} of them cleared", grouped(units.maskLanes),
                                  grouped(units.lanesCleared))});
  table.add(
      {"rounding", fmt::format("{} lanes to half, {} up and {} down", grouped(units.roundingLanes),
                               grouped(units.roundedUp), grouped(units.roundedDown))});
  if (const auto& [issues, unitIssues, macs] = units.matrix; issues != 0) {
    table.add({"matrix", fmt::format("{} issues made {} MACs, on {} of the units", grouped(issues),
                                     grouped(macs), percent(unitIssues, issues * kMatrixUnits))});
  }
  return table;
}

Table factsOf(const Summary& summary) {
  const RunStatistics& statistics = summary.statistics;
  Table table("ll");
  table.add({"cycles", fmt::format("{} compute, {} exchange, {} sync",
                                   grouped(statistics.cycles(Phase::Compute)),
                                   grouped(statistics.cycles(Phase::Exchange)),
                                   grouped(statistics.cycles(Phase::Sync)))});
  if (summary.job.settings.replicas > 1) {
    table.add({"replicas",
               fmt::format("{}, with {} generator states; the costs are replica 0's{}",
                           summary.job.settings.replicas, nameOf(summary.job.settings.rngState),
                           summary.rounding ? ", and the errors those of all" : "")});
  }
  table.add({"instructions", grouped(statistics.instructions)});
  if (statistics.matrix.issues != 0) {
    table.add({"matrix unit",
               fmt::format("{} MACs, {} of peak", grouped(statistics.matrix.macs),
                           percent(shareOfMatrixPeak(statistics, summary.job.settings.target)))});
  }
  table.add({"memory", describeMemory(statistics, summary.job.settings.target)});
  table.add({"simulated time",
             duration(simulatedSeconds(summary.statistics, summary.job.settings.target))});
  table.add({"host time", hostTime(summary)});
  if (summary.job.authority()) {
    table.add({std::string(nameOf(*summary.job.authority())),
               summary.mismatch ? "MISMATCH" : describeMatch(summary.job)});
  }
  if (summary.rounding) addErrors(table, *summary.rounding);
  if (summary.findings) {
    table.add({"check", countFindings(summary.findings->size(), summary.ignoredFindings)});
  }
  for (const std::string& path : summary.traceFiles) table.add({"trace", path});
  if (summary.reportFile) table.add({"report", *summary.reportFile});
  const bool isPython = summary.job.settings.dialect == Dialect::Python;
  for (std::size_t i = 0; i < summary.outputs.size(); ++i) {
    const auto& [name, codesOf, expected, exact] = summary.job.outputs[i];
    const HostArray& array = summary.outputs[i];
    const std::optional<std::string>& file = summary.outputFiles[i];
    table.add({summary.outputs.size() == 1 ? "output" : "output " + name,
               fmt::format("{} {}{}{}", nameOf(array.type()), describeShape(array.shape()),
                           codesOf ? ", codes of " + *codesOf : "",
                           file       ? ", in " + *file
                           : isPython ? ""
                                      : ", not saved (see --out)")});
    if (array.size() <= kMostValuesShown) addValues(table, array);
  }
  return table;
}

Table placesOf(const Summary& summary) {
  Table table("lrrrl");
  if (summary.places.empty()) return table;
  table.add({"buffer", "address", "from the last", "bytes", "memory elements"});
  for (const BufferPlace& place : summary.places) {
    const std::vector<unsigned> elements = place.elements();
    const bool isRange = elements.size() > 2 && elements.back() - elements[0] < elements.size();
    const bool isFirst = &place == summary.places.data();
    table.add({place.name, fmt::format("{:#x}", place.address),
               isFirst ? "" : '+' + grouped(place.address - (&place - 1)->address),
               grouped(place.bytes),
               isRange ? fmt::format("{}-{}", elements.front(), elements.back())
                       : fmt::to_string(fmt::join(elements, ", "))});
  }
  return table;
}

Table labelsOf(const Summary& summary) {
  Table table("lllll");
  if (!summary.showsReplicas || summary.labels.empty()) return table;
  table.add({"result", "operation", "label", "draws", "because"});
  for (const auto& [name, operation, identicalSeeds, draws, reason] : summary.labels) {
    table.add(
        {name, operation, std::string(labelName(identicalSeeds)), draws ? "yes" : "no", reason});
  }
  return table;
}

Table outcomesOf(const RoundingReport& report) {
  const std::vector<RoundingOutcome>& outcomes = report.outcomes;
  Table table("rrlrllrlr");
  if (outcomes.empty()) return table;
  const bool repeats = std::ranges::any_of(outcomes, [](auto& row) { return row.count > 1; });
  const auto code = [](const FormatValue& value) {
    return value.code ? fmt::format("0x{:0{}X}", *value.code, *value.code > 0xFF ? 4 : 2) : "";
  };
  table.add({"input", "below", "", "above", "", "P(above)", "result", "", repeats ? "count" : ""});
  for (const RoundingOutcome& row : outcomes) {
    table.add({textOf(row.input), textOf(row.below.value), code(row.below), textOf(row.above.value),
               code(row.above), fmt::to_string(row.probabilityAbove), textOf(row.result.value),
               code(row.result), repeats ? grouped(row.count) : ""});
  }
  return table;
}

std::string asTable(const CodeletFault::Remains& remains) {
  constexpr std::size_t kOnALine = 4;
  const auto isAccumulator = [](const auto& each) { return each.first.starts_with("aacc"); };
  auto shown = remains.registers;
  if (std::ranges::none_of(shown,
                           [&](auto& each) { return isAccumulator(each) && each.second != 0; })) {
    std::erase_if(shown, isAccumulator);
  }
  Table registers(std::string(2 * kOnALine, 'l'));
  std::vector<std::string> line;
  for (const auto& each : shown) {
    line.insert(line.end(), {"  $" + each.first, fmt::format("{:#010x}", each.second)});
    if (line.size() == 2 * kOnALine || &each == &shown.back())
      registers.add(std::exchange(line, {}));
  }
  Table buffers("ll");
  for (const auto& [name, array] : remains.buffers) {
    if (array.size() <= kMostValuesShown) addValues(buffers, array, "  " + name);
  }
  return registers.text() + buffers.text();
}

std::string asTable(const Summary& summary) {
  const DefaultFloatMode hostMode;
  const std::string labels = labelsOf(summary).text();
  const std::string places = placesOf(summary).text();
  const std::string outcomes = summary.rounding ? outcomesOf(*summary.rounding).text() : "";
  return fmt::format("{}\n{}\n{}{}{}{}{}", heading(summary),
                     stepTable(summary.statistics, summary.job.settings.target),
                     labels.empty() ? "" : labels + '\n', places.empty() ? "" : places + '\n',
                     factsOf(summary).text(), outcomes.empty() ? "" : '\n' + outcomes,
                     summary.showsProfile ? profileText(summary.statistics, summary.source) : "");
}

}  // namespace tilesim
