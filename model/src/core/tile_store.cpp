#include "core/tile_store.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "tilesim/isa/error.hpp"

namespace tilesim {
namespace {

/// Huge pages are several times quicker to fault in, but one that is partly used wastes the rest.
/// Only so many groups get it that the waste stays within this share of what is used.
constexpr double kWasteAllowed = 0.2;

std::size_t groupBytes(const Target& target) {
  constexpr std::size_t kPage = LazyMemory::kHugePage;
  return (std::size_t{target.memoryBytes} * kLanes + kPage - 1) / kPage * kPage;
}

}  // namespace

TileStore::TileStore(const Target& target)
    : target_(target),
      groups_((target.tiles + kLanes - 1) / kLanes),
      memory_(groups_.size() * groupBytes(target)),
      hugePages_(groupBytes(target) / LazyMemory::kHugePage) {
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
  const auto smallPageOf = [&](Address address) {
    const Address mapped = std::clamp(address, kMemoryBase, target_.memoryMap().end);
    return std::size_t{mapped - kMemoryBase} * kLanes / (LazyMemory::kHugePage / kSmallPages);
  };
  for (std::size_t i = smallPageOf(begin); i < smallPageOf(end); ++i) {
    hugePages_[i / kSmallPages].dense.set(i % kSmallPages);
  }
  for (std::size_t i = 0; i < hugePages_.size(); ++i) {
    HugePage& page = hugePages_[i];
    const std::size_t used = page.dense.count();
    const double allowed = kWasteAllowed * static_cast<double>(used * groups_.size());
    const auto waste = static_cast<double>(kSmallPages - used);
    for (; page.groups < groups_.size() && waste * static_cast<double>(page.groups + 1) <= allowed;
         ++page.groups) {
      const std::size_t start = page.groups * groupBytes(target_) + i * LazyMemory::kHugePage;
      memory_.expectDenseUse(start, start + LazyMemory::kHugePage);
    }
  }
}

}  // namespace tilesim
