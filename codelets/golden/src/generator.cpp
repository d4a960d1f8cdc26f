#include "tilesim/golden/generator.hpp"

#include <bit>

namespace tilesim::golden {
namespace {

/// Hanlon and Felix, https://doi.org/10.1109/TC.2022.3204226.
std::uint64_t step(Generator& state) {
  const std::uint64_t differing = state.s0 ^ state.s1;
  const std::uint64_t common = state.s0 & state.s1;
  state.s0 = std::rotl(state.s0, 55) ^ differing ^ (differing << 14);
  state.s1 = std::rotl(differing, 36);
  return differing ^ (std::rotl(common, 1) | std::rotl(common, 2));
}

}  // namespace

Draw Generator::draw() {
  const std::uint64_t first = step(*this);
  return {first, step(*this)};
}

}  // namespace tilesim::golden
