#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "tilesim/sim/gfloat_cast.hpp"

namespace tilesim {

inline bool isRandom(RoundMode mode) { return mode == RoundMode::SR || mode == RoundMode::SX; }

/// Whether a caller's own words can stand in for its draws.
inline bool takesRandomBits(const RoundConfig& rounding) {
  return isRandom(rounding.mode) && !rounding.noise;
}

/// What the kernel for SX needs to be told.
struct RandomSettings {
  NoiseSource source = NoiseSource::None;
  bool rejects = false;
  std::map<std::string, std::uint64_t> fields;  // Each is a pair of words.
};

/// Empty for the other modes. Refuses noise that is out of range or could never be drawn.
RandomSettings randomSettings(const RoundConfig& rounding);

}  // namespace tilesim
