#pragma once

#include <array>
#include <cstdint>

#include "tilesim/isa/memory_map.hpp"

namespace tilesim {

/// Three 21-bit addresses in a register pair, as `tapack` makes them and the `pace` instructions
/// use them. The third is split over the top bits of both registers.
struct PackedPointers {
  static constexpr std::uint32_t kMask = kAddressLimit - 1;

  std::array<Address, 3> pointers;

  static constexpr PackedPointers unpack(std::uint32_t low, std::uint32_t high) {
    return {{low & kMask, high & kMask, (low >> 21 | high >> 21 << 11) & kMask}};
  }

  constexpr std::uint32_t low() const { return (pointers[0] & kMask) | pointers[2] << 21; }
  constexpr std::uint32_t high() const {
    return (pointers[1] & kMask) | (pointers[2] & kMask) >> 11 << 21;
  }

  /// Selector 0 advances by one 8-byte access, and 1-3 by that signed 10-bit field of `strides`.
  constexpr void advance(unsigned pointer, unsigned selector, std::uint32_t strides) {
    const std::int32_t accesses =
        selector == 0 ? 1 : static_cast<std::int32_t>(strides << (32 - 10 * selector)) >> 22;
    pointers[pointer] = (pointers[pointer] + 8 * accesses) & kMask;
  }
};

}  // namespace tilesim
