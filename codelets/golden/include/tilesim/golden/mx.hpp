#pragma once

#include <cstdint>

#include "tilesim/golden/quantise.hpp"

// OCP's microscaling formats: blocks of 32 along the last axis, each with a power of two.
namespace tilesim::golden {

enum class MxFormat : std::uint8_t { Fp8E4M3, Fp8E5M2, Fp6E3M2, Fp6E2M3, Fp4E2M1, Int8 };

/// Both are uint8.
struct MxCodes {
  Array elements;
  Array scales;
};

/// The code of the scale for a block of that largest magnitude, which is NaN if any element is.
std::uint8_t mxScaleCode(MxFormat format, double largestMagnitude);

/// The elements always saturate.
MxCodes packMx(Chip& chip, const Layout& layout, const Array& input, MxFormat format,
               Rounding rounding, const Array* randomBits = nullptr);

/// To floats.
Array unpackMx(const Chip& chip, MxFormat format, const MxCodes& codes);

}  // namespace tilesim::golden
