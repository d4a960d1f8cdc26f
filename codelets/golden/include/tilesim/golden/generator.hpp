#pragma once

#include <cstdint>

namespace tilesim::golden {

/// The outputs of two successive steps: what an instruction gets when it needs random bits.
struct Draw {
  std::uint64_t first = 0;
  std::uint64_t second = 0;
};

/// One worker's xoroshiro128aox generator.
struct Generator {
  std::uint64_t s0 = 0;
  std::uint64_t s1 = 0;

  Draw draw();
};

}  // namespace tilesim::golden
