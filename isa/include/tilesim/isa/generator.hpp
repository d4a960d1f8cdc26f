#pragma once

#include <bit>
#include <cstdint>

#include "tilesim/isa/unit_design.hpp"

namespace tilesim {

/// The state of a worker's generator. All zeros, the state after reset, never changes.
struct GeneratorState {
  std::uint64_t s0 = 0;
  std::uint64_t s1 = 0;

  /// Words 0-3 are $PRNG_0_0, $PRNG_0_1, $PRNG_1_0 and $PRNG_1_1.
  constexpr std::uint32_t word(unsigned n) const {
    return static_cast<std::uint32_t>((n < 2 ? s0 : s1) >> (n % 2 * 32));
  }

  constexpr void setWord(unsigned n, std::uint32_t value) {
    std::uint64_t& half = n < 2 ? s0 : s1;
    half ^= std::uint64_t{word(n) ^ value} << (n % 2 * 32);
  }

  bool operator==(const GeneratorState&) const = default;
};

// The generators' arithmetic, for 64 bits or a vector of such.
namespace detail {

template <int Places>
constexpr std::uint64_t rotateLeft(std::uint64_t x) {
  return std::rotl(x, Places);
}

template <typename Bits>
constexpr Bits step(Bits& s0, Bits& s1, GeneratorKind kind) {
  const Bits first = s0;
  const Bits second = s1;
  if (kind == GeneratorKind::Lfsr) {
    constexpr std::uint64_t kTaps = 0xE1ULL << 56;  // x^128 + x^7 + x^2 + x + 1, reflected.
    s0 = first >> 1 | second << 63;
    s1 = second >> 1 ^ ((0 - (first & 1)) & kTaps);
    return first;
  }
  const Bits either = first ^ second;
  const Bits both = first & second;
  s0 = rotateLeft<55>(first) ^ either ^ either << 14;
  s1 = rotateLeft<36>(either);
  if (kind == GeneratorKind::Xoroshiro128Plus) return first + second;
  return either ^ (rotateLeft<1>(both) | rotateLeft<2>(both));
}

template <typename Outputs, typename Bits>
constexpr Outputs draw(Bits& s0, Bits& s1, const GeneratorDesign& design) {
  const Bits first = step(s0, s1, design.kind);
  Bits last = first;
  for (unsigned i = 1; i < design.steps; ++i) last = step(s0, s1, design.kind);
  return {first, last};
}

}  // namespace detail

constexpr std::uint64_t step(GeneratorState& state, GeneratorKind kind) {
  return detail::step(state.s0, state.s1, kind);
}

/// One step of xoroshiro128aox (Hanlon and Felix, https://doi.org/10.1109/TC.2022.3204226).
constexpr std::uint64_t step(GeneratorState& state) {
  return step(state, GeneratorKind::Xoroshiro128aox);
}

/// The bits that one instruction gets, however few it uses.
struct Draw {
  std::uint64_t r0 = 0;
  std::uint64_t r1 = 0;

  bool operator==(const Draw&) const = default;
};

constexpr Draw draw(GeneratorState& state) { return detail::draw<Draw>(state.s0, state.s1, {}); }

constexpr Draw draw(GeneratorState& state, const GeneratorDesign& design) {
  if (design == GeneratorDesign{}) return draw(state);  // The same, with no loop or test left.
  return detail::draw<Draw>(state.s0, state.s1, design);
}

}  // namespace tilesim
