#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "report/summary.hpp"
#include "run/request.hpp"
#include "support/timing.hpp"
#include "tilesim/traces/trace.hpp"

namespace tilesim {

/// The text of one of the files of the request's code, as a `SourceFinder` gives it.
std::optional<std::string> findSource(const Request& request, const std::string& name);

/// Keeps what a request asks for of one run: its outputs, traces, findings and report.
class Recorder {
 public:
  /// Opens every file, so that a bad path is found before the simulation starts. It sets the job
  /// to profile and to clock tiles, as far as those need. Notes go to `notes`.
  Recorder(const Request& request, Job& job, const InputPaths& inputs,
           std::vector<std::string>& notes);

  /// To be given to `runJob`.
  Watchers watchers();
  bool usesStandardOutput() const { return files_.usesStandardOutput(); }
  /// Also after a run that threw.
  const std::vector<Finding>& findings() const { return findings_; }

  /// Drafts the files. Until `commit`, a failure leaves earlier ones as they were.
  Summary save(Result result, const Stopwatch& sinceStart);
  void commit() { files_.commit(); }
  /// For the handler of a run that threw. A fault's traces are kept, since they show how far it
  /// got. An interrupt's are too, but replace nothing, and nor do a halted codelet's buffers.
  void keepTraces(const Error& error);

 private:
  struct TraceFile {
    OutputFile& file;
    std::unique_ptr<std::ostream> gzip;
    std::unique_ptr<Trace> trace;
  };

  void openTraces(RunSettings& settings);
  void finishTraces();
  void keepBuffers(const CodeletFault& fault);

  const Request& request_;
  const Job& job_;
  std::vector<std::string>& notes_;
  OutputFiles files_;
  std::map<std::size_t, OutputFile*> outputs_;
  std::deque<TraceFile> traces_;
  OutputFile* reportFile_ = nullptr;
  OutputFile* statesFile_ = nullptr;
  std::optional<Report> report_;
  std::vector<Finding> findings_;
};

}  // namespace tilesim
