#pragma once

#include <optional>
#include <string>

#include "ops/law.hpp"
#include "ops/rounding_report.hpp"
#include "support/host_array.hpp"
#include "tilesim/traces/report.hpp"

namespace tilesim {

Histogram histogramOf(const RoundingReport& report);

/// Of the finite elements, if there are any.
std::optional<Histogram> histogramOf(const std::string& name, const HostArray& array,
                                     const std::optional<Law>& law);

}  // namespace tilesim
