#pragma once

#include "tilesim/codelets/code_image.hpp"
#include "tilesim/isa/aliases.hpp"

namespace tilesim {

/// Those of the `CodeImage` with the same arguments.
AliasTable findAliases(std::span<const Codelet> codelets, const TileParameters& tile);

}  // namespace tilesim
