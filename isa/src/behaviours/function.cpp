// The chip only bounds the error of some of these functions. Here all are correctly rounded.

#include "behaviours/float_lanes.hpp"
#include "behaviours/groups.hpp"

namespace tilesim {
namespace {

// Wide enough that rounding the host's result again gives the correctly rounded float.
using Wide = long double;

Wide reciprocal(Wide x) { return 1 / x; }
Wide root(Wide x) { return std::sqrt(x); }
Wide inverseRoot(Wide x) { return 1 / std::sqrt(x); }
Wide exponential(Wide x) { return std::exp(x); }
Wide powerOfTwo(Wide x) { return std::exp2(x); }
Wide naturalLog(Wide x) { return std::log(x); }
Wide binaryLog(Wide x) { return std::log2(x); }
Wide hyperbolicTangent(Wide x) { return std::tanh(x); }

/// Near zero this is 1/2 + x/4, which can be a tie, less a cubic term too small even for `Wide`.
/// A larger stand-in for that term breaks the tie the same way and moves nothing else.
Wide sigmoid(Wide x) {
  return std::abs(x) < 0x1p-15 ? 0.5 + x / 4 * (1 - 0x1p-30) : 1 / (1 + std::exp(-x));
}

/// An infinity from a zero is a pole, not an overflow.
FloatResult settleWithPole(float result, float x, float divisor) {
  const FloatResult settled = settle(result, x, divisor);
  return settled.flags == kOverflow && divisor == 0 ? FloatResult{result, kDivideByZero} : settled;
}

void divide(Execution& e) {
  const float x = F32::read(e, 1, 0);
  const float y = F32::read(e, 2, 0);
  const FloatResult quotient = settleWithPole(x / y, x, y);
  quotient.flags == kOverflow ? e.raiseLate(kOverflow) : e.raise(quotient.flags);
  F32::writeExact(e, {quotient.value});
}

template <auto Function>
void ofFloat(Execution& e) {
  const float x = F32::read(e, 1, 0);
  F32::writeExact(e, {deliver(e, settleWithPole(static_cast<float>(Function(x)), x, x))});
}

template <auto Function>
void ofHalves(Execution& e) {
  F16::writeRounded(e, eachLane<F16>(e, [&](unsigned lane) {
                      const float x = F16::readForArithmetic(e, 1, lane);
                      const float y = halfToFloat(nearestHalf(static_cast<double>(Function(x))));
                      const FloatResult result = settleWithPole(y, x, x);
                      if (result.flags == kOverflow)
                        return 2 * kHalfMax;  // The rounding unit takes it from here.
                      e.raise(result.flags);
                      if (result.flags != kDivideByZero) return result.value;
                      return e.get(reg::kFpControl) & kFpNanOnOverflow ? kNan : -kHalfMax;
                    }));
}

using enum Pipe;
using enum LatencyClass;
using namespace trait;

// clang-format off
constexpr auto kFunctionRows = std::to_array<Opcode>({
  {"f32div",    "=a, a, a", Aux, divide,                      "x / y",             kSetsFlags, Divide},
  {"f32oox",    "=a, a",    Aux, ofFloat<reciprocal>,         "1 / x",             kSetsFlags, Divide},
  {"f32sqrt",   "=a, a",    Aux, ofFloat<root>,               "sqrt(x)",           kSetsFlags, Root},
  {"f32oorx",   "=a, a",    Aux, ofFloat<inverseRoot>,        "1 / sqrt(x)",       kSetsFlags, InverseRoot},
  {"f32exp",    "=a, a",    Aux, ofFloat<exponential>,        "exp(x)",            kSetsFlags, Exponential},
  {"f32exp2",   "=a, a",    Aux, ofFloat<powerOfTwo>,         "2 to the power x",  kSetsFlags, Exponential},
  {"f32ln",     "=a, a",    Aux, ofFloat<naturalLog>,         "ln(x)",             kSetsFlags, Logarithm},
  {"f32log2",   "=a, a",    Aux, ofFloat<binaryLog>,          "log2(x)",           kSetsFlags, Logarithm},
  {"f32tanh",   "=a, a",    Aux, ofFloat<hyperbolicTangent>,  "tanh(x)",           kSetsFlags, Sigmoid},
  {"f32sigm",   "=a, a",    Aux, ofFloat<sigmoid>,            "1 / (1 + exp(-x))", kSetsFlags, Sigmoid},
  {"f16v2exp",  "=a, a",    Aux, ofHalves<exponential>,       "exp(x)",            kSetsFlags, HalfFunction},
  {"f16v2exp2", "=a, a",    Aux, ofHalves<powerOfTwo>,        "2 to the power x",  kSetsFlags, HalfFunction},
  {"f16v2ln",   "=a, a",    Aux, ofHalves<naturalLog>,        "ln(x)",             kSetsFlags, HalfFunction},
  {"f16v2log2", "=a, a",    Aux, ofHalves<binaryLog>,         "log2(x)",           kSetsFlags, HalfFunction},
  {"f16v2sigm", "=a, a",    Aux, ofHalves<sigmoid>,           "1 / (1 + exp(-x))", kSetsFlags, HalfFunction},
  {"f16v2tanh", "=a, a",    Aux, ofHalves<hyperbolicTangent>, "tanh(x)",           kSetsFlags},
});
// clang-format on

}  // namespace

std::span<const Opcode> functionInstructions() { return kFunctionRows; }

}  // namespace tilesim
