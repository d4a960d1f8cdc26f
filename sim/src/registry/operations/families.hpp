#pragma once

#include <vector>

#include "registry/operation.hpp"

namespace tilesim {

// Each family has a file in this folder, and is listed in ../operations.cpp.

std::vector<Operation> uniformOperations();
std::vector<Operation> dropoutOperations();
std::vector<Operation> castOperations();
std::vector<Operation> quantiseOperations();

}  // namespace tilesim
