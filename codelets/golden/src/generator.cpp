#include "tilesim/golden/generator.hpp"

#include <bit>

namespace tilesim::golden {
namespace {

/// Hanlon and Felix, https://doi.org/10.1109/TC.2022.3204226.
std::uint64_t stepXoroshiro(Generator& state) {
  const std::uint64_t sum = state.s0 + state.s1;
  const std::uint64_t differing = state.s0 ^ state.s1;
  const std::uint64_t common = state.s0 & state.s1;
  state.s0 = std::rotl(state.s0, 55) ^ differing ^ (differing << 14);
  state.s1 = std::rotl(differing, 36);
  if (state.algorithm == Algorithm::Xoroshiro128Plus) return sum;
  return differing ^ (std::rotl(common, 1) | std::rotl(common, 2));
}

/// A Galois register of 128 bits, s1 the upper half, that shifts down by one.
std::uint64_t stepLfsr(Generator& state) {
  const std::uint64_t output = state.s0;
  state.s0 = state.s0 / 2 + (state.s1 % 2 << 63);
  state.s1 /= 2;
  if (output % 2 == 1) {
    for (const int power : {0, 1, 2, 7}) state.s1 ^= std::uint64_t{1} << (63 - power);
  }
  return output;
}

}  // namespace

Draw Generator::draw() {
  Draw outputs;
  for (unsigned i = 0; i < stepsInADraw; ++i) {
    outputs.second = algorithm == Algorithm::Lfsr ? stepLfsr(*this) : stepXoroshiro(*this);
    if (i == 0) outputs.first = outputs.second;
  }
  return outputs;
}

}  // namespace tilesim::golden
