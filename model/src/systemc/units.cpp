#include "core/unit_counts.hpp"
#include "systemc/elaboration.hpp"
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

GeneratorState Prng::state(ContextId worker) const {
  return tile_ ? tile_->generator(worker) : states_.at(indexOf(worker));
}

void Prng::setState(ContextId worker, GeneratorState state) {
  if (tile_) {
    tile_->setGenerator(worker, state);
  } else {
    states_.at(indexOf(worker)) = state;
  }
  if (isProbing()) {
    s0 = state.s0;
    s1 = state.s1;
  }
}

namespace {

[[gnu::noinline]] void show(RmaskUnit& unit, const MaskRequest& request, const Draw& draw,
                            std::uint64_t lanes) {
  const auto split = [&](std::uint64_t bits, unsigned width) {
    ProbeArray<std::uint32_t, 4> bus{};
    for (unsigned lane = 0; lane < laneCountOf(request); ++lane) {
      bus[lane] =
          static_cast<std::uint32_t>(bits >> lane * request.laneBits & ((1ULL << width) - 1));
    }
    return bus;
  };
  unit.probability = request.probability & kMaskProbabilityBits;
  unit.kept = keptFlags(request, lanes);
  unit.inputs = split(request.value, request.laneBits);
  unit.randomFields = split(draw.r0, 16);
  unit.results = split(request.value & lanes, request.laneBits);
}

}  // namespace

std::uint64_t RmaskUnit::mask(const MaskRequest& request, const Draw& draw) {
  const std::uint64_t lanes = keptLanes(request, draw, design_);
  lanesSeen_ += laneCountOf(request);
  lanesCleared_ += clearedLanes(request, lanes);
  if (isProbing()) show(*this, request, draw, lanes);
  return request.value & lanes;
}

RoundingResult RoundingUnit::round(const RoundingRequest& request, const Draw& draw) {
  const RoundingResult rounded = roundToHalves(request, draw, design_);
  const auto [up, down] = directionsOf(request, rounded);
  lanesSeen_ += request.lanes;
  roundedUp_ += up;
  roundedDown_ += down;
  if (isProbing()) {
    ProbeArray<float, 4> values{};
    ProbeArray<std::uint32_t, 4> added{};
    ProbeArray<std::uint32_t, 4> halves{};
    for (unsigned lane = 0; lane < request.lanes; ++lane) {
      values[lane] = request.values[lane];
      if (request.stochastic)
        added[lane] = addedNoise(values[lane], roundingNoise(draw, lane), design_);
      halves[lane] = static_cast<HalfBits>(rounded.halves >> 16 * lane);
    }
    inputs = values;
    noises = added;
    results = halves;
    input = values[0];
    noise = added[0];
    result = static_cast<HalfBits>(halves[0]);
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
    terms = {result.terms};
  }
  return result;
}

void sc_trace(sc_core::sc_trace_file* file, const Prng& unit, const std::string& name) {
  traceAll(file, name, unit.r0, unit.r1, unit.s0, unit.s1);
}

void sc_trace(sc_core::sc_trace_file* file, const RmaskUnit& unit, const std::string& name) {
  traceAll(file, name, unit.probability, unit.kept, unit.inputs, unit.randomFields, unit.results);
}

void sc_trace(sc_core::sc_trace_file* file, const RoundingUnit& unit, const std::string& name) {
  traceAll(file, name, unit.inputs, unit.noises, unit.results);
}

void sc_trace(sc_core::sc_trace_file* file, const MatrixUnit& unit, const std::string& name) {
  traceAll(file, name, unit.input, unit.weights, unit.terms);
}

}  // namespace tilesim
