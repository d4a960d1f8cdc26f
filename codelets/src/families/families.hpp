#pragma once

#include <vector>

#include "tilesim/codelets/builtins.hpp"

namespace tilesim {

// Each family declares its variants in a file of this folder, and is listed in builtins.cpp.

std::vector<Codelet> copyCodelets();
std::vector<Codelet> randomCodelets();

}  // namespace tilesim
