#include "modules/clocked_tiles.hpp"

#include <string>

namespace tilesim {
namespace {

/// Enough for a tile and its parts. The arena would turn to the heap if it were not.
constexpr std::size_t kBytesForEach = std::size_t{16} * 1024;

}  // namespace

ClockedTiles::ClockedTiles(std::span<const TileId> ids, unsigned workers, TileStore& store,
                           sc_core::sc_signal_in_if<bool>& clock)
    : memory_((ids.size() + 1) * kBytesForEach), arena_(memory_.data(), memory_.size()) {
  memory_.expectDenseUse(0, memory_.size());
  for (const TileId id : ids) {
    if (has(id)) continue;
    const TileView state = store.view(id);
    const std::string name = "tile" + std::to_string(indexOf(id));
    Tile* tile = new (arena_.allocate(sizeof(Tile))) Tile(name.c_str(), workers, state, arena_);
    tiles_[id].reset(tile);
    tile->clock(clock);
    tile->setProbing(false);
  }
}

void ClockedTiles::start(TileId id, const Core& core) {
  started_.push_back(tiles_.at(id).get());
  started_.back()->start(core);
}

bool ClockedTiles::anyRunning() {
  while (!started_.empty() && !started_.back()->isRunning()) started_.pop_back();
  return !started_.empty();
}

void ClockedTiles::stopAll() {
  while (anyRunning()) started_.back()->stop();
}

}  // namespace tilesim
