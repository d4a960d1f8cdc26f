#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

#include "ops/rounding_report.hpp"
#include "support/table.hpp"

// The part of a summary that tells how a cast rounded.
namespace tilesim {

/// Adds rows of a name and a value.
void addErrors(Table& facts, const RoundingErrors& errors);

/// With an empty line before it; or nothing, if there are no outcomes.
std::string outcomeTable(const RoundingReport& report);

nlohmann::ordered_json toJson(const RoundingReport& report);

}  // namespace tilesim
