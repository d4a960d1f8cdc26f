#pragma once

#include "lanes/kernel.hpp"
#include "lanes/simd/vector_lanes.hpp"
#include "semantics/execution.hpp"

// Loads and stores whose addresses differ from tile to tile, or that somebody watches. They stay
// out of line, so that the usual case is short. Lanes count from the start of the slice, at
// `first`.
namespace tilesim::TILESIM_INSTRUCTION_SET {

/// The lanes in which the access might fault by itself.
HWY_NOINLINE inline LaneMask unsafeLanes(const Frame& frame, Words address, unsigned bytes,
                                         bool interleavedOnly) {
  const Conditions isSafe =
      (address & (bytes - 1)) == 0 && address - frame.firstSafe < frame.safeBytes;
  return ~lanesOf(isSafe) | (interleavedOnly ? lanesOf(address < kInterleavedBase) : 0);
}

/// The lanes in which two mapped addresses are in one memory element.
HWY_NOINLINE inline LaneMask clashingLanes(Words x, Words y) {
  // In region 1, bit 3 of the address takes the place of the element number's lowest.
  const Words elementBits =
      select(x < kInterleavedBase, ~(kElementBytes - 1), ~(2 * kElementBytes - 1) | 8);
  return lanesOf(((x ^ y) & elementBits) == 0);
}

/// Returns where the slice of the first word is. Those of the others follow, a row apart.
HWY_NOINLINE inline const std::uint32_t* gather(Frame& frame, unsigned first, LaneMask lanes,
                                                Words address, unsigned words) {
  std::uint32_t* staged = frame.staging.front().data() + first;
  if (lanes == 0) return staged;
  const Address leader = wordInLane(address, lowestLane(lanes));
  if ((lanesOf(address != leader) & lanes) == 0) return frame.group->rowAt(leader) + first;

  // The other lanes may hold anything, and read the tile's first words.
  const Words row = select({maskOf(WordTag(), lanes)}, (address - kMemoryBase) >> 2, 0);
  const Words index = row * kLanes + hn::Iota(WordTag(), first);
  for (std::size_t i = 0; i < words; ++i) {
    storeWords(hn::GatherIndex(WordTag(), frame.memory + i * kLanes, index.asSigned()),
               staged + i * kLanes);
  }
  return staged;
}

HWY_NOINLINE inline void logAccess(Frame& frame, unsigned number, unsigned first, Words address,
                                   std::uint8_t bytes, bool isStore) {
  GroupAccess& access = frame.log->accesses[number];
  storeWords(address, access.addresses.data() + first);
  access.bytes = bytes;
  access.isStore = isStore;
  frame.log->size = number + 1;
}

/// `high` counts only for two words.
HWY_NOINLINE inline void scatter(Frame& frame, unsigned first, LaneMask lanes, Words address,
                                 unsigned words, Words low, Words high) {
  if (lanes == 0) return;
  if (frame.log != nullptr) {
    const std::uint32_t* old = gather(frame, first, lanes, address, words);
    for (std::size_t i = 0; i < words; ++i) {
      storeWords(loadWords(old + i * kLanes), frame.log->overwritten[i].data() + first);
    }
  }
  const Address leader = wordInLane(address, lowestLane(lanes));
  if ((lanesOf(address != leader) & lanes) == 0) {
    std::uint32_t* slice = frame.group->rowAt(leader) + first;
    storeWords(low, slice, lanes);
    if (words == 2) storeWords(high, slice + kLanes, lanes);
    return;
  }
  auto& [addresses, lows, highs, unused] = frame.staging;
  storeWords(address, addresses.data());
  storeWords(low, lows.data());
  storeWords(high, highs.data());
  forEachLane(lanes, [&](unsigned lane) {
    std::uint32_t* word = frame.group->rowAt(addresses[lane]) + first + lane;
    word[0] = lows[lane];
    if (words == 2) word[kLanes] = highs[lane];
  });
}

}  // namespace tilesim::TILESIM_INSTRUCTION_SET
