#include "tilesim/traces/report.hpp"

#include <ostream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "report_files.hpp"

namespace tilesim {
namespace {

using Json = nlohmann::json;

void replaceOnce(std::string& text, std::string_view marker, std::string_view replacement) {
  text.replace(text.find(marker), marker.size(), replacement);
}

/// With no '<' in it, the data cannot end its script element.
void writePage(std::ostream& out, std::string_view script, const Json& data) {
  std::string text;
  for (const char c : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    c == '<' ? text += "\\u003c" : text += c;
  }
  std::string page(kPageHtml);
  replaceOnce(page, "/* page.css */", kPageCss);
  replaceOnce(page, "/* scripts */", fmt::format("{}\n{}\n{}", kElementsJs, kChartsJs, script));
  replaceOnce(page, R"("data.json")", text);
  out << page;
}

Json describeSteps(const RunStatistics& statistics) {
  Json steps = Json::array();
  for (const StepStatistics& step : statistics.steps) {
    steps.push_back({{"name", step.name},
                     {"kind", nameOf(step.phase)},
                     {"count", step.count},
                     {"cycles", step.cycles},
                     {"busy", step.busyTileCycles}});
  }
  return steps;
}

Json describeCauses(const Accounts& accounts) {
  Json causes = Json::array();
  for (const Cause cause : kCauses) causes.push_back({nameOf(cause), accounts[cause]});
  return causes;
}

Json describeSource(std::span<const AnnotatedFile> source) {
  Json files = Json::array();
  for (const AnnotatedFile& file : source) {
    Json lines = Json::array();
    for (const AnnotatedLine& line : file.lines) {
      lines.push_back({line.number, line.text, line.issues, line.tileCycles});
    }
    files.push_back({{"name", file.name}, {"cycles", file.tileCycles}, {"lines", lines}});
  }
  return files;
}

Json describeTarget(const Target& target) {
  const Target mk2;
  Json rows = Json::array();
  for (const TargetParameter& parameter : targetParameters()) {
    const bool isChanged = parameter.valueIn(target) != parameter.valueIn(mk2);
    rows.push_back({parameter.key, parameter.textIn(target), parameter.meaning,
                    isChanged ? "changed" : nameOf(parameter.basis)});
  }
  for (const ModelledBehaviour& behaviour : modelledBehaviours()) {
    rows.push_back({"", "", behaviour.description, nameOf(behaviour.basis)});
  }
  return rows;
}

Json describeCharts(std::span<const LineChart> charts) {
  Json list = Json::array();
  for (const LineChart& chart : charts) {
    Json lines = Json::array();
    for (const auto& [name, values, margins] : chart.lines) {
      lines.push_back({{"name", name}, {"values", values}, {"margins", margins}});
    }
    list.push_back({{"title", chart.title},
                    {"axis", chart.axis},
                    {"places", chart.places},
                    {"lines", lines},
                    {"caption", chart.caption}});
  }
  return list;
}

/// Most tiles do just the same, so each different list of slices is kept once.
void describeLanes(Json& data, std::span<const WorkerEvent> slices, unsigned tiles) {
  std::vector<std::vector<std::uint64_t>> ofTile(tiles);
  for (const auto& [tile, worker, entry, begin, end, accounts] : slices) {
    auto& list = ofTile[indexOf(tile)];
    list.insert(list.end(), {indexOf(worker), entry, begin, end});
  }
  std::map<std::vector<std::uint64_t>, std::size_t> numbers;
  for (const auto& list : ofTile) {
    const auto [known, isNew] = numbers.try_emplace(list, numbers.size());
    if (isNew) data["lanes"].push_back(list);
    data["lanesOfTile"].push_back(known->second);
  }
}

}  // namespace

void Report::onStart(const Target& target, const Program& program) {
  target_ = target;
  for (const auto& [name, value] : program.globals) entryNames_.try_emplace(value, name);
}

void Report::onWorker(const WorkerEvent& event) {
  if (!isFull_ && slices_.size() < kMaxWorkerSlices) slices_.push_back(event);
}

void Report::onPhase(const PhaseEvent& event) {
  if (isFull_) return;
  steps_.push_back({event.phase, std::string(event.name), event.begin, event.end});
  isFull_ = steps_.size() >= kMaxPhases || slices_.size() >= kMaxWorkerSlices;
}

void Report::write(std::ostream& out, const ReportContents& contents) const {
  const RunStatistics& statistics = contents.statistics;
  Json data = {{"title", contents.title},
               {"tiles", target_.tiles},
               {"workers", target_.workers},
               {"megahertz", target_.clockMegahertz},
               {"memoryBytes", target_.memoryBytes},
               {"cycles", statistics.cycles()},
               {"steps", describeSteps(statistics)},
               {"causes", describeCauses(statistics.accounts())},
               {"source", describeSource(contents.source)},
               {"target", describeTarget(target_)},
               {"charts", describeCharts(contents.charts)},
               {"phases", Json::array()},
               {"entries", Json::object()},
               {"tables", Json::array()}};
  for (const auto& [phase, name, begin, end] : steps_) {
    data["phases"].push_back(
        {{"kind", nameOf(phase)}, {"name", name}, {"begin", begin}, {"end", end}});
  }
  for (const TileStatistics& tile : statistics.tiles) {
    data["tileCycles"].push_back(tile.computeCycles);
    data["tileBytes"].push_back(tile.bytes);
  }
  for (const auto& [address, name] : entryNames_) data["entries"][std::to_string(address)] = name;
  describeLanes(data, slices_, target_.tiles);
  if (const auto& histogram = contents.histogram) {
    data["histogram"] = {{"title", histogram->title},    {"axis", histogram->axis},
                         {"begin", histogram->begin},    {"width", histogram->binWidth},
                         {"counts", histogram->counts},  {"ideal", histogram->ideal},
                         {"caption", histogram->caption}};
  }
  for (const auto& [title, columns, rows] : contents.tables) {
    data["tables"].push_back({{"title", title}, {"columns", columns}, {"rows", rows}});
  }
  writePage(out, fmt::format("{}\n{}", kTilesJs, kRunJs), data);
}

void writeCurves(std::ostream& out, const Curves& curves) {
  writePage(out, kCurvesJs,
            {{"title", curves.title},
             {"settings", curves.settings},
             {"figures", curves.figures},
             {"rows", curves.rows},
             {"notes", curves.notes}});
}

}  // namespace tilesim
