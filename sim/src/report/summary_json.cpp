#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "report/summary.hpp"
#include "run/stored_settings.hpp"
#include "tilesim/isa/default_float_mode.hpp"

namespace tilesim {
namespace {

using Json = nlohmann::ordered_json;

Json fileAsJson(const AnnotatedFile& file) {
  Json lines = Json::array();
  for (const AnnotatedLine& line : file.lines) {
    lines.push_back({{"line", line.number},
                     {"text", line.text},
                     {"issues", line.issues},
                     {"tile_cycles", line.tileCycles}});
  }
  return {{"name", file.name}, {"tile_cycles", file.tileCycles}, {"lines", lines}};
}

Json accountsAsJson(const Accounts& accounts) {
  Json json;
  for (const Cause cause : kCauses) json[std::string(nameOf(cause))] = accounts[cause];
  return json;
}

Json memoryAsJson(const RunStatistics& statistics) {
  std::uint64_t total = 0;
  for (const TileStatistics& tile : statistics.tiles) total += tile.bytes;
  return {{"fullest_tile", std::ranges::max(statistics.tiles, {}, &TileStatistics::bytes).bytes},
          {"total", total}};
}

Json profileAsJson(const RunStatistics& statistics, std::span<const AnnotatedFile> source) {
  const UnitActivity& units = statistics.profile->units;
  Json json = {{"units",
                {{"draws", units.draws},
                 {"bits_made", units.bitsMade},
                 {"bits_used", units.bitsUsed},
                 {"mask_lanes", units.maskLanes},
                 {"lanes_cleared", units.lanesCleared},
                 {"rounding_lanes", units.roundingLanes},
                 {"rounded_up", units.roundedUp},
                 {"rounded_down", units.roundedDown},
                 {"matrix_issues", units.matrix.issues},
                 {"matrix_unit_issues", units.matrix.unitIssues},
                 {"macs", units.matrix.macs}}},
               {"files", Json::array()}};
  for (const AnnotatedFile& file : source) json["files"].push_back(fileAsJson(file));
  for (const TileStatistics& tile : statistics.tiles) {
    json["tile_compute_cycles"].push_back(tile.computeCycles);
    json["tile_bytes"].push_back(tile.bytes);
  }
  return json;
}

Json valueAsJson(double value) {
  return std::isfinite(value) ? Json(value) : Json(fmt::to_string(value));
}

Json valueAsJson(const FormatValue& value) {
  Json json = {{"value", valueAsJson(value.value)}};
  if (value.code) json["code"] = *value.code;
  return json;
}

Json sumsAsJson(const SumErrors& sums) {
  const Json interval =
      sums.margin ? Json{sums.meanError - *sums.margin, sums.meanError + *sums.margin} : Json();
  if (sums.rows == 0) return {{"terms", sums.terms}, {"rows", 0}};
  return {{"terms", sums.terms},          {"rows", sums.rows},
          {"mean_sum", sums.meanSum},     {"mean_exact_sum", sums.meanExact},
          {"mean_error", sums.meanError}, {"mean_error_interval", interval},
          {"rms_error", sums.rmsError}};
}

Json roundingAsJson(const RoundingReport& report) {
  const RoundingErrors& errors = report.errors;
  Json json = {{"measured", errors.measured},    {"mean_error_ulp", errors.meanUlp},
               {"rms_error", errors.rms},        {"rms_error_ulp", errors.rmsUlp},
               {"max_error_ulp", errors.maxUlp}, {"overflowed", errors.overflowed},
               {"flushed", errors.flushed},      {"histogram", errors.histogram}};
  if (report.sampleSize) json["sample_size"] = *report.sampleSize;
  json["magnitude_bias_ulp"] = errors.magnitudeBiasUlp;
  json["standard_error_ulp"] = errors.standardErrorUlp ? Json(*errors.standardErrorUlp) : Json();
  if (!report.growth.empty()) json["sums"] = sumsAsJson(report.growth.back());
  for (const SumErrors& sums : report.growth) json["growth"].push_back(sumsAsJson(sums));
  for (const RoundingOutcome& row : report.outcomes) {
    json["outcomes"].push_back({{"input", valueAsJson(row.input)},
                                {"below", valueAsJson(row.below)},
                                {"above", valueAsJson(row.above)},
                                {"probability_above", row.probabilityAbove},
                                {"result", valueAsJson(row.result)},
                                {"count", row.count}});
  }
  return json;
}

Json stepsAsJson(const RunStatistics& statistics, const Target& target) {
  Json steps = Json::array();
  for (const StepStatistics& step : statistics.steps) {
    steps.push_back({{"name", step.name},
                     {"kind", nameOf(step.phase)},
                     {"count", step.count},
                     {"cycles", step.cycles},
                     {"utilisation", utilisation(step, target)},
                     {"accounts", accountsAsJson(step.accounts)}});
  }
  return steps;
}

Json placeAsJson(const BufferPlace& place) {
  return {{"name", place.name},
          {"address", place.address},
          {"bytes", place.bytes},
          {"memory_elements", place.elements()}};
}

Json outputAsJson(const Summary& summary, std::size_t index) {
  const Job::Output& described = summary.job.outputs[index];
  const HostArray& array = summary.outputs[index];
  Json output = {
      {"name", described.name}, {"type", nameOf(array.type())}, {"shape", array.shape()}};
  if (described.codesOf) output["codes_of"] = *described.codesOf;
  if (const auto& file = summary.outputFiles[index]) output["file"] = *file;
  const auto place = std::ranges::find(summary.places, described.name, &BufferPlace::name);
  if (place != summary.places.end()) output.update(placeAsJson(*place));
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
  const RunSettings& job = summary.job.settings;
  const RunStatistics& statistics = summary.statistics;
  Json json = {
      {"format", kSummaryFormat},
      {"operation", summary.job.operation},
      {"options", Json::object()},
      {"seed", job.seed},
      {"modifier", job.modifier},
      {"seeding", nameOf(job.seeding)},
      {"stochastic_rounding", job.floatMode.stochasticRounding},
      {"nan_on_overflow", job.floatMode.nanOnOverflow},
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
      {"accounts", accountsAsJson(statistics.accounts())},
      {"memory_bytes", memoryAsJson(statistics)},
      {"simulated_seconds", simulatedSeconds(summary.statistics, summary.job.settings.target)},
      {"host_seconds",
       {{"compile", summary.seconds.compile},
        {"simulate", summary.seconds.simulate},
        {"verify", summary.seconds.verify},
        {"total", summary.totalSeconds}}},
      {"outputs", Json::array()},
      {"traces", summary.traceFiles},
  };
  for (const auto& [name, value] : summary.job.options) json["options"][name] = value.text();
  for (std::size_t i = 0; i < summary.outputs.size(); ++i) {
    json["outputs"].push_back(outputAsJson(summary, i));
  }
  for (const BufferPlace& place : summary.places) {
    if (std::ranges::count(summary.job.outputs, place.name, &Job::Output::name) == 0)
      json["structs"].push_back(placeAsJson(place));
  }
  if (statistics.matrix.issues != 0) {
    json["matrix"] = {{"macs", statistics.matrix.macs},
                      {"share_of_peak", shareOfMatrixPeak(statistics, job.target)}};
  }
  json["random"] = summary.isRandom;
  if (summary.job.authority()) json["verified"] = !summary.mismatch;
  if (job.tolerance) {
    json["rtol"] = valueAsJson(job.tolerance->relative);
    json["atol"] = valueAsJson(job.tolerance->absolute);
  }
  if (!job.ignored.empty()) json["ignored_findings"] = summary.ignoredFindings;
  if (summary.mismatch) json["mismatch"] = *summary.mismatch;
  if (summary.rounding) json["rounding"] = roundingAsJson(*summary.rounding);
  if (summary.findings) json["findings"] = findingsAsJson(*summary.findings);
  if (summary.showsReplicas) {
    json["replicas"] = summary.job.settings.replicas;
    json["rng_state"] = nameOf(summary.job.settings.rngState);
    json["labels"] = labelsAsJson(summary.labels);
  }
  if (summary.reportFile) json["report"] = *summary.reportFile;
  if (summary.showsProfile) json["profile"] = profileAsJson(statistics, summary.source);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace tilesim
