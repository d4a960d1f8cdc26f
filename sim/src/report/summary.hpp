#pragma once

#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "run/request.hpp"
#include "support/text.hpp"
#include "tilesim/traces/report.hpp"

namespace tilesim {

/// A job's result, and what was kept of it.
struct Summary : Result {
  const Job& job;
  /// For each output.
  std::vector<std::optional<std::string>> outputFiles;
  std::vector<std::string> traceFiles;
  std::optional<std::string> reportFile;
  /// The report, if one was asked for.
  std::string page;
  std::vector<AnnotatedFile> source;  // If the run was profiled.
  std::optional<std::vector<Finding>> findings;
  double totalSeconds = 0;
  bool showsProfile = false;
  /// An operation on one chip has no use for its labels.
  bool showsReplicas = false;
};

std::string asTable(const Summary& summary);
/// The registers, and the buffers that are small enough.
std::string asTable(const CodeletFault::Remains& remains);
std::string asJson(const Summary& summary);
/// `watcher` must have observed the run.
void writeReport(std::ostream& out, const Request& request, const Summary& summary,
                 const Report& watcher);

// What those three share.

/// Rows of a name and a value.
Table factsOf(const Summary& summary);
Table unitTable(const UnitActivity& units);
/// With a heading row, if the job is a codelet with any buffers.
Table placesOf(const Summary& summary);
/// With a heading row, if there are any labels.
Table labelsOf(const Summary& summary);
/// With a heading row, if there are any outcomes.
Table outcomesOf(const RoundingReport& report);

inline constexpr int kSummaryFormat = 1;
inline constexpr std::size_t kMostValuesShown = 64;

inline double ratio(std::uint64_t part, double whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / whole;
}

inline std::string_view labelName(bool identicalSeeds) {
  return identicalSeeds ? "IdenticalSeeds" : "DifferingSeeds";
}

/// 1,472
inline std::string grouped(std::uint64_t number) {
  return fmt::to_string(fmt::group_digits(number));
}

inline std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

inline std::string percent(std::uint64_t part, std::uint64_t whole) {
  return percent(ratio(part, static_cast<double>(whole)));
}

}  // namespace tilesim
