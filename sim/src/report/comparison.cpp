#include "report/comparison.hpp"

#include <fmt/core.h>

#include "support/parse.hpp"

namespace tilesim {
namespace {

constexpr std::string_view kLogHeading = "# tilesim instruction log, format ";
constexpr int kLogFormat = 1;

bool isLog(const LineReader& file) {
  const std::string_view start = trim(*file.peek());
  if (start.starts_with('{')) return false;
  if (!start.starts_with(kLogHeading)) {
    throw Error(file.name() + " is neither an instruction log nor a summary from --json");
  }
  const std::string_view format = start.substr(kLogHeading.size());
  if (format == std::to_string(kLogFormat)) return true;
  throw Error(fmt::format("{}: {}", file.name(), unknownFormat(format, kLogFormat).what()));
}

}  // namespace

Comparison compareFiles(const std::filesystem::path& first, const std::filesystem::path& second) {
  LineReader a(first);
  LineReader b(second);
  const bool areLogs = isLog(a);
  if (isLog(b) != areLogs) {
    throw Error(fmt::format("{} is a log and {} is a summary, so they cannot be compared",
                            (areLogs ? a : b).name(), (areLogs ? b : a).name()));
  }
  return areLogs ? compareLogs(a, b) : compareSummaries(a, b);
}

}  // namespace tilesim
