#pragma once

#include <array>
#include <cstdint>

#include "tilesim/isa/execute.hpp"
#include "tilesim/model/group_observer.hpp"

namespace tilesim {

/// Whether the context just goes on to another bundle, and the rest of the tile is as it was.
constexpr bool staysInContext(Flow flow) {
  return flow.kind == Flow::Kind::Next || flow.kind == Flow::Kind::Jump ||
         flow.kind == Flow::Kind::Repeat;
}

/// Numbered registers in every tile of a group.
template <unsigned Count>
struct RegisterRows {
  alignas(64) std::array<std::uint32_t, std::size_t{Count} * kLanes> words{};

  std::uint32_t* row(unsigned r) { return words.data() + std::size_t{r} * kLanes; }
  const std::uint32_t* row(unsigned r) const { return words.data() + std::size_t{r} * kLanes; }
  StridedWords registers(unsigned lane) { return {words.data() + lane, kLanes}; }
};

// Lock step has rows of its own after a context's registers: a quad that takes the writes that are
// dropped, and two that keep an instruction's operands from its partner's load.
inline constexpr Register kDiscardRows = reg::kCount;
inline constexpr Register kSavedOperandRows = reg::kCount + 4;

struct ContextState : RegisterRows<reg::kCount + 12> {
  Row<std::uint64_t> s0{};
  Row<std::uint64_t> s1{};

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
  RegisterRows<kTileRegisters> shared;                 // Indexed by `TileRegister`.

  std::uint32_t* words = nullptr;  // Memory, as [word][lane].
  MemoryMap memoryMap;
  TileId firstTile{};

  ContextState& context(ContextId id) { return contexts[indexOf(id)]; }
  StridedWords memory(unsigned lane) const { return {words + lane, kLanes}; }
  std::uint32_t* rowAt(Address address) const {
    return words + std::size_t{(address - kMemoryBase) / 4} * kLanes;
  }
  TileId tile(unsigned lane) const { return TileId{indexOf(firstTile) + lane}; }
};

}  // namespace tilesim
