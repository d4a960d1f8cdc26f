#pragma once

#include <memory>
#include <vector>

#include "cli/arguments.hpp"
#include "run/job.hpp"
#include "support/gzip_stream.hpp"
#include "support/output_file.hpp"
#include "tilesim/traces/trace.hpp"

namespace tilesim {

FlagGroup traceFlags();

/// The traces that a command's flags ask for, each on its way to a file.
class TraceFiles {
 public:
  /// Clocks the tiles that a waveform shows.
  TraceFiles(const Arguments& arguments, RunSettings& settings, OutputFiles& files);

  std::vector<Observer*> observers() const;

  /// Completes each trace, and tells the user what it had to leave out.
  void finish();

  /// Finishes and commits them alone, for a run that has no other results.
  void keep();
  /// Likewise for a run that was stopped, but no earlier file is replaced.
  void keepParts();

 private:
  struct Entry {
    OutputFile& file;
    std::unique_ptr<GzipStream> gzip;
    std::unique_ptr<Trace> trace;
  };

  const Caller& caller_;
  std::vector<Entry> entries_;
};

}  // namespace tilesim
