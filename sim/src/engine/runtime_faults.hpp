#pragma once

#include "compiler/compiler.hpp"
#include "tilesim/model/tile_fault.hpp"
#include "tilesim/model/tile_view.hpp"

namespace tilesim {

/// Whether it is in one of the routines that compiled code calls.
bool isInRuntime(const FaultReport& report);

/// A line of a run-time routine means little to a user, and so does an address past the end of
/// their code. For a fault in either place, this throws the same fault with the user's own line.
void explainFault(const TileFault& fault, const Executable& executable, const TileView& tile);

}  // namespace tilesim
