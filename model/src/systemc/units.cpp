#include "core/unit_counts.hpp"
#include "tilesim/model/matrix_unit.hpp"
#include "tilesim/model/prng.hpp"
#include "tilesim/model/rmask_unit.hpp"
#include "tilesim/model/rounding_unit.hpp"

namespace tilesim {

Draw Prng::draw(ContextId worker) {
  GeneratorState own = state(worker);
  const Draw bits = tilesim::draw(own, design_);
  setState(worker, own);
  ++draws_;
  if (isProbing()) {
    r0 = bits.r0;
    r1 = bits.r1;
  }
  return bits;
}

void Prng::setState(ContextId worker, GeneratorState state) {
  states_.at(indexOf(worker)) = state;
  if (isProbing()) {
    s0 = state.s0;
    s1 = state.s1;
  }
}

std::uint64_t RmaskUnit::mask(const MaskRequest& request, const Draw& draw) {
  const std::uint64_t lanes = keptLanes(request, draw, design_);
  const std::uint32_t flags = keptFlags(request, lanes);
  lanesSeen_ += laneCountOf(request);
  lanesCleared_ += laneCountOf(request) - std::popcount(flags);
  if (isProbing()) {
    probability = request.probability & kMaskProbabilityBits;
    kept = flags;
  }
  return request.value & lanes;
}

RoundingResult RoundingUnit::round(const RoundingRequest& request, const Draw& draw) {
  const RoundingResult rounded = roundToHalves(request, draw, design_);
  const auto [up, down] = directionsOf(request, rounded);
  lanesSeen_ += request.lanes;
  roundedUp_ += up;
  roundedDown_ += down;
  if (isProbing()) {
    input = request.values[0];
    noise = request.stochastic ? addedNoise(request.values[0], roundingNoise(draw, 0), design_) : 0;
    result = static_cast<HalfBits>(rounded.halves);
  }
  return rounded;
}

MatrixResult MatrixUnit::multiply(const MatrixRequest& request) {
  const MatrixResult result = matrixTerms(request);
  macs_ += request.shape.macs();
  if (isProbing()) {
    input = request.inputs[0];
    weights = request.weights[0];
    term = result.terms[0];
  }
  return result;
}

}  // namespace tilesim
