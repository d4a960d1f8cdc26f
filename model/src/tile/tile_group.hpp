#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "tilesim/isa/execute.hpp"
#include "tilesim/model/ids.hpp"

namespace tilesim {

/// Tile t is always lane t % kLanes of group t / kLanes. A word of all 16 fills one cache line.
inline constexpr unsigned kLanes = 16;

/// A set of a group's lanes, as bits.
using LaneMask = std::uint32_t;
inline constexpr LaneMask kAllLanes = (1U << kLanes) - 1;

constexpr LaneMask laneBit(unsigned lane) { return 1U << lane; }
constexpr unsigned lowestLane(LaneMask lanes) { return std::countr_zero(lanes); }

template <typename Function>
void forEachLane(LaneMask lanes, Function function) {
  for (; lanes != 0; lanes &= lanes - 1) function(lowestLane(lanes));
}

/// One value for each tile of a group.
template <typename T>
using Row = std::array<T, kLanes>;

/// A context's registers in every tile of a group.
struct alignas(64) ContextState {
  // Lock step has two quads of its own after the architectural registers.
  static constexpr Register kDiscard = reg::kCount;     // Takes the writes that are dropped.
  static constexpr Register kShadow = reg::kCount + 4;  // Holds a load back from its partner.
  static constexpr unsigned kRows = reg::kCount + 8;

  std::array<std::uint32_t, std::size_t{kRows} * kLanes> words{};
  Row<std::uint64_t> s0{};
  Row<std::uint64_t> s1{};

  std::uint32_t* row(unsigned r) { return words.data() + std::size_t{r} * kLanes; }
  StridedWords registers(unsigned lane) { return {words.data() + lane, kLanes}; }

  GeneratorState generator(unsigned lane) const { return {s0[lane], s1[lane]}; }
  void setGenerator(unsigned lane, GeneratorState state) {
    s0[lane] = state.s0;
    s1[lane] = state.s1;
  }
};

/// All that `kLanes` tiles keep from one step to the next, interleaved so that the same register
/// or address in all of them is one vector. Every way of running a tile works on this, in place.
struct TileGroup {
  std::array<ContextState, kMaxWorkers + 1> contexts;  // Indexed by `ContextId`.
  Row<std::uint32_t> debugData{};
  Row<std::uint32_t> weightPointer{};
  Row<bool> anyExitFailed{};  // The inverse of $SSR.LC.

  std::uint32_t* words = nullptr;  // Memory, as [word][lane].
  MemoryMap memoryMap;
  TileId firstTile{};

  ContextState& context(ContextId id) { return contexts[indexOf(id)]; }
  StridedWords memory(unsigned lane) const { return {words + lane, kLanes}; }
  TileId tile(unsigned lane) const { return TileId{indexOf(firstTile) + lane}; }
};

constexpr unsigned laneOf(TileId tile) { return indexOf(tile) % kLanes; }

}  // namespace tilesim
