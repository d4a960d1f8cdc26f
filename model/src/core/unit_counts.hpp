#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "tilesim/isa/rmask.hpp"
#include "tilesim/isa/rounding.hpp"

// What a unit's result says of its work. The SystemC modules and the profile count alike.
namespace tilesim {

constexpr unsigned bitsInDraw(const GeneratorDesign& design) { return 64 * design.steps; }

/// A draw of one step has only 64 bits to give, however often they are read.
constexpr unsigned freshBits(unsigned bitsRead, const GeneratorDesign& design) {
  return std::min(bitsRead, bitsInDraw(design));
}

constexpr unsigned laneCountOf(const MaskRequest& request) {
  return request.laneBits == 16 ? 4 : 2;
}

/// A bit for each lane of `keptLanes`.
constexpr std::uint32_t keptFlags(const MaskRequest& request, std::uint64_t lanes) {
  std::uint32_t flags = 0;
  for (unsigned lane = 0; lane < laneCountOf(request); ++lane) {
    flags |= static_cast<std::uint32_t>(lanes >> lane * request.laneBits & 1) << lane;
  }
  return flags;
}

/// Without `std::popcount`, which is a call where the host may lack the instruction.
constexpr unsigned clearedLanes(const MaskRequest& request, std::uint64_t lanes) {
  constexpr std::uint64_t kEachQuarter = 0x0001'0001'0001'0001;
  const auto quarters = static_cast<unsigned>((~lanes & kEachQuarter) * kEachQuarter >> 48);
  return request.laneBits == 16 ? quarters : quarters / 2;
}

struct RoundingDirections {
  unsigned up = 0;
  unsigned down = 0;
};

/// In magnitude. A NaN is neither.
inline RoundingDirections directionsOf(const RoundingRequest& request,
                                       const RoundingResult& result) {
  RoundingDirections directions;
  for (unsigned lane = 0; lane < request.lanes; ++lane) {
    const float before = std::abs(request.values[lane]);
    const float after = std::abs(halfToFloat(static_cast<HalfBits>(result.halves >> 16 * lane)));
    directions.up += after > before ? 1 : 0;
    directions.down += after < before ? 1 : 0;
  }
  return directions;
}

}  // namespace tilesim
