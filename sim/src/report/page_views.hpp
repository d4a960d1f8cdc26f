#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "report/summary.hpp"

// The views of a run's page that are about its results.
namespace tilesim {

/// For a run whose rounding was measured: a verdict on its bias, and the charts and tables behind
/// it.
void addErrorViews(ReportContents& contents, const Summary& summary);

/// A histogram of each output or, for a codelet, of each buffer that it wrote.
void addValueViews(ReportContents& contents, const Summary& summary);

/// "1,472 tiles"
inline std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

/// For the end of a title, to say whose outputs a view pools.
inline std::string overAllReplicas(const Summary& summary) {
  const unsigned replicas = summary.job.settings.replicas;
  return replicas == 1   ? ""
         : replicas == 2 ? ", over both replicas"
                         : fmt::format(", over all {} replicas", replicas);
}

/// Adds a table whose first row is its heading, unless it is empty.
inline void addTable(std::vector<ReportTable>& tables, std::string title, const Table& table) {
  const auto& rows = table.rows();
  if (!rows.empty()) tables.push_back({std::move(title), rows[0], {rows.begin() + 1, rows.end()}});
}

}  // namespace tilesim
