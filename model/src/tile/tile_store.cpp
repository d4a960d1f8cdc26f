#include "tile/tile_store.hpp"

#include <algorithm>
#include <memory>

#include <fmt/core.h>
#include <sys/mman.h>

#include "tilesim/isa/error.hpp"

namespace tilesim {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20;

constexpr std::size_t roundUp(std::size_t bytes) {
  return (bytes + kHugePage - 1) / kHugePage * kHugePage;
}

}  // namespace

TileStore::TileStore(const Target& target)
    : tiles_(target.tiles), groups_((target.tiles + kLanes - 1) / kLanes) {
  const std::size_t groupBytes = roundUp(std::size_t{target.memoryBytes} * kLanes);
  mappingBytes_ = groups_.size() * groupBytes + kHugePage;
  mapping_ = mmap(nullptr, mappingBytes_, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping_ == MAP_FAILED) {
    throw Error(fmt::format("cannot reserve {} MiB of address space for {} tiles",
                            mappingBytes_ >> 20, target.tiles));
  }
  // Where huge pages are the default, a few words on each tile would cost hundreds of megabytes.
  madvise(mapping_, mappingBytes_, MADV_NOHUGEPAGE);

  void* aligned = mapping_;
  std::size_t space = mappingBytes_;
  std::align(kHugePage, mappingBytes_ - kHugePage, aligned, space);
  for (unsigned i = 0; i < groups_.size(); ++i) {
    groups_[i].words = static_cast<std::uint32_t*>(aligned) + i * groupBytes / 4;
    groups_[i].memoryMap = target.memoryMap();
    groups_[i].firstTile = TileId{i * kLanes};
  }
}

TileStore::~TileStore() { munmap(mapping_, mappingBytes_); }

TileGroup& TileStore::groupOf(TileId tile) {
  if (indexOf(tile) >= tiles_) {
    throw Error(fmt::format("there is no tile {}: the target has {}", indexOf(tile), tiles_));
  }
  return groups_[indexOf(tile) / kLanes];
}

void TileStore::expectDenseUse(Address begin, Address end) {
  const auto nearestPage = [this](Address address) {
    const Address mapped = std::clamp(address, kMemoryBase, groups_.front().memoryMap.end);
    return (std::size_t{mapped - kMemoryBase} * kLanes + kHugePage / 2) / kHugePage * kHugePage;
  };
  const std::size_t first = nearestPage(begin);
  const std::size_t last = nearestPage(end);
  if (first >= last) return;
  for (TileGroup& group : groups_) madvise(group.words + first / 4, last - first, MADV_HUGEPAGE);
}

}  // namespace tilesim
