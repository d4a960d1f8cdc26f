#include "behaviours/float_lanes.hpp"
#include "behaviours/groups.hpp"

namespace tilesim {
namespace {

void randomBits(Execution& e) { e.writeResult(e.draw().r0); }

/// Twelve uniform 5-bit numbers add up to something near a Gaussian of variance 1023.
float gaussian(Pair bits) {
  int sum = 0;
  for (unsigned field = 0; field < 12; ++field) sum += static_cast<int>(bits >> 5 * field & 31);
  return static_cast<float>(sum - 186) / 32;
}

template <typename Format>
void randomGaussians(Execution& e) {
  const Draw draw = e.draw();
  Format::writeExact(e, {gaussian(draw.r0), gaussian(draw.r1)});
}

template <unsigned LaneBits>
void randomMask(Execution& e) {
  e.writePair(0, e.mask({e.pair(1), LaneBits, e.word(2)}));
}

/// The middle of the u-th of 2^n equal parts of [-1/2, 1/2]. For 16 bits a float holds that
/// exactly, so either format is rounded once.
template <typename Format>
void symmetricUniform(Execution& e) {
  constexpr Pair kParts = 1ULL << Format::kBits;
  Format::writeExact(e, eachLane<Format>(e, [&](unsigned lane) {
                       const unsigned offset = lane * Format::kBits;
                       const Pair u = (e.word(1, offset / 32) >> offset % 32) % kParts;
                       return static_cast<float>((static_cast<double>(u) + 0.5) / kParts - 0.5);
                     }));
}

using enum Pipe;
using namespace trait;

// clang-format off
constexpr auto kRandomRows = std::to_array<Opcode>({
  {"urand32",       "=a",       Aux, randomBits,            "32 random bits", kDraws},
  {"urand64",       "=A",       Aux, randomBits,            "64 random bits", kDraws},
  {"f32v2grand",    "=A",       Aux, randomGaussians<F32>,  "Two near-Gaussian numbers", kDraws},
  {"f16v2grand",    "=a",       Aux, randomGaussians<F16>,  "Two near-Gaussian numbers", kDraws},
  {"f32v2rmask",    "=A, A, a", Aux, randomMask<32>,        "Keep each lane with probability y / 65536, or clear it", kDraws},
  {"f16v4rmask",    "=A, A, a", Aux, randomMask<16>,        "Keep each lane with probability y / 65536, or clear it", kDraws},
  {"f32sufromui",   "=a, a",    Aux, symmetricUniform<F32>, "Map an unsigned integer onto [-1/2, 1/2]"},
  {"f32v2sufromui", "=A, A",    Aux, symmetricUniform<F32>, "Map each unsigned lane onto [-1/2, 1/2]"},
  {"f16v2sufromui", "=a, a",    Aux, symmetricUniform<F16>, "Map each unsigned lane onto [-1/2, 1/2]"},
  {"f16v4sufromui", "=A, A",    Aux, symmetricUniform<F16>, "Map each unsigned lane onto [-1/2, 1/2]"},
});
// clang-format on

}  // namespace

std::span<const Opcode> randomInstructions() { return kRandomRows; }

}  // namespace tilesim
