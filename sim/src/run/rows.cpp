#include "run/rows.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace tilesim {
namespace {

struct Column {
  std::string_view name;
  std::string (*cell)(const Summary&);
};

template <Phase Kind>
std::string cyclesIn(const Summary& summary) {
  return fmt::to_string(summary.statistics.cycles(Kind));
}

template <auto RoundingErrors::* Figure>
std::string errorFigure(const Summary& summary) {
  return summary.rounding ? fmt::to_string(summary.rounding->errors.*Figure) : "";
}

std::string fullestTileBytes(const Summary& summary) {
  return fmt::to_string(
      std::ranges::max(summary.statistics.tiles, {}, &TileStatistics::bytes).bytes);
}

std::string overallUtilisation(const Summary& summary) {
  return fmt::format("{:.6f}", utilisation(totalOf(summary.statistics), summary.settings.target));
}

constexpr auto kColumns = std::to_array<Column>({
    {"cycles_total", [](const Summary& run) { return fmt::to_string(run.statistics.cycles()); }},
    {"cycles_compute", cyclesIn<Phase::Compute>},
    {"cycles_exchange", cyclesIn<Phase::Exchange>},
    {"cycles_sync", cyclesIn<Phase::Sync>},
    {"simulated_seconds", [](const Summary& run) { return fmt::to_string(simulatedSeconds(run)); }},
    {"instructions",
     [](const Summary& run) { return fmt::to_string(run.statistics.instructions); }},
    {"utilisation", overallUtilisation},
    {"fullest_tile_bytes", fullestTileBytes},
    {"mean_error_ulp", errorFigure<&RoundingErrors::meanUlp>},
    {"rms_error_ulp", errorFigure<&RoundingErrors::rmsUlp>},
    {"max_error_ulp", errorFigure<&RoundingErrors::maxUlp>},
    {"rms_error", errorFigure<&RoundingErrors::rms>},
    {"overflowed", errorFigure<&RoundingErrors::overflowed>},
    {"flushed", errorFigure<&RoundingErrors::flushed>},
});

SweepRow rowOf(std::string_view status, auto cellFor, std::string_view reason) {
  SweepRow row = {std::string(status)};
  for (const Column& column : kColumns) row.emplace_back(cellFor(column));
  row.emplace_back(reason);
  return row;
}

}  // namespace

SweepRow figureNames() {
  return rowOf("status", [](const Column& column) { return column.name; }, "reason");
}

SweepRow figuresOf(const Summary& summary) {
  return rowOf(
      summary.mismatch ? "mismatch" : kStatusOk,
      [&](const Column& column) { return column.cell(summary); }, summary.mismatch.value_or(""));
}

SweepRow failureRow(std::string_view reason) {
  return rowOf("failed", [](const Column& /*column*/) { return ""; }, reason);
}

}  // namespace tilesim
