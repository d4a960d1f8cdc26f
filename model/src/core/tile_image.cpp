#include "core/tile_image.hpp"

#include <algorithm>
#include <cstring>

namespace tilesim {
namespace {

/// The part of a buffer that the tile has memory for, from `address` on.
template <typename Byte>
std::span<Byte> mappedPart(std::span<Byte> buffer, Address address, MemoryMap memoryMap) {
  return buffer.first(std::min<std::size_t>(buffer.size(), memoryMap.end - address));
}

/// Comparing arrays of `std::byte` with == goes a byte at a time.
bool isSame(std::span<const std::byte> a, std::span<const std::byte> b) {
  return std::memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace

TileImage::TileImage(TileView tile, MemoryMap memoryMap, const TileImage* earlier)
    : memoryMap_(memoryMap) {
  for (unsigned i = 0; i < contexts_.size(); ++i) {
    const auto context = static_cast<ContextId>(i);
    for (Register r = 0; r < reg::kCount; ++r) contexts_[i].registers[r] = tile.reg(context, r);
    contexts_[i].generator = tile.generator(context);
  }
  for (unsigned i = 0; i < kTileRegisters; ++i) shared_[i] = tile.reg(static_cast<TileRegister>(i));

  for (Address address = kMemoryBase; address < memoryMap.end; address += kPageBytes) {
    Page page{};
    tile.read(address, mappedPart<std::byte>(page, address, memoryMap));
    auto kept = earlier != nullptr ? earlier->pages_.at(pages_.size()) : nullptr;
    if (!isSame(page, kept ? *kept : Page{})) kept = std::make_shared<const Page>(page);
    pages_.push_back(std::move(kept));
  }
}

void TileImage::copyTo(TileView tile) const {
  for (unsigned i = 0; i < contexts_.size(); ++i) {
    const auto context = static_cast<ContextId>(i);
    for (Register r = 0; r < reg::kCount; ++r) tile.reg(context, r) = contexts_[i].registers[r];
    tile.setGenerator(context, contexts_[i].generator);
  }
  for (unsigned i = 0; i < kTileRegisters; ++i) tile.reg(static_cast<TileRegister>(i)) = shared_[i];

  // Host memory costs nothing until it is written, so only what differs is.
  static constexpr Page kZeros{};
  Address address = kMemoryBase;
  for (const std::shared_ptr<const Page>& kept : pages_) {
    const Page& wanted = kept ? *kept : kZeros;
    Page present{};
    tile.read(address, mappedPart<std::byte>(present, address, memoryMap_));
    if (!isSame(present, wanted)) {
      tile.write(address, mappedPart<const std::byte>(wanted, address, memoryMap_));
    }
    address += kPageBytes;
  }
}

}  // namespace tilesim
