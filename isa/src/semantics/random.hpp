#pragma once

#include "semantics/float_formats.hpp"

namespace tilesim::semantics {

template <unsigned Registers>
inline constexpr auto randomBits = [](auto& e) {
  const auto bits = e.draw(32 * Registers).r0;
  e.write(0, lowWord(bits), 0);
  if (Registers == 2) e.write(0, highWord(bits), 1);
};

/// Twelve uniform 5-bit fields add up to something near a Gaussian of variance 1023. They are added
/// in pairs, then the six sums in pairs, then the last three.
auto gaussian(auto fields) {
  constexpr Pair kEveryOther = 0x007C'1F07'C1F0'7C1F;
  const auto six = (fields & kEveryOther) + (fields >> 5 & kEveryOther);
  const auto three = lowWord(six + (six >> 30));
  return fromSigned(((three + (three >> 10) + (three >> 20)) & 0x3FF) - 186) * 0x1p-5F;
}

template <typename Format>
inline constexpr auto randomGaussians = [](auto& e) {
  const auto [r0, r1] = e.draw(2 * 12 * 5);
  Format::writeExact(e, std::array{gaussian(r0), gaussian(r1)});
};

template <unsigned LaneBits>
inline constexpr auto randomMask =
    [](auto& e) { writeWords(e, 0, e.template mask<LaneBits>(readWords<2>(e, 1), e.word(2))); };

/// The middle of the u-th of 2^n equal parts of [-1/2, 1/2]. Each 16 bits of u become a float
/// exactly, as the fraction of a power of two. So either format is rounded once.
template <typename Format>
inline constexpr auto symmetricUniform = [](auto& e) {
  const auto centred = [](auto top) { return floatOf(top | bitsOf(128.0F)) - 128.5F; };
  Format::writeExact(e, generate<Format::kLanes>([&](unsigned lane) {
                       const auto u = Format::bitsOfLane(e, 1, lane);
                       if (Format::kBits == 16) return centred(u) + 0x1p-17F;
                       const auto low = floatOf((u & 0xFFFF) | bitsOf(0x1p-9F));
                       return centred(u >> 16) + (low - (0x1p-9F - 0x1p-33F));
                     }));
};

// clang-format off
template <typename B>
inline constexpr auto kRandomRows = std::to_array<Row<B>>({
    {"urand32",       "=a",       Aux, randomBits<1>,            "32 random bits", kDraws},
    {"urand64",       "=A",       Aux, randomBits<2>,            "64 random bits", kDraws},
    {"f32v2grand",    "=A",       Aux, randomGaussians<F32<2>>,  "Two near-Gaussian numbers", kDraws},
    {"f16v2grand",    "=a",       Aux, randomGaussians<F16<2>>,  "Two near-Gaussian numbers", kDraws},
    {"f32v2rmask",    "=A, A, a", Aux, randomMask<32>,           "Keep each lane with probability y / 65536, or clear it", kDraws | kMasks},
    {"f16v4rmask",    "=A, A, a", Aux, randomMask<16>,           "Keep each lane with probability y / 65536, or clear it", kDraws | kMasks},
    {"f32sufromui",   "=a, a",    Aux, symmetricUniform<F32<1>>, "Map an unsigned integer onto [-1/2, 1/2]"},
    {"f32v2sufromui", "=A, A",    Aux, symmetricUniform<F32<2>>, "Map each unsigned lane onto [-1/2, 1/2]"},
    {"f16v2sufromui", "=a, a",    Aux, symmetricUniform<F16<2>>, "Map each unsigned lane onto [-1/2, 1/2]"},
    {"f16v4sufromui", "=A, A",    Aux, symmetricUniform<F16<4>>, "Map each unsigned lane onto [-1/2, 1/2]"},
});
// clang-format on

}  // namespace tilesim::semantics
