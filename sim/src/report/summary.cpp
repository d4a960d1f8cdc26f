#include "report/summary.hpp"

#include <algorithm>
#include <cmath>

#include "report/figures.hpp"
#include "report/profile_summary.hpp"

namespace tilesim {
namespace {

void describeOperation(Summary& summary, const Job& job) {
  const Operation& operation = *job.operation;
  summary.operation = operation.name;
  summary.options = job.options.settings();
  summary.subject =
      fmt::format("{}: {} {}", operation.name, nameOf(job.type), describeShape(job.shape));
  if (operation.law != nullptr) summary.law = operation.law(job.options, job.type);
  if (operation.setsFloatMode)
    summary.activity.makesHalves = summary.activity.roundsStochastically = false;
  std::ranges::move(notesOnRanges(operation, job.options, job.type),
                    std::back_inserter(summary.notes));
  if (summary.rounding)
    std::ranges::copy(summary.rounding->notes, std::back_inserter(summary.notes));
  if (operation.warning == nullptr) return;
  if (auto warning = operation.warning(job.options, job.type)) summary.notes.push_back(*warning);
}

/// Poplar's seeding can tie the bits that round a value to those that made it.
void noteDependentStreams(Summary& summary) {
  constexpr double kMostStandardErrors = 5;
  const RunSettings& settings = summary.settings;
  if (!summary.rounding || settings.seeding != Seeding::Poplar) return;
  if (settings.target.units.generator.kind == GeneratorKind::Lfsr) return;  // It is meant to fail.
  double distance = summary.rounding->standardErrorsOff;
  // Replicas that round alike repeat one measurement.
  if (summary.replicas &&
      std::ranges::any_of(summary.replicas->labels, &ir::Label::identicalSeeds)) {
    distance /= std::sqrt(summary.replicas->count);
  }
  if (distance <= kMostStandardErrors) return;
  summary.notes.push_back(fmt::format(
      "the mean error is {:.1f} standard errors from what the exact probabilities give, because "
      "related seeds give related streams; --seeding mixed makes them independent",
      distance));
}

/// Over all the replicas.
std::optional<RoundingReport> reportOnReplicas(const Job& job, const HostArray& output) {
  if (job.operation->report == nullptr) return std::nullopt;
  Job all{job, job.operation, job.options, {}, job.type, output.shape()};
  const std::span<const std::byte> given = job.inputs[0].bytes();
  const std::span<std::byte> repeated = all.inputs.emplace_back(job.type, output.shape()).bytes();
  for (std::size_t done = 0; done < repeated.size(); done += given.size()) {
    std::ranges::copy(given, &repeated[done]);
    std::ranges::copy(job.inputs[0].originals, std::back_inserter(all.inputs[0].originals));
  }
  return job.operation->report(all, output);
}

}  // namespace

Summary summarise(const Job& job) {
  JobResult result = runJob(job);
  Summary summary{.settings = job,
                  .statistics = std::move(result.statistics),
                  .activity = result.activity,
                  .seconds = result.seconds,
                  .comparedWith = job.verification == Verification::None ? "" : "golden model",
                  .mismatch = result.mismatch,
                  .rounding = result.rounding};
  summary.outputs.push_back({std::string(kOutputName), std::move(result.output)});
  summary.source = annotateFiles(summary.statistics, {});
  describeOperation(summary, job);
  noteDependentStreams(summary);
  return summary;
}

Summary summarise(const ModelJob& job) {
  ModelResult result = runModelJob(job);
  Summary summary{.operation = "model",
                  .settings = job,
                  .replicas = {{job.replicas.count, job.replicas.rngState, std::move(result.labels),
                                std::move(result.randomStates)}},
                  .statistics = std::move(result.statistics),
                  .activity = result.activity,
                  .seconds = result.seconds,
                  .comparedWith = job.verifies ? "golden model" : "",
                  .mismatch = result.mismatch,
                  .notes = std::move(result.warnings)};
  for (auto& [name, array] : result.outputs) summary.outputs.push_back({name, std::move(array)});
  summary.source = annotateFiles(summary.statistics, {});
  return summary;
}

Summary summarise(const ModelJob& job, const Job& original) {
  Summary summary = summarise(job);
  if (!summary.outputs.empty())
    summary.rounding = reportOnReplicas(original, summary.outputs[0].array);
  describeOperation(summary, original);
  noteDependentStreams(summary);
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
                  .activity = result.activity,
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
