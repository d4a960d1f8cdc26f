#pragma once

#include <filesystem>
#include <string>

#include "report/line_reader.hpp"

namespace tilesim {

struct Comparison {
  bool differs = false;
  std::string text;
};

/// Two instruction logs, or two JSON summaries. Their contents say which.
Comparison compareFiles(const std::filesystem::path& first, const std::filesystem::path& second);

/// Finds the first line that differs.
Comparison compareLogs(LineReader& first, LineReader& second);

/// Lists the change in each step, and the settings and results that differ.
Comparison compareSummaries(LineReader& first, LineReader& second);

}  // namespace tilesim
