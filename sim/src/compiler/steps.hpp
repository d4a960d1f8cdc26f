#pragma once

#include <vector>

#include "compiler/compilation.hpp"
#include "tilesim/sim/program.hpp"

namespace tilesim {

// These check a program step and plan its supersteps, some of which may be empty.

std::vector<PlannedStep> planComputeSet(Compilation& compilation, const VertexSet& computeSet);

PlannedStep planCopy(Compilation& compilation, const program::Copy& copy);

}  // namespace tilesim
