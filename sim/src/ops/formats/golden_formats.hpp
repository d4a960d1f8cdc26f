#pragma once

#include "tilesim/golden/quantise.hpp"
#include "tilesim/sim/gfloat_cast.hpp"

namespace tilesim {

golden::GenericFormat toGolden(const FloatFormat& format);
golden::Rounding toGolden(const RoundConfig& rounding);

/// What `castNativeToGfloat` must give.
golden::Array castInGolden(golden::Chip& chip, const golden::Layout& layout,
                           const golden::Array& input, const GfloatCast& cast);

}  // namespace tilesim
