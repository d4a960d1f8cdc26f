#include "graph/capacity.hpp"

#include <fmt/core.h>
#include <sys/sysinfo.h>

#include "support/shape.hpp"

namespace tilesim {

std::size_t checkFitsChip(const Target& target, Type type, const Shape& shape,
                          std::string_view name) {
  const std::size_t elements = countElements(shape);
  const std::size_t perTile = ceilDiv(elements, target.tiles) * sizeOf(type);
  if (perTile > target.memoryBytes) {
    throw Error(fmt::format(
        "'{}' ({} {}) does not fit: even spread evenly, it needs {} bytes on tile 0, which has {}",
        name, nameOf(type), describeShape(shape), perTile, target.memoryBytes));
  }
  return elements;
}

void checkFitsHost(std::uint64_t bytes) {
  struct sysinfo host{};
  sysinfo(&host);
  const std::uint64_t present = (std::uint64_t{host.totalram} + host.totalswap) * host.mem_unit;
  if (bytes <= present) return;
  throw Error(fmt::format("the simulation needs about {} MiB of memory, and the host has {} MiB",
                          bytes >> 20, present >> 20));
}

void checkVertexCount(std::size_t vertices) {
  if (vertices <= kMaxVertices) return;
  throw Error(fmt::format("a graph may have at most {} vertices", kMaxVertices));
}

}  // namespace tilesim
