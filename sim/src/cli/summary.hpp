#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "registry/job.hpp"

namespace tilesim::cli {

/// What `run` reports.
struct Summary {
  const Job& job;
  const JobResult& result;
  std::optional<std::filesystem::path> outputFile;
  std::vector<std::string> traceFiles;
  double totalSeconds = 0;
};

std::string asTable(const Summary& summary);
std::string asJson(const Summary& summary);

}  // namespace tilesim::cli
