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

/// One step of xoroshiro128aox (Hanlon and Felix, https://doi.org/10.1109/TC.2022.3204226).
constexpr std::uint64_t step(GeneratorState& state) {
  const std::uint64_t either = state.s0 ^ state.s1;
  const std::uint64_t both = state.s0 & state.s1;
  state = {std::rotl(state.s0, 55) ^ either ^ (either << 14), std::rotl(either, 36)};
  return either ^ (std::rotl(both, 1) | std::rotl(both, 2));
}

constexpr std::uint64_t step(GeneratorState& state, GeneratorKind kind) {
  if (kind == GeneratorKind::Xoroshiro128aox) return step(state);
  const auto [s0, s1] = state;
  if (kind == GeneratorKind::Xoroshiro128Plus) {
    step(state);  // The two differ only in their outputs.
    return s0 + s1;
  }
  constexpr std::uint64_t kTaps = 0xE1ULL << 56;  // x^128 + x^7 + x^2 + x + 1, reflected.
  state = {s0 >> 1 | s1 << 63, s1 >> 1 ^ (s0 & 1) * kTaps};
  return s0;
}

/// The bits that one instruction gets, however few it uses.
struct Draw {
  std::uint64_t r0 = 0;
  std::uint64_t r1 = 0;

  bool operator==(const Draw&) const = default;
};

constexpr Draw draw(GeneratorState& state) {
  const std::uint64_t r0 = step(state);
  return {r0, step(state)};
}

constexpr Draw draw(GeneratorState& state, const GeneratorDesign& design) {
  if (design == GeneratorDesign{}) return draw(state);
  Draw bits;
  bits.r0 = bits.r1 = step(state, design.kind);
  for (unsigned i = 1; i < design.steps; ++i) bits.r1 = step(state, design.kind);
  return bits;
}

}  // namespace tilesim
