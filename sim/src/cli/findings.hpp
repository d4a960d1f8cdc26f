#pragma once

#include <span>
#include <string>

#include "tilesim/sim/checker.hpp"

namespace tilesim::cli {

/// "no findings", "1 FINDING", ...
std::string countFindings(std::span<const Finding> findings);

/// The first twenty, as messages.
void printFindings(std::span<const Finding> findings);

}  // namespace tilesim::cli
