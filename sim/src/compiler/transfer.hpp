#pragma once

#include <string>
#include <vector>

#include "compiler/compilation.hpp"
#include "compiler/moves.hpp"

namespace tilesim {

/// Plans the exchange and then the copy vertices that carry out the moves, which must not write
/// what any of them reads or writes.
PlannedStep planTransfer(Compilation& compilation, const std::vector<Move>& moves,
                         std::string exchangeName, std::string computeName);

}  // namespace tilesim
