#pragma once

#include <cstdint>

namespace tilesim::golden {

/// The outputs of the first and last of some steps: what an instruction gets when it needs random
/// bits.
struct Draw {
  std::uint64_t first = 0;
  std::uint64_t second = 0;
};

enum class Algorithm : std::uint8_t { Xoroshiro128aox, Xoroshiro128Plus, Lfsr };

/// One worker's generator.
struct Generator {
  std::uint64_t s0 = 0;
  std::uint64_t s1 = 0;
  Algorithm algorithm = Algorithm::Xoroshiro128aox;
  unsigned stepsInADraw = 2;

  Draw draw();
};

}  // namespace tilesim::golden
