#pragma once

#include "assembler/object.hpp"

namespace tilesim::assembly {

/// Reads a source through its macros, loops, conditionals and includes, into `object`.
void expand(const Source& source, const AssemblyOptions& options, Diagnostics& diagnostics,
            Object& object);

}  // namespace tilesim::assembly
