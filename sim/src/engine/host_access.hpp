#pragma once

#include <cstddef>
#include <span>

#include "compiler/compiler.hpp"
#include "tilesim/model/simulation.hpp"

namespace tilesim {

// Both check the view and the number of bytes first.

void writeToTiles(Simulation& simulation, const Executable& executable, const Tensor& tensor,
                  std::span<const std::byte> bytes);

void readFromTiles(Simulation& simulation, const Executable& executable, const Tensor& tensor,
                   std::span<std::byte> bytes);

}  // namespace tilesim
