#pragma once

#include "tilesim/golden/quantise.hpp"
#include "tilesim/sim/gfloat_cast.hpp"

namespace tilesim {

golden::GenericFormat toGolden(const FloatFormat& format);
golden::Rounding toGolden(const RoundConfig& rounding);

/// What `castNativeToGfloat` must give.
golden::Array castInGolden(golden::Chip& chip, const golden::Layout& layout,
                           const golden::Array& input, const GfloatCast& cast,
                           const golden::Array* randomBits = nullptr);

// For an operation with a side output, whose elements follow those of its result.

golden::Layout firstElements(golden::Layout layout, std::size_t count);
golden::Array joined(const golden::Array& first, const golden::Array& second);

}  // namespace tilesim
