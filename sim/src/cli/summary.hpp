#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "registry/job.hpp"
#include "tilesim/traces/annotated_source.hpp"

namespace tilesim::cli {

/// What `run` and `exec` report.
struct Summary {
  struct Output {
    std::string name;
    const HostArray* array;
    std::optional<std::filesystem::path> file;
  };

  std::string_view operation;
  Settings options;
  std::string subject;  // "dropout: float32 [8, 128]"
  const RunSettings& settings;
  const RunStatistics& statistics;
  HostSeconds seconds;
  std::string_view comparedWith;  // Empty if nothing was.
  std::optional<std::string> mismatch;
  std::optional<RoundingReport> rounding;

  std::vector<Output> outputs;
  std::vector<std::string> traceFiles;
  double totalSeconds = 0;
  bool showsProfile = false;
  std::vector<AnnotatedFile> source;
};

std::string asTable(const Summary& summary);
std::string asJson(const Summary& summary);

}  // namespace tilesim::cli
