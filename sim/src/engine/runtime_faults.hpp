#pragma once

#include "compiler/compiler.hpp"
#include "tilesim/model/tile_fault.hpp"
#include "tilesim/model/tile_view.hpp"

namespace tilesim {

/// Whether it is in one of the routines that compiled code calls.
bool isInRuntime(const FaultReport& report);

/// A line of a run-time routine means little to a user. For a fault in one, this throws the same
/// fault, with the user's line that called it and what the trap stands for.
void explainIfInRuntime(const TileFault& fault, const Executable& executable, const TileView& tile);

}  // namespace tilesim
