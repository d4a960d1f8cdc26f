#pragma once

#include <filesystem>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "run/exec_job.hpp"
#include "run/job.hpp"
#include "run/model_job.hpp"
#include "support/table.hpp"
#include "tilesim/traces/report.hpp"

namespace tilesim {

/// All that a finished job has to tell, to any front end.
struct Summary {
  struct Output {
    std::string name;
    HostArray array;
    std::optional<std::filesystem::path> file;
    /// The narrow float format, if the elements are its codes.
    std::optional<std::string> codesOf;
  };

  struct Replicas {
    unsigned count;
    ir::RngState rngState;
    std::vector<ir::Label> labels;
    std::vector<ir::RandomState> randomStates;
  };

  std::string operation;
  Settings options;
  std::string subject;  // "dropout: float32 [8, 128]"
  RunSettings settings;
  std::optional<Replicas> replicas;
  RunStatistics statistics;  // Of replica 0.
  Activity activity;
  HostSeconds seconds;
  std::string_view comparedWith;  // Empty if nothing was.
  std::optional<std::string> mismatch;
  std::optional<RoundingReport> rounding;
  /// What the first output should follow.
  std::optional<Law> law;
  std::vector<Output> outputs;
  std::vector<std::string> notes;
  std::vector<AnnotatedFile> source;  // If the run was profiled.

  // The front end adds these.
  std::optional<std::vector<Finding>> findings;
  std::vector<std::string> traceFiles;
  std::optional<std::string> reportFile;
  double totalSeconds = 0;
  bool showsProfile = false;
};

/// These run a job, and throw as `runJob` does.
Summary summarise(const Job& job);
Summary summarise(const ExecJob& job);
Summary summarise(const ModelJob& job);
/// `job` is what `replicate` made of `original`.
Summary summarise(const ModelJob& job, const Job& original);

/// The share of the chip's tile-cycles that were busy.
double utilisation(const StepStatistics& step, const Target& target);
StepStatistics totalOf(const RunStatistics& statistics);
double simulatedSeconds(const Summary& summary);

/// Rows of a name and a value.
Table factsOf(const Summary& summary);

/// With a heading row, if there are any labels.
Table labelsOf(const Summary& summary);

std::string asTable(const Summary& summary);
std::string asJson(const Summary& summary);
/// `watcher` must have observed the run.
void writeReport(std::ostream& out, const Summary& summary, const Report& watcher);

}  // namespace tilesim
