// On the way into the accumulators only INV is raised. An overflow shows when it is read out.

#include "behaviours/float_lanes.hpp"
#include "behaviours/groups.hpp"

namespace tilesim {
namespace {

/// Vector instructions use every other accumulator.
constexpr Register entry(unsigned lane, unsigned first = 0) {
  return reg::accumulator(first + 2 * lane);
}

float valueOf(const Execution& e, Register r) { return floatOf(e.get(r)); }

template <typename Format>
float input(Execution& e, unsigned index, unsigned lane) {
  return canonical(e, Format::readForArithmetic(e, index, lane));
}

float sum(float x, float y) { return settle(x + y, x, y).value; }

float product(Execution& e, float x, float y) {
  const FloatResult result = settle(x * y, x, y);
  e.raise(result.flags & kInvalid);
  return result.value;
}

void addTo(Execution& e, unsigned lane, float x) {
  e.set(entry(lane), bitsOf(sum(valueOf(e, entry(lane)), x)));
}

template <typename Format>
void readOut(Execution& e, unsigned first = 0) {
  Format::writeRounded(e, eachLane<Format>(e, [&](unsigned lane) {
                         const float value = valueOf(e, entry(lane, first));
                         if (std::isinf(value)) e.raise(kOverflow);
                         return value;
                       }));
}

void getAccumulators(Execution& e) { readOut<F16>(e); }

void axpy(Execution& e) {
  readOut<F32>(e);
  const float a = flush(valueOf(e, reg::kTas));
  for (unsigned lane = 0; lane < 2; ++lane) {
    const float ax = product(e, a, F32::read(e, 1, lane));
    e.set(entry(lane), bitsOf(sum(ax, input<F32>(e, 2, lane))));
  }
}

void mix(Execution& e) {
  readOut<F16>(e);
  const float a = F16::forArithmetic(halfToFloat(static_cast<HalfBits>(e.get(reg::kTas))));
  const float b = F16::forArithmetic(halfToFloat(static_cast<HalfBits>(e.get(reg::kTas) >> 16)));
  for (unsigned lane = 0; lane < 4; ++lane) {
    const float ax = product(e, a, input<F16>(e, 1, lane));
    e.set(entry(lane), bitsOf(sum(ax, product(e, b, input<F16>(e, 2, lane)))));
  }
}

/// Shifts a chain of eight accumulators along by two.
template <typename Format>
void getAndInitialise(Execution& e) {
  const unsigned first = (e.word(2) & 1) + (e.word(2) & 2) * 8;
  readOut<Format>(e, first);
  for (unsigned lane = 0; lane < 8; ++lane) {
    e.set(entry(lane, first),
          lane < 6 ? e.get(entry(lane + 2, first)) : bitsOf(input<Format>(e, 1, lane - 6)));
  }
}

template <typename Format>
void accumulate(Execution& e) {
  for (unsigned i = 0; i < Format::lanes(e, 0); ++i) addTo(e, i, input<Format>(e, 0, i));
}

template <typename Format>
void accumulateMagnitudes(Execution& e) {
  for (unsigned i = 0; i < Format::lanes(e, 0); ++i) {
    const float total = sum(std::abs(valueOf(e, entry(i))), std::abs(input<Format>(e, 0, i)));
    e.set(entry(i), bitsOf(total));
  }
}

template <typename Format>
float productOfLanes(Execution& e, unsigned xLane, unsigned yLane) {
  return product(e, input<Format>(e, 0, xLane), input<Format>(e, 1, yLane));
}

template <typename Format>
void accumulateSquares(Execution& e) {
  for (unsigned i = 0; i < Format::lanes(e, 0); ++i) {
    const float x = input<Format>(e, 0, i);
    addTo(e, i, product(e, x, x));
  }
}

void accumulateProducts(Execution& e) {
  for (unsigned i = 0; i < F32::lanes(e, 0); ++i) addTo(e, i, productOfLanes<F32>(e, i, i));
}

void accumulateOuterProduct(Execution& e) {
  for (unsigned i = 0; i < 4; ++i) addTo(e, i, productOfLanes<F32>(e, i % 2, i / 2));
}

void accumulateDotProducts(Execution& e) {
  for (unsigned i = 0; i < F16::lanes(e, 0); i += 2) {
    addTo(e, i / 2, sum(productOfLanes<F16>(e, i, i), productOfLanes<F16>(e, i + 1, i + 1)));
  }
}

using enum Pipe;
using namespace trait;

// clang-format off
constexpr auto kAccumulatorRows = std::to_array<Opcode>({
  {"f32v2axpy",   "=A, A, A",   Aux, axpy,                      "Read two accumulators, then set them to $TAS * x + y", kSetsFlags},
  {"f16v4mix",    "=A, A, A",   Aux, mix,                       "Read four accumulators, then set them to a * x + b * y from $TAS", kSetsFlags | kRounds},
  {"f16v4gacc",   "=A",         Aux, getAccumulators,           "Read four accumulators as f16", kSetsFlags | kRounds},
  {"f32v2gina",   "=A, A, z12", Aux, getAndInitialise<F32>,     "Shift two accumulators out, and x in", kSetsFlags},
  {"f16v2gina",   "=a, a, z12", Aux, getAndInitialise<F16>,     "Shift two accumulators out, and x in", kSetsFlags | kRounds},
  {"f16v4acc",    "A",          Aux, accumulate<F16>,           "Add each lane to its accumulator", kSetsFlags},
  {"f16v8acc",    "Q",          Aux, accumulate<F16>,           "Add each lane to its accumulator", kSetsFlags},
  {"f32v4acc",    "Q",          Aux, accumulate<F32>,           "Add each lane to its accumulator", kSetsFlags},
  {"f16v4absacc", "A",          Aux, accumulateMagnitudes<F16>, "Add each lane's magnitude to its accumulator's", kSetsFlags},
  {"f16v8absacc", "Q",          Aux, accumulateMagnitudes<F16>, "Add each lane's magnitude to its accumulator's", kSetsFlags},
  {"f32v4absacc", "Q",          Aux, accumulateMagnitudes<F32>, "Add each lane's magnitude to its accumulator's", kSetsFlags},
  {"f16v8sqacc",  "Q",          Aux, accumulateSquares<F16>,    "Add each lane's square to its accumulator", kSetsFlags},
  {"f32v4sqacc",  "Q",          Aux, accumulateSquares<F32>,    "Add each lane's square to its accumulator", kSetsFlags},
  {"f16v2cmac",   "a, a",       Aux, accumulateDotProducts,     "Accumulate the dot product of x and y", kSetsFlags},
  {"f16v4cmac",   "A, A",       Aux, accumulateDotProducts,     "Accumulate the dot product of each pair of lanes", kSetsFlags},
  {"f32mac",      "a, a",       Aux, accumulateProducts,        "Accumulate x * y", kSetsFlags},
  {"f32v2mac",    "A, A",       Aux, accumulateProducts,        "Accumulate x * y", kSetsFlags},
  {"f32v2aop",    "A, A, z8",   Aux, accumulateOuterProduct,    "Accumulate the outer product of x and y", kSetsFlags},
});
// clang-format on

}  // namespace

std::span<const Opcode> accumulatorInstructions() { return kAccumulatorRows; }

}  // namespace tilesim
