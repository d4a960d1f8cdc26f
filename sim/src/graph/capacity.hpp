#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tilesim/model/target.hpp"
#include "tilesim/sim/tensor.hpp"

// Refusals of what cannot fit, to be made before the memory is taken.
namespace tilesim {

/// Returns the number of elements.
std::size_t checkFitsChip(const Target& target, Type type, const Shape& shape,
                          std::string_view name);

/// Tile memory is mapped lazily, so without this the kernel would kill the process later.
void checkFitsHost(std::uint64_t bytes);

}  // namespace tilesim
