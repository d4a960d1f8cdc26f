#pragma once

#include "support/host_array.hpp"
#include "tilesim/sim/engine.hpp"

// Between a file and the tiles, an array need never be whole in the host's memory.
namespace tilesim {

void streamToTiles(const HostArray& array, Engine& engine, const Tensor& tensor);

/// An array that owns the engine, and reads the tensor from it only on demand.
HostArray leaveOnTiles(Engine engine, const Tensor& tensor);

}  // namespace tilesim
