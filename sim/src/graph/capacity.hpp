#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tilesim/model/target.hpp"
#include "tilesim/sim/tensor.hpp"

// These throw an `Error` for what cannot fit. Call them before taking the memory.
namespace tilesim {

/// Returns the number of elements.
std::size_t checkFitsChip(const Target& target, Type type, const Shape& shape,
                          std::string_view name);

/// Tile memory is mapped lazily, so without this the kernel would kill the process later.
void checkFitsHost(std::uint64_t bytes);

/// So many take about 4 GB of the host's memory.
inline constexpr std::size_t kMaxVertices = std::size_t{1} << 23;

void checkVertexCount(std::size_t vertices);

}  // namespace tilesim
