#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cli/workload.hpp"
#include "report/trace_files.hpp"
#include "support/stopwatch.hpp"

namespace tilesim {

/// The workload's flags, and those that a `Runner` reads.
Syntax runnerSyntax(std::string_view command, const Workload& workload);

/// Takes one job from its flags to its files.
class Runner {
 public:
  /// Opens every file, so that a bad path is found before the simulation starts.
  Runner(const Arguments& arguments, PreparedJob job, const Stopwatch& sinceStart);

  /// Simulates, and drafts the files. If that throws they stay as they were, but for the traces of
  /// a fault, which show how far the run got. An interrupt's are kept too, but replace nothing.
  Summary run(std::vector<Observer*> observers);

  /// Puts the files in their places. Until then, a failure still leaves earlier ones as they were.
  void commit() { files_.commit(); }

  /// From --check, even if `run` threw.
  const std::vector<Finding>& findings() const { return findings_; }
  bool usesStandardOutput() const { return files_.usesStandardOutput(); }

 private:
  Summary simulateAndSave();

  const Arguments& arguments_;
  Stopwatch stopwatch_;
  PreparedJob job_;
  OutputFiles files_;
  std::map<std::size_t, OutputFile*> outputs_;
  TraceFiles traces_;
  OutputFile* reportFile_ = nullptr;
  OutputFile* statesFile_ = nullptr;
  Report report_;
  std::vector<Finding> findings_;
};

}  // namespace tilesim
