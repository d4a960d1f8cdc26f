#pragma once

#include <string_view>

#include "tilesim/sim/gfloat_cast.hpp"
#include "tilesim/sim/mx.hpp"

// Settings as people type them, in any letter case. An `Error` lists the choices.
namespace tilesim {

RoundMode parseRoundMode(std::string_view text);
FewBitScheme parseFewBitScheme(std::string_view text);
/// popfloat's "INVALID" means that there is no noise, and so does "none".
std::optional<NoiseDensity> parseNoiseDensity(std::string_view text);

/// As the key `specials` of a format takes it.
std::string_view nameOf(SpecialCodes codes);

/// In the order of `MxFormat`.
std::span<const std::string_view> mxFormatNames();
/// Empty for any other text.
std::optional<MxFormat> findMxFormat(std::string_view text);

}  // namespace tilesim
