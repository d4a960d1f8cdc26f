#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tilesim/isa/unit_design.hpp"

namespace tilesim {

/// Test vectors for the "generator", "rmask" or "rounding" unit, as a file for Verilog's $readmemh.
/// The unit's corner cases come first, and then `count` random ones.
std::string unitVectors(std::string_view unit, const UnitDesigns& designs, std::uint64_t seed,
                        std::size_t count);

}  // namespace tilesim
