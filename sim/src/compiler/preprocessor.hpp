#pragma once

#include "tilesim/sim/assembly_files.hpp"

namespace tilesim {

/// Passes each file through `cpp`, and makes the results the codelet's sources.
void preprocessInto(Codelet& codelet, const AssemblyFiles& files, const Target& target);

}  // namespace tilesim
