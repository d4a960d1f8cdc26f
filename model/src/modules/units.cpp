#include <cmath>

#include "tilesim/model/prng.hpp"
#include "tilesim/model/rmask_unit.hpp"
#include "tilesim/model/rounding_unit.hpp"

namespace tilesim {

Draw Prng::draw(ContextId worker) {
  GeneratorState& own = states_.at(indexOf(worker));
  const Draw bits = tilesim::draw(own);
  ++draws_;
  if (isProbing()) {
    r0 = bits.r0;
    r1 = bits.r1;
    s0 = own.s0;
    s1 = own.s1;
  }
  return bits;
}

std::uint64_t RmaskUnit::mask(const MaskRequest& request, const Draw& draw) {
  const std::uint64_t lanes = keptLanes(request, draw);
  const unsigned count = request.laneBits == 16 ? 4 : 2;
  std::uint32_t bits = 0;
  for (unsigned lane = 0; lane < count; ++lane) {
    const auto isKept = static_cast<std::uint32_t>(lanes >> lane * request.laneBits & 1);
    bits |= isKept << lane;
    lanesCleared_ += 1 - isKept;
  }
  lanesSeen_ += count;
  if (isProbing()) {
    probability = request.probability & kMaskProbabilityBits;
    kept = bits;
  }
  return request.value & lanes;
}

RoundingResult RoundingUnit::round(const RoundingRequest& request, const Draw& draw) {
  const RoundingResult rounded = roundToHalves(request, draw);
  for (unsigned lane = 0; lane < request.lanes; ++lane) {
    const float before = std::abs(request.values[lane]);
    const float after = std::abs(halfToFloat(static_cast<HalfBits>(rounded.halves >> 16 * lane)));
    roundedUp_ += after > before ? 1 : 0;
    roundedDown_ += after < before ? 1 : 0;
  }
  lanesSeen_ += request.lanes;
  if (isProbing()) {
    input = request.values[0];
    noise = request.stochastic ? roundingNoise(draw, 0) : 0;
    result = static_cast<HalfBits>(rounded.halves);
  }
  return rounded;
}

}  // namespace tilesim
