#include "report/rounding_summary.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace tilesim {
namespace {

using Json = nlohmann::ordered_json;

/// Every input and value of a format is a float.
std::string textOf(double value) { return fmt::to_string(static_cast<float>(value)); }

Json toJson(double value) { return std::isfinite(value) ? Json(value) : Json(textOf(value)); }

Json toJson(const FormatValue& value) {
  Json json = {{"value", toJson(value.value)}};
  if (value.code) json["code"] = *value.code;
  return json;
}

}  // namespace

void addErrors(Table& facts, const RoundingErrors& errors) {
  if (errors.measured > 0) {
    facts.add({"mean error", fmt::format("{:.4g} ulp", errors.meanUlp)});
    facts.add({"RMS error", fmt::format("{:.4g} ({:.4g} ulp)", errors.rms, errors.rmsUlp)});
    facts.add({"largest error", fmt::format("{:.4g} ulp", errors.maxUlp)});
  }
  facts.add({"overflowed", fmt::to_string(fmt::group_digits(errors.overflowed))});
  facts.add({"flushed to zero", fmt::to_string(fmt::group_digits(errors.flushed))});
}

std::string outcomeTable(const RoundingReport& report) {
  const std::vector<RoundingOutcome>& outcomes = report.outcomes;
  if (outcomes.empty()) return "";
  const bool repeats = std::ranges::any_of(outcomes, [](auto& row) { return row.count > 1; });
  const auto code = [](const FormatValue& value) {
    return value.code ? fmt::format("0x{:0{}X}", *value.code, *value.code > 0xFF ? 4 : 2) : "";
  };
  Table table("rrlrllrlr");
  table.add({"input", "below", "", "above", "", "P(above)", "result", "", repeats ? "count" : ""});
  for (const RoundingOutcome& row : outcomes) {
    table.add({textOf(row.input), textOf(row.below.value), code(row.below), textOf(row.above.value),
               code(row.above), fmt::to_string(row.probabilityAbove), textOf(row.result.value),
               code(row.result), repeats ? fmt::to_string(fmt::group_digits(row.count)) : ""});
  }
  return '\n' + table.text();
}

Json toJson(const RoundingReport& report) {
  const RoundingErrors& errors = report.errors;
  Json json = {{"measured", errors.measured},    {"mean_error_ulp", errors.meanUlp},
               {"rms_error", errors.rms},        {"rms_error_ulp", errors.rmsUlp},
               {"max_error_ulp", errors.maxUlp}, {"overflowed", errors.overflowed},
               {"flushed", errors.flushed},      {"histogram", errors.histogram}};
  for (const RoundingOutcome& row : report.outcomes) {
    json["outcomes"].push_back({{"input", toJson(row.input)},
                                {"below", toJson(row.below)},
                                {"above", toJson(row.above)},
                                {"probability_above", row.probabilityAbove},
                                {"result", toJson(row.result)},
                                {"count", row.count}});
  }
  return json;
}

}  // namespace tilesim
