#pragma once

#include <vector>

#include "ops/operation.hpp"

namespace tilesim {

/// The settings that lead to each built-in codelet.
std::vector<CodeletCheck> quantiseChecks();
std::vector<CodeletCheck> unpackChecks();

}  // namespace tilesim
