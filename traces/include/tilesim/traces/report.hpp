#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tilesim/model/observer.hpp"
#include "tilesim/traces/annotated_source.hpp"

// HTML pages that need no other file and no network. All text stays text.
namespace tilesim {

/// With no counts, only its title and caption are shown.
struct Histogram {
  std::string title;
  std::string axis;
  /// The bins are equally wide, and the first starts here.
  double begin = 0;
  double binWidth = 1;
  std::vector<std::uint64_t> counts;
  /// What each bin should hold, if that is known.
  std::vector<double> ideal;
  std::string caption;
  std::string idealName = "ideal";
  /// If there are any, each bin holds just the value that its label names.
  std::vector<std::string> labels = {};
};

struct ReportTable {
  std::string title;
  /// Empty for a table without a heading row.
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> rows;
};

/// Lines over a logarithmic axis.
struct LineChart {
  struct Line {
    std::string name;
    /// One for each place. A NaN is left out.
    std::vector<double> values;
    /// If there are any, a band reaches this far on both sides.
    std::vector<double> margins = {};
  };

  std::string title;
  std::string axis;
  std::string valueAxis;
  std::vector<double> places;
  std::vector<Line> lines;
  std::string caption;
};

/// Figures that would ideally be zero, each with its uncertainty.
struct IntervalChart {
  struct Row {
    std::string name;
    double value = 0;
    double margin = 0;
  };

  std::string title;
  std::string axis;
  std::vector<Row> rows;
  std::string caption;
};

/// What a reader should know first.
struct ReportVerdict {
  enum class Kind : std::uint8_t { Failure, Success, Result, Note };

  Kind kind;
  std::string text;
  std::vector<std::string> details = {};
};

struct MemoryRegion {
  std::string kind;  // Regions of one kind share a row of the map.
  std::string name;
  Address begin = 0;
  std::uint32_t bytes = 0;
};

/// Names and their values.
using ReportSettings = std::vector<std::pair<std::string, std::string>>;

/// What a report shows, beside what it has observed.
struct ReportContents {
  std::string title;
  const RunStatistics& statistics;
  std::span<const AnnotatedFile> source;
  std::optional<Histogram> histogram;
  std::vector<ReportTable> tables;

  // These come before the cycles, in this order.
  std::vector<ReportVerdict> verdicts = {};
  ReportSettings settings = {};
  std::vector<IntervalChart> intervals = {};
  std::vector<LineChart> charts = {};
  std::vector<Histogram> histograms = {};
  std::vector<ReportTable> results = {};

  /// Which chip the cycles are of, if there were several: "replica 0".
  std::string chip = {};
  /// A tile's regions, by rising address. Of a large program only some tiles are asked for.
  std::function<std::vector<MemoryRegion>(TileId)> memoryOf = {};
};

/// Watches one run, and afterwards writes a page about it. Of a long run it keeps the start.
class Report final : public Observer {
 public:
  static constexpr std::size_t kMaxPhases = 5'000;
  static constexpr std::size_t kMaxWorkerSlices = 500'000;

  Interest interestIn(TileId /*tile*/) const override { return {.workers = true}; }
  void onStart(const Target& target, const Program& program) override;
  void onWorker(const WorkerEvent& event) override;
  void onPhase(const PhaseEvent& event) override;

  void write(std::ostream& out, const ReportContents& contents) const;

 private:
  struct Step {
    Phase phase;
    std::string name;
    Cycles begin;
    Cycles end;
  };

  Target target_;
  std::map<std::int64_t, std::string> entryNames_;
  std::vector<Step> steps_;
  std::vector<WorkerEvent> slices_;
  bool isFull_ = false;
};

/// A table of experiments. Each row has a cell for each setting, and then one for each figure.
struct Curves {
  std::string title;
  std::vector<std::string> settings;
  std::vector<std::string> figures;
  std::vector<std::vector<std::string>> rows;
  /// What the reader should know before trusting them.
  std::vector<std::string> notes = {};
  /// What all the rows have in common.
  ReportSettings fixed = {};
};

/// Plots each figure that varies against one of the settings, with a line for each combination of
/// the others. The reader can choose that setting; at first it is the one with the most values,
/// of those that change anything. Figures called NAME_low and NAME_high are drawn as the error bars
/// of NAME. If there is one called "status", a row where it is not "ok" is marked as failed, for
/// its "reason".
void writeCurves(std::ostream& out, const Curves& curves);

}  // namespace tilesim
