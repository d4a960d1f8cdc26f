#include "cli/findings.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "cli/console.hpp"

namespace tilesim::cli {

std::string countFindings(std::span<const Finding> findings) {
  if (findings.empty()) return "no findings";
  return fmt::format("{} FINDING{}", findings.size(), findings.size() == 1 ? "" : "S");
}

void printFindings(std::span<const Finding> findings) {
  const std::size_t shown = std::min<std::size_t>(findings.size(), 20);
  for (const Finding& finding : findings.first(shown)) printMessage(finding.message);
  if (shown < findings.size()) {
    printMessage(
        fmt::format("and {} more findings; --json lists them all", findings.size() - shown));
  }
}

}  // namespace tilesim::cli
