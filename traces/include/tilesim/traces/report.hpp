#pragma once

#include <cstdint>
#include <iosfwd>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tilesim/model/observer.hpp"
#include "tilesim/traces/annotated_source.hpp"

// HTML pages that need no other file and no network. All text stays text.
namespace tilesim {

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
  std::vector<double> places;
  std::vector<Line> lines;
  std::string caption;
};

/// What a report shows, beside what it has observed.
struct ReportContents {
  std::string title;
  const RunStatistics& statistics;
  std::span<const AnnotatedFile> source;
  std::optional<Histogram> histogram;
  std::vector<ReportTable> tables;
  std::vector<LineChart> charts = {};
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
};

/// Plots each figure that varies against one of the settings, with a line for each combination of
/// the others. The reader can choose that setting; at first it is the one with the most values.
/// Figures called NAME_low and NAME_high are drawn as the error bars of NAME.
void writeCurves(std::ostream& out, const Curves& curves);

}  // namespace tilesim
