#pragma once

#include <iosfwd>
#include <span>
#include <vector>

#include "support/input_file.hpp"
#include "tilesim/sim/session.hpp"

// JSON: {"format": 1, "tiles": T, "workers": W, "replicas": [{"seeds": [...], "identical": [...],
// "differing": [...]}, ...]}, where each list is of 32-bit words.
namespace tilesim {

/// Refuses states that are not for a chip of that size.
std::vector<ir::RandomState> readRandomStates(InputFile file, const Target& target);
void writeRandomStates(std::ostream& out, std::span<const ir::RandomState> states,
                       const Target& target);

}  // namespace tilesim
