#pragma once

#include <array>
#include <memory>
#include <vector>

#include "tilesim/model/tile_view.hpp"

namespace tilesim {

/// A copy of one tile's registers, generators and memory. Pages of zeros take no room.
class TileImage {
 public:
  /// Pages that are as they were in `earlier` are shared with it.
  TileImage(TileView tile, MemoryMap memoryMap, const TileImage* earlier = nullptr);

  /// The tile must have as much memory as the one that was copied.
  void copyTo(TileView tile) const;

 private:
  static constexpr std::size_t kPageBytes = 1024;
  using Page = std::array<std::byte, kPageBytes>;

  struct Context {
    std::array<std::uint32_t, reg::kCount> registers;
    GeneratorState generator;
  };

  std::array<Context, kMaxWorkers + 1> contexts_{};
  std::array<std::uint32_t, kTileRegisters> shared_{};
  MemoryMap memoryMap_;
  std::vector<std::shared_ptr<const Page>> pages_;  // Null for zeros.
};

}  // namespace tilesim
