#pragma once

#include <cstddef>
#include <vector>

#include "tile/tile_group.hpp"
#include "tilesim/model/target.hpp"
#include "tilesim/model/tile_view.hpp"

namespace tilesim {

/// Owns the state of a target's tiles. Memory is mapped lazily: what is untouched costs nothing.
class TileStore {
 public:
  explicit TileStore(const Target& target);
  TileStore(const TileStore&) = delete;
  TileStore& operator=(const TileStore&) = delete;
  ~TileStore();

  /// Throws an `Error` if the target has no such tile.
  TileGroup& groupOf(TileId tile);
  TileView view(TileId tile) { return {groupOf(tile), laneOf(tile)}; }

  void expectDenseUse(Address begin, Address end);

 private:
  unsigned tiles_;
  std::vector<TileGroup> groups_;
  void* mapping_;
  std::size_t mappingBytes_;
};

}  // namespace tilesim
