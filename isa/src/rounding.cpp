#include "tilesim/isa/rounding.hpp"

#include "semantics/float_formats.hpp"
#include "semantics/half_rounding.hpp"

namespace tilesim {
namespace {

constexpr std::uint32_t kLargestHalf = 0x7BFF;

RoundingResult roundLane(const RoundingRequest& request, const Draw& draw, unsigned lane,
                         const RoundingDesign& design) {
  using namespace semantics;
  const float value = request.values[lane];
  if (isNanOrInfinite(value))
    return {kHalfNan, invalidIf(isInfinite(value) || isSignalling(value))};

  const Word sign = (bitsOf(value) & kSignBit) >> 16;
  const Word code = request.stochastic
                        ? halfMagnitude(bitsOf(value), roundingNoise(draw, lane), design)
                        : halfMagnitude(bitsOf(value), 0U, kNearestEven);
  if (code <= kLargestHalf) return {sign | code};
  if (request.nanOnOverflow) return {kHalfNan, kOverflow | kInvalid};
  return {sign | kLargestHalf, kOverflow};
}

}  // namespace

semantics::Word semantics::narrowToHalf(float value) {
  return isNan(value) ? kHalfNan : nearestHalf(value);
}

unsigned droppedBits(float value) {
  using namespace semantics;
  const bool isRounded =
      exponentField(bitsOf(value)) >= kRoundedHalfExponent && !isNanOrInfinite(value);
  return isRounded ? bitsToDrop(bitsOf(value)) : 0;
}

std::uint32_t addedNoise(float value, std::uint32_t noise, const RoundingDesign& design) {
  const unsigned dropped = droppedBits(value);
  const unsigned below = semantics::bitsBelowNoise(dropped, design);
  return noise % (1U << dropped) >> below << below;
}

RoundingResult roundToHalves(const RoundingRequest& request, const Draw& draw,
                             const RoundingDesign& design) {
  RoundingResult result;
  for (unsigned lane = 0; lane < request.lanes; ++lane) {
    const RoundingResult one = roundLane(request, draw, lane, design);
    result.halves |= one.halves << 16 * lane;
    result.flags |= one.flags;
  }
  return result;
}

}  // namespace tilesim
