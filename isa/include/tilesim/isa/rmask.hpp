#pragma once

#include <cstdint>

#include "tilesim/isa/generator.hpp"

namespace tilesim {

struct MaskRequest {
  std::uint64_t value = 0;
  unsigned laneBits = 32;         // 16 or 32.
  std::uint32_t probability = 0;  // Of keeping a lane, in 65,536ths. Only 17 bits count.
};

inline constexpr std::uint32_t kMaskProbabilityBits = 0x1FFFF;

/// The rmask unit: all ones in each lane to keep. A lane is kept when the 16 random bits at its
/// own offset in r0 are below the probability.
constexpr std::uint64_t keptLanes(const MaskRequest& request, const Draw& draw,
                                  const RmaskDesign& design = {}) {
  const unsigned ignored = 16 - design.bits;
  const std::uint32_t threshold = (request.probability & kMaskProbabilityBits) >> ignored
                                                                                      << ignored;
  const std::uint64_t lane = (1ULL << request.laneBits) - 1;
  std::uint64_t kept = 0;
  for (unsigned offset = 0; offset < 64; offset += request.laneBits) {
    const bool keep = (draw.r0 >> offset & 0xFFFF) < threshold;
    kept |= (keep * lane) << offset;
  }
  return kept;
}

}  // namespace tilesim
