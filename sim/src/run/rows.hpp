#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/summary.hpp"

// What a sweep says about each point, after its settings. Nothing depends on the host.
namespace tilesim {

using SweepRow = std::vector<std::string>;

inline constexpr std::string_view kStatusOk = "ok";

/// The first is the status, and the last the reason for it.
SweepRow figureNames();

SweepRow figuresOf(const Summary& summary);
SweepRow failureRow(std::string_view reason);

}  // namespace tilesim
