#include "tile/tile_store.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "tilesim/isa/error.hpp"

namespace tilesim {
namespace {

std::size_t groupBytes(const Target& target) {
  constexpr std::size_t kPage = LazyMemory::kHugePage;
  return (std::size_t{target.memoryBytes} * kLanes + kPage - 1) / kPage * kPage;
}

}  // namespace

TileStore::TileStore(const Target& target)
    : target_(target),
      groups_((target.tiles + kLanes - 1) / kLanes),
      memory_(groups_.size() * groupBytes(target)) {
  for (unsigned i = 0; i < groups_.size(); ++i) {
    groups_[i].words = reinterpret_cast<std::uint32_t*>(memory_.data() + i * groupBytes(target));
    groups_[i].memoryMap = target.memoryMap();
    groups_[i].firstTile = TileId{i * kLanes};
  }
}

TileGroup& TileStore::groupOf(TileId tile) {
  if (indexOf(tile) >= target_.tiles) {
    throw Error(
        fmt::format("there is no tile {}: the target has {}", indexOf(tile), target_.tiles));
  }
  return groups_[indexOf(tile) / kLanes];
}

void TileStore::expectDenseUse(Address begin, Address end) {
  for (std::size_t i = 0; i < groups_.size(); ++i) {
    const auto offsetOf = [&](Address address) {
      const Address mapped = std::clamp(address, kMemoryBase, target_.memoryMap().end);
      return i * groupBytes(target_) + std::size_t{mapped - kMemoryBase} * kLanes;
    };
    memory_.expectDenseUse(offsetOf(begin), offsetOf(end));
  }
}

}  // namespace tilesim
