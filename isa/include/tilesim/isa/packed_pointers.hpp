#pragma once

#include <array>
#include <cstdint>

#include "tilesim/isa/memory_map.hpp"

namespace tilesim {

// The arithmetic of `PackedPointers`, for a word or a vector of words.
namespace detail {

inline constexpr std::uint32_t kPointerMask = kAddressLimit - 1;

template <typename Word>
constexpr std::array<Word, 3> unpackPointers(Word low, Word high) {
  return {low & kPointerMask, high & kPointerMask, (low >> 21 | high >> 21 << 11) & kPointerMask};
}

template <typename Word>
constexpr std::array<Word, 2> packPointers(const std::array<Word, 3>& pointers) {
  return {(pointers[0] & kPointerMask) | pointers[2] << 21,
          (pointers[1] & kPointerMask) | (pointers[2] & kPointerMask) >> 11 << 21};
}

/// In accesses. Selector 0 gives one, and 1-3 that signed 10-bit field of `strides`.
template <typename Word>
constexpr Word strideOf(unsigned selector, Word strides) {
  if (selector == 0) return 1U;
  return ((strides >> 10 * (selector - 1) & 0x3FF) ^ 0x200) - 0x200;
}

}  // namespace detail

/// Three 21-bit addresses in a register pair, as `tapack` makes them and the `pace` instructions
/// use them. The third is split over the top bits of both registers.
struct PackedPointers {
  static constexpr std::uint32_t kMask = detail::kPointerMask;

  std::array<Address, 3> pointers;

  static constexpr PackedPointers unpack(std::uint32_t low, std::uint32_t high) {
    return {detail::unpackPointers(low, high)};
  }

  constexpr std::uint32_t low() const { return detail::packPointers(pointers)[0]; }
  constexpr std::uint32_t high() const { return detail::packPointers(pointers)[1]; }

  /// Selector 0 advances by one 8-byte access, and 1-3 by that signed 10-bit field of `strides`.
  constexpr void advance(unsigned pointer, unsigned selector, std::uint32_t strides) {
    pointers[pointer] = (pointers[pointer] + 8 * detail::strideOf(selector, strides)) & kMask;
  }
};

}  // namespace tilesim
