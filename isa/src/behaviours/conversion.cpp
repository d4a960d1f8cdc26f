#include <limits>

#include "behaviours/float_lanes.hpp"
#include "behaviours/groups.hpp"

namespace tilesim {
namespace {

void narrow(Execution& e) {
  F16::writeRounded(e, eachLane<F16>(e, [&](unsigned lane) { return F32::read(e, 1, lane); }));
}

void narrowToBothHalves(Execution& e) {
  e.writeResult(e.roundToHalves({F32::read(e, 1, 0)}, 1) * 0x10001);
}

void widen(Execution& e) {
  F32::writeExact(
      e, eachLane<F32>(e, [&](unsigned lane) { return canonical(e, F16::read(e, 1, lane)); }));
}

float integral(float x, Word mode) {
  switch (mode % 8) {
    case 1: return std::ceil(x);
    case 2: return std::floor(x);
    case 3: return std::trunc(x);
    case 4: return std::round(x);
    default: return std::nearbyint(x);
  }
}

void roundToIntegral(Execution& e) {
  F32::writeExact(e, {integral(canonical(e, F32::read(e, 1, 0)), e.word(2))});
}

/// There is no saturation: whatever does not fit gives the type's lowest value.
template <typename Integer>
void toInteger(Execution& e) {
  using Limits = std::numeric_limits<Integer>;
  const double rounded = std::nearbyint(F32::read(e, 1, 0));
  const bool fits = rounded >= Limits::min() && rounded <= Limits::max();
  e.raise(invalidIf(!fits));
  e.writeWord(0, fits ? static_cast<Integer>(rounded) : Limits::min());
}

template <typename Integer>
void fromInteger(Execution& e) {
  F32::writeExact(e, {static_cast<float>(static_cast<Integer>(e.word(1)))});
}

using enum Pipe;
using namespace trait;

// clang-format off
constexpr auto kConversionRows = std::to_array<Opcode>({
  {"f32tof16",    "=a, a",     Aux, narrowToBothHalves, "Round to f16, into both halves", kSetsFlags | kRounds},
  {"f32v2tof16",  "=a, A",     Aux, narrow,             "Round each lane to f16", kSetsFlags | kRounds},
  {"f32v4tof16",  "=A, Q",     Aux, narrow,             "Round each lane to f16", kSetsFlags | kRounds},
  {"f16tof32",    "=a, a",     Aux, widen,              "Widen the low half", kSetsFlags},
  {"f16v2tof32",  "=A, a",     Aux, widen,              "Widen both halves", kSetsFlags},
  {"f32int",      "=a, a, z3", Aux, roundToIntegral,    "Round to an integral f32: 0 to even, 1 up, 2 down, 3 to zero, 4 ties away", kSetsFlags},
  {"f32toi32",    "=a, a",     Aux, toInteger<std::int32_t>,    "Round to the nearest signed integer", kSetsFlags},
  {"f32toui32",   "=a, a",     Aux, toInteger<std::uint32_t>,   "Round to the nearest unsigned integer", kSetsFlags},
  {"f32fromi32",  "=a, a",     Aux, fromInteger<std::int32_t>,  "Round a signed integer to f32"},
  {"f32fromui32", "=a, a",     Aux, fromInteger<std::uint32_t>, "Round an unsigned integer to f32"},
});
// clang-format on

}  // namespace

std::span<const Opcode> conversionInstructions() { return kConversionRows; }

}  // namespace tilesim
