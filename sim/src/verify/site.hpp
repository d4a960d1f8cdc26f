#pragma once

#include <string>

#include "tilesim/isa/program.hpp"
#include "tilesim/model/ids.hpp"

namespace tilesim {

/// One execution of an instruction.
struct Site {
  TileId tile;
  ContextId context;
  Cycles cycle;
  const Instruction* instruction;
};

/// "worker 3", or "the supervisor".
std::string describe(ContextId context);

/// "tile 0, worker 3, cycle 412, update.S:31 `st32 $a0, $m1, $mzero, 0`"
std::string describe(const Site& site, const Program& program);

}  // namespace tilesim
