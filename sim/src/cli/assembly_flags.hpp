#pragma once

#include "cli/arguments.hpp"
#include "tilesim/sim/assembly_files.hpp"

namespace tilesim {

FlagGroup preprocessorFlags();

/// The operands, with -I and -D. Warnings go to standard error.
AssemblyFiles readAssemblyFiles(const Arguments& arguments);

/// What --stack gives, if anything.
std::optional<std::uint32_t> readStackBytes(const Arguments& arguments);

}  // namespace tilesim
