#pragma once

#include <optional>

#include "ops/rounding_report.hpp"
#include "support/host_array.hpp"
#include "tilesim/isa/unit_design.hpp"
#include "tilesim/sim/gfloat_cast.hpp"

namespace tilesim {

RoundingReport reportQuantise(const GfloatCast& cast, const HostArray& input,
                              const HostArray& output);

/// An array on either side of a plain cast.
struct CastSide {
  const HostArray& array;
  /// If it holds quarter codes.
  std::optional<std::uint8_t> metadata;
};

/// There is none for a cast to bool or between 64-bit integers, which does not round.
/// Under stochastic rounding, `stochastic` is the design of the unit.
std::optional<RoundingReport> reportCast(const CastSide& from, const CastSide& to,
                                         const std::optional<RoundingDesign>& stochastic);

}  // namespace tilesim
