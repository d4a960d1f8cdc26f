#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "tilesim/isa/effects.hpp"
#include "tilesim/isa/instruction.hpp"
#include "tilesim/model/ids.hpp"

// Tiles as lock step sees them. This is for tilesim's own checker, and is not installed.
namespace tilesim {

/// Tile t is always lane t % kLanes of group t / kLanes. A word of all 16 fills one cache line.
inline constexpr unsigned kLanes = 16;

/// A set of a group's lanes, as bits.
using LaneMask = std::uint32_t;
inline constexpr LaneMask kAllLanes = (1U << kLanes) - 1;

constexpr unsigned laneOf(TileId tile) { return indexOf(tile) % kLanes; }
constexpr LaneMask laneBit(unsigned lane) { return 1U << lane; }
constexpr unsigned lowestLane(LaneMask lanes) { return std::countr_zero(lanes); }

template <typename Function>
void forEachLane(LaneMask lanes, Function function) {
  for (; lanes != 0; lanes &= lanes - 1) function(lowestLane(lanes));
}

/// One value for each tile of a group.
template <typename T>
using Row = std::array<T, kLanes>;

/// Those of the lanes in which `test(lane)` holds. The test is made in all, without a branch, so
/// that the compiler can use vectors.
template <typename Test>
LaneMask lanesWhere(LaneMask lanes, Test test) {
  static constexpr Row<LaneMask> kBits = {0x1,    0x2,    0x4,    0x8,   0x10,  0x20,
                                          0x40,   0x80,   0x100,  0x200, 0x400, 0x800,
                                          0x1000, 0x2000, 0x4000, 0x8000};
  LaneMask found = 0;
#pragma GCC unroll 1
  for (unsigned lane = 0; lane < kLanes; ++lane) found |= -LaneMask{test(lane)} & kBits[lane];
  return found & lanes;
}

/// A load or a store that several tiles made at once.
struct GroupAccess {
  alignas(64) Row<Address> addresses;
  std::uint8_t bytes;
  bool isStore;

  /// Those of the lanes that have the same address as the lowest.
  LaneMask alike(LaneMask lanes) const {
    const Address first = addresses[lowestLane(lanes)];
    return lanesWhere(lanes, [&](unsigned lane) { return addresses[lane] == first; });
  }
};

/// Some tiles of a group issued the same bundle, without a fault, and went the same way.
struct GroupIssue {
  TileId firstTile;  // In lane 0.
  LaneMask lanes;
  ContextId context;
  const Bundle& bundle;
  Flow flow;
  /// The loads in the order of the registers that they fill, and then any store.
  std::span<const GroupAccess> accesses;
  /// The lanes that drew from a generator whose state is all zeros.
  LaneMask zeroDraws;
  /// A lane issued in the chip's cycle `origins[lane] + elapsed`.
  const Row<Cycles>& origins;
  Cycles elapsed;
};

/// Hears of every issue on every tile, without taking any out of lock step. The calls for one group
/// come one after another, in each tile's own order, just after the bundle has taken effect.
/// Different groups call at the same time, from different threads.
class GroupObserver {
 public:
  virtual void onIssue(const GroupIssue& issue) = 0;

 protected:
  ~GroupObserver() = default;
};

}  // namespace tilesim
