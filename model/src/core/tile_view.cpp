#include "tilesim/model/tile_view.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "core/tile_group.hpp"
#include "tilesim/isa/error.hpp"

namespace tilesim {
namespace {

static_assert(std::endian::native == std::endian::little, "host bytes are copied as they lie");

/// Calls `move(place in the tile, offset in the host's buffer, bytes)` for each word or part word.
template <typename Move>
void forEachWord(const TileGroup& group, unsigned lane, Address address, std::size_t size,
                 Move move) {
  if (size > kAddressLimit || !group.memoryMap.contains(address, static_cast<Address>(size))) {
    throw Error(fmt::format("tile {} does not have {} bytes of memory at {:#x}",
                            indexOf(group.tile(lane)), size, address));
  }
  const StridedWords memory = group.memory(lane);
  const auto place = [&](std::size_t word) { return reinterpret_cast<std::byte*>(&memory[word]); };
  std::size_t word = (address - kMemoryBase) / 4;
  std::size_t done = std::min<std::size_t>(size, -address % 4);
  if (done != 0) move(place(word++) + address % 4, 0, done);
  for (; done + 4 <= size; done += 4) move(place(word++), done, 4);
  if (done != size) move(place(word), done, size - done);
}

}  // namespace

void TileView::read(Address address, std::span<std::byte> bytes) const {
  forEachWord(*group_, lane_, address, bytes.size(),
              [=](const std::byte* place, std::size_t offset, std::size_t size) {
                std::memcpy(bytes.data() + offset, place, size);
              });
}

void TileView::write(Address address, std::span<const std::byte> bytes) const {
  forEachWord(*group_, lane_, address, bytes.size(),
              [=](std::byte* place, std::size_t offset, std::size_t size) {
                std::memcpy(place, bytes.data() + offset, size);
              });
}

std::uint32_t& TileView::reg(ContextId context, Register r) const {
  if (r >= reg::kCount) throw Error(fmt::format("there is no register number {}", r));
  return group_->contexts.at(indexOf(context)).registers(lane_)[r];
}

std::uint32_t& TileView::reg(TileRegister r) const {
  if (indexOf(r) >= kTileRegisters) {
    throw Error(fmt::format("there is no tile register number {}", indexOf(r)));
  }
  return group_->shared.registers(lane_)[indexOf(r)];
}

GeneratorState TileView::generator(ContextId worker) const {
  return group_->contexts.at(indexOf(worker)).generator(lane_);
}

void TileView::setGenerator(ContextId worker, GeneratorState state) const {
  group_->contexts.at(indexOf(worker)).setGenerator(lane_, state);
}

}  // namespace tilesim
