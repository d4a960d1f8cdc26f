#pragma once

#include <map>
#include <memory>
#include <memory_resource>
#include <span>
#include <vector>

#include "tile/core.hpp"
#include "tile/tile_store.hpp"
#include "tilesim/model/tile.hpp"

namespace tilesim {

/// The tiles of a chip that are elaborated as modules.
///
/// One cycle of a thousand of them touches more than the host's cache and TLB hold. So they lie in
/// huge pages, and are ticked in order by the chip's one process, which can then fetch ahead.
class ClockedTiles {
 public:
  /// Call this while the chip is being elaborated.
  ClockedTiles(std::span<const TileId> ids, unsigned workers, TileStore& store,
               sc_core::sc_signal_in_if<bool>& clock);

  bool has(TileId tile) const { return tiles_.contains(tile); }

  void start(TileId id, const Core& core);
  void tick() { Tile::tickAll(started_); }
  bool anyRunning();
  /// For a run that fails in the middle of a phase.
  void stopAll();

 private:
  struct Destroy {
    void operator()(Tile* tile) const { tile->~Tile(); }
  };

  LazyMemory memory_;
  std::pmr::monotonic_buffer_resource arena_;
  std::map<TileId, std::unique_ptr<Tile, Destroy>> tiles_;
  std::vector<Tile*> started_;
};

}  // namespace tilesim
