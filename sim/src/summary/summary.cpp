#include "summary/summary.hpp"

#include <algorithm>

#include "summary/figures.hpp"
#include "summary/profile_summary.hpp"

namespace tilesim {

Summary summarise(const Job& job) {
  const Operation& operation = *job.operation;
  JobResult result = runJob(job);
  Summary summary{.operation = std::string(operation.name),
                  .options = job.options.settings(),
                  .subject = fmt::format("{}: {} {}", operation.name, nameOf(job.type),
                                         describeShape(job.shape)),
                  .settings = job,
                  .statistics = std::move(result.statistics),
                  .seconds = result.seconds,
                  .comparedWith = job.verification == Verification::None ? "" : "golden model",
                  .mismatch = result.mismatch,
                  .rounding = result.rounding};
  summary.outputs.push_back({std::string(kOutputName), std::move(result.output)});
  summary.source = annotateFiles(summary.statistics, {});
  if (operation.law != nullptr) summary.law = operation.law(job.options, job.type);
  if (operation.warning != nullptr) {
    if (auto warning = operation.warning(job.options, job.type)) summary.notes = {*warning};
  }
  return summary;
}

Summary summarise(const ExecJob& job) {
  ExecResult result = runExecJob(job);
  const bool compares = std::ranges::any_of(
      job.buffers, [](const ExecBuffer& one) { return one.expected.has_value(); });
  Summary summary{.operation = "exec",
                  .options = {{"entry", result.entry}, {"kind", std::string(nameOf(job.kind))}},
                  .subject = fmt::format("{}: {} {}", result.entry, result.tiles,
                                         result.tiles == 1 ? "vertex" : "vertices"),
                  .settings = job,
                  .statistics = std::move(result.statistics),
                  .seconds = result.seconds,
                  .comparedWith = compares ? "expected" : "",
                  .mismatch = result.mismatch};
  for (std::size_t i = 0; i < job.buffers.size(); ++i) {
    summary.outputs.push_back({job.buffers[i].name, std::move(result.buffers[i])});
  }
  summary.source = annotateFiles(summary.statistics, job.files.paths);
  return summary;
}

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

}  // namespace tilesim
