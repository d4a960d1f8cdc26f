#include "tilesim/traces/report.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <ostream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "report_files.hpp"
#include "tilesim/isa/matrix.hpp"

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
  replaceOnce(page, "/* Chart.js */", kChartLibrary);
  replaceOnce(page, R"("data.json")", text);
  out << page;
}

/// A long run takes the same few steps many times, so those of one name are added up.
Json describeSteps(const RunStatistics& statistics) {
  std::vector<StepStatistics> sums;
  std::map<std::pair<std::string_view, Phase>, std::size_t> places;
  for (const StepStatistics& step : statistics.steps) {
    const auto [place, isNew] = places.try_emplace({step.name, step.phase}, sums.size());
    if (isNew) sums.push_back({.name = step.name, .phase = step.phase});
    StepStatistics& sum = sums[place->second];
    sum.count += step.count;
    sum.cycles += step.cycles;
    sum.busyTileCycles += step.busyTileCycles;
    sum.accounts += step.accounts;
  }
  Json steps = Json::array();
  for (const StepStatistics& step : sums) {
    Json causes;
    for (const Cause cause : kCauses) causes[std::string(nameOf(cause))] = step.accounts[cause];
    steps.push_back({{"name", step.name},
                     {"kind", nameOf(step.phase)},
                     {"count", step.count},
                     {"cycles", step.cycles},
                     {"busy", step.busyTileCycles},
                     {"causes", causes}});
  }
  return steps;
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

Json describe(const LineChart::Line& line) {
  return {{"name", line.name}, {"values", line.values}, {"margins", line.margins}};
}

Json describe(const IntervalChart::Row& row) {
  return {{"name", row.name}, {"value", row.value}, {"margin", row.margin}};
}

Json describe(const Histogram& histogram) {
  return {{"title", histogram.title},     {"axis", histogram.axis},
          {"begin", histogram.begin},     {"width", histogram.binWidth},
          {"counts", histogram.counts},   {"ideal", histogram.ideal},
          {"caption", histogram.caption}, {"idealName", histogram.idealName},
          {"labels", histogram.labels}};
}

Json describe(const ReportTable& table) {
  return {{"title", table.title}, {"columns", table.columns}, {"rows", table.rows}};
}

Json describe(const ReportVerdict& verdict) {
  constexpr std::array kKinds = {"failure", "success", "result", "note"};
  return {{"kind", kKinds.at(static_cast<std::size_t>(verdict.kind))},
          {"text", verdict.text},
          {"details", verdict.details}};
}

Json describe(const LineChart& chart);
Json describe(const IntervalChart& chart);

template <typename Item>
Json describe(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(describe(item));
  return list;
}

Json describe(const LineChart& chart) {
  return {{"title", chart.title},           {"axis", chart.axis},
          {"valueAxis", chart.valueAxis},   {"places", chart.places},
          {"lines", describe(chart.lines)}, {"caption", chart.caption}};
}

Json describe(const IntervalChart& chart) {
  return {{"title", chart.title},
          {"axis", chart.axis},
          {"rows", describe(chart.rows)},
          {"caption", chart.caption}};
}

Json describeSettings(const ReportSettings& settings) {
  Json list = Json::array();
  for (const auto& [name, value] : settings) list.push_back({{"name", name}, {"value", value}});
  return list;
}

/// Numbers each different item, so that the page holds it once.
template <typename Item>
class Distinct {
 public:
  std::size_t numberOf(const Item& item) {
    const auto [known, isNew] = numbers_.try_emplace(item, numbers_.size());
    if (isNew) list.push_back(item);
    return known->second;
  }

  Json list = Json::array();

 private:
  std::map<Item, std::size_t> numbers_;
};

using FlatList = std::vector<std::uint64_t>;

/// Most tiles do just the same.
Json describeLanes(std::span<const WorkerEvent> slices, unsigned tiles) {
  std::vector<FlatList> ofTile(tiles);
  for (const auto& [tile, worker, entry, begin, end, accounts] : slices) {
    FlatList& list = ofTile[indexOf(tile)];
    list.insert(list.end(), {indexOf(worker), entry, begin, end});
  }
  Distinct<FlatList> lists;
  Json numbers = Json::array();
  for (const FlatList& list : ofTile) numbers.push_back(lists.numberOf(list));
  return {{"lists", std::move(lists.list)}, {"ofTile", numbers}};
}

/// The slowest and the fullest tile come first, in case there is no room for all.
Json describeMemory(const ReportContents& contents) {
  constexpr std::size_t kMostRegions = 100'000;
  const std::vector<TileStatistics>& tiles = contents.statistics.tiles;
  if (!contents.memoryOf || tiles.empty()) return nullptr;
  std::vector<unsigned> order(2 + tiles.size());
  const auto largest = [&](auto figure) {
    return static_cast<unsigned>(std::ranges::max_element(tiles, {}, figure) - tiles.begin());
  };
  order[0] = largest(&TileStatistics::computeCycles);
  order[1] = largest(&TileStatistics::bytes);
  std::iota(order.begin() + 2, order.end(), 0);

  Distinct<std::string> words;
  Distinct<FlatList> lists;
  Json numbers(tiles.size(), nullptr);
  for (std::size_t i = 0, regions = 0; i < order.size() && (i < 2 || regions < kMostRegions); ++i) {
    FlatList list;
    for (const auto& [kind, name, begin, bytes] : contents.memoryOf(TileId{order[i]})) {
      list.insert(list.end(), {words.numberOf(kind), words.numberOf(name), begin, bytes});
      ++regions;
    }
    numbers[order[i]] = lists.numberOf(list);
  }
  return {{"base", kMemoryBase},
          {"interleavedBase", kInterleavedBase},
          {"elementBytes", kElementBytes},
          {"words", std::move(words.list)},
          {"lists", std::move(lists.list)},
          {"ofTile", numbers}};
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
               {"matrix",
                {{"issues", statistics.matrix.issues},
                 {"unitIssues", statistics.matrix.unitIssues},
                 {"macs", statistics.matrix.macs},
                 {"units", kMatrixUnits}}},
               {"source", describeSource(contents.source)},
               {"target", describeTarget(target_)},
               {"chip", contents.chip},
               {"verdicts", describe(contents.verdicts)},
               {"settings", describeSettings(contents.settings)},
               {"intervals", describe(contents.intervals)},
               {"charts", describe(contents.charts)},
               {"histograms", describe(contents.histograms)},
               {"results", describe(contents.results)},
               {"tables", describe(contents.tables)},
               {"lanes", describeLanes(slices_, target_.tiles)},
               {"memory", describeMemory(contents)},
               {"phases", Json::array()},
               {"entries", Json::object()}};
  if (contents.histogram) data["histograms"].push_back(describe(*contents.histogram));
  for (const auto& [phase, name, begin, end] : steps_) {
    data["phases"].push_back(
        {{"kind", nameOf(phase)}, {"name", name}, {"begin", begin}, {"end", end}});
  }
  for (const TileStatistics& tile : statistics.tiles) {
    data["tileCycles"].push_back(tile.computeCycles);
    data["tileBytes"].push_back(tile.bytes);
  }
  for (const auto& [address, name] : entryNames_) data["entries"][std::to_string(address)] = name;
  writePage(out, fmt::format("{}\n{}\n{}\n{}", kResultsJs, kCyclesJs, kTilesJs, kRunJs), data);
}

void writeCurves(std::ostream& out, const Curves& curves) {
  writePage(out, kCurvesJs,
            {{"title", curves.title},
             {"settings", curves.settings},
             {"figures", curves.figures},
             {"rows", curves.rows},
             {"notes", curves.notes},
             {"fixed", describeSettings(curves.fixed)}});
}

}  // namespace tilesim
