#pragma once

#include <algorithm>
#include <cstdint>

namespace tilesim {

/// A byte address in a tile's memory.
using Address = std::uint32_t;

inline constexpr Address kMemoryBase = 0x4C000;
/// Region 1 starts here. It holds data only, and interleaves its elements in pairs.
inline constexpr Address kInterleavedBase = 0x80000;
/// Packed pointers have 21 bits, so no memory can lie beyond this.
inline constexpr Address kAddressLimit = 1U << 21;
/// A memory element is a bank: it serves one access a cycle.
inline constexpr std::uint32_t kElementBytes = 16 * 1024;

/// Which addresses of a tile exist.
struct MemoryMap {
  Address end = 0xE8000;

  constexpr bool contains(Address address, std::uint32_t bytes) const {
    return address >= kMemoryBase && address <= end && bytes <= end - address;
  }

  constexpr bool isExecutable(Address address) const {
    return address % 4 == 0 && address >= kMemoryBase && address < std::min(end, kInterleavedBase);
  }
};

/// The number of the element that holds a mapped address.
constexpr unsigned elementOf(Address address) {
  if (address < kInterleavedBase) return (address - kMemoryBase) / kElementBytes;
  constexpr unsigned kFirstInterleaved = (kInterleavedBase - kMemoryBase) / kElementBytes;
  const unsigned pair = (address - kInterleavedBase) / (2 * kElementBytes);
  return kFirstInterleaved + 2 * pair + (address >> 3 & 1);
}

/// The lowest address above `address` from which on no byte shares an element with it.
constexpr Address endOfElement(Address address) {
  const std::uint32_t block = address < kInterleavedBase ? kElementBytes : 2 * kElementBytes;
  return (address / block + 1) * block;
}

}  // namespace tilesim
