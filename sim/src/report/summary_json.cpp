#include <nlohmann/json.hpp>

#include "report/figures.hpp"
#include "report/profile_summary.hpp"
#include "report/rounding_summary.hpp"
#include "report/summary.hpp"
#include "run/target_file.hpp"
#include "tilesim/isa/default_float_mode.hpp"

namespace tilesim {
namespace {

using Json = nlohmann::ordered_json;

Json stepsAsJson(const RunStatistics& statistics, const Target& target) {
  Json steps = Json::array();
  for (const StepStatistics& step : statistics.steps) {
    steps.push_back({{"name", step.name},
                     {"kind", nameOf(step.phase)},
                     {"count", step.count},
                     {"cycles", step.cycles},
                     {"utilisation", utilisation(step, target)},
                     {"accounts", tilesim::toJson(step.accounts)}});
  }
  return steps;
}

Json outputAsJson(const Summary::Output& described) {
  const HostArray& array = described.array;
  Json output = {
      {"name", described.name}, {"type", nameOf(array.type())}, {"shape", array.shape()}};
  if (described.codesOf) output["codes_of"] = *described.codesOf;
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

Json labelsAsJson(std::span<const ir::Label> labels) {
  Json list = Json::array();
  for (const ir::Label& label : labels) {
    list.push_back({{"name", label.name},
                    {"operation", label.operation},
                    {"label", labelName(label.identicalSeeds)},
                    {"draws", label.draws},
                    {"reason", label.reason}});
  }
  return list;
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

std::string asJson(const Summary& summary) {
  const DefaultFloatMode hostMode;
  const RunSettings& job = summary.settings;
  const RunStatistics& statistics = summary.statistics;
  Json json = {
      {"format", kSummaryFormat},
      {"operation", summary.operation},
      {"options", summary.options},
      {"seed", job.seed},
      {"modifier", job.modifier},
      {"seeding", nameOf(job.seeding)},
      {"stochastic_rounding", job.stochasticRounding},
      {"nan_on_overflow", job.nanOnOverflow},
      {"repeat", job.repeat},
      {"target", tilesim::toJson(job.target)},
      {"instructions", statistics.instructions},
      {"cycles",
       {{"total", statistics.cycles()},
        {"compute", statistics.cycles(Phase::Compute)},
        {"exchange", statistics.cycles(Phase::Exchange)},
        {"sync", statistics.cycles(Phase::Sync)}}},
      {"steps", stepsAsJson(statistics, job.target)},
      {"utilisation", utilisation(totalOf(statistics), job.target)},
      {"accounts", tilesim::toJson(statistics.accounts())},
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
  json["random"] = summary.activity.isRandom();
  if (!summary.comparedWith.empty()) json["verified"] = !summary.mismatch;
  if (summary.mismatch) json["mismatch"] = *summary.mismatch;
  if (summary.rounding) json["rounding"] = tilesim::toJson(*summary.rounding);
  if (summary.findings) json["findings"] = findingsAsJson(*summary.findings);
  if (summary.replicas) {
    json["replicas"] = summary.replicas->count;
    json["rng_state"] = nameOf(summary.replicas->rngState);
    json["labels"] = labelsAsJson(summary.replicas->labels);
  }
  if (summary.reportFile) json["report"] = *summary.reportFile;
  if (summary.showsProfile) json["profile"] = profileAsJson(statistics, summary.source);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace tilesim
