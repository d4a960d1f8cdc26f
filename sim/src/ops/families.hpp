#pragma once

#include <vector>

#include "ops/operation.hpp"

namespace tilesim {

// Each family has a file in this folder, and is listed in operation.cpp.

std::vector<Operation> randomOperations();
std::vector<Operation> castOperations();
std::vector<Operation> quantiseOperations();
std::vector<Operation> accumulateOperations();
std::vector<Operation> fillOperations();
std::vector<Operation> matmulOperations();
std::vector<Operation> elementwiseOperations();
std::vector<Operation> sumOperations();

/// For `verify` only: a fill with gaps, which is what reaches the 2D codelets.
Operation fillRunsProbe();
/// These reduce the middle axis of three, which `verify` cannot reach with its flat inputs.
Operation sumBlocksProbe();
Operation maxBlocksProbe();
/// Leaves the operands in row-major order, so that y has to be transposed.
Operation linearMatmulProbe();

/// Each of the formats, with the same other settings.
CodeletCheck forFormats(std::string codelet, Type type, std::initializer_list<const char*> formats,
                        const Settings& others = {});

/// The settings that lead to each built-in codelet.
std::vector<CodeletCheck> quantiseChecks();
std::vector<CodeletCheck> unpackChecks();

}  // namespace tilesim
