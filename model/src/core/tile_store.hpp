#pragma once

#include <bitset>
#include <vector>

#include "core/lazy_memory.hpp"
#include "core/tile_group.hpp"
#include "tilesim/model/target.hpp"
#include "tilesim/model/tile_view.hpp"

namespace tilesim {

/// Owns the state of a target's tiles.
class TileStore {
 public:
  explicit TileStore(const Target& target);

  /// Throws an `Error` if the target has no such tile.
  TileGroup& groupOf(TileId tile);
  TileView view(TileId tile) { return {groupOf(tile), laneOf(tile)}; }

  void expectDenseUse(Address begin, Address end);

 private:
  static constexpr std::size_t kSmallPages = 512;  // In a huge one.

  /// The same huge page of every group.
  struct HugePage {
    std::bitset<kSmallPages> dense;  // Of its small pages.
    std::size_t groups = 0;          // How many have asked for it.
  };

  Target target_;
  std::vector<TileGroup> groups_;
  LazyMemory memory_;
  std::vector<HugePage> hugePages_;
};

}  // namespace tilesim
