#pragma once

namespace tilesim::bench {

/// Runs a clock with one empty SC_METHOD for each tile of a Mk2: the ceiling of any model that
/// gives a tile a process.
void runEmptyMethods(unsigned cycles);

}  // namespace tilesim::bench
