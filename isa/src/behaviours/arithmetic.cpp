#include <functional>

#include "behaviours/float_lanes.hpp"
#include "behaviours/groups.hpp"

namespace tilesim {
namespace {

/// A half result is rounded to f32 first. To nearest that is the same as rounding once, since 24
/// bits are at least twice 11, plus two.
template <typename Format, auto Function>
void arithmetic(Execution& e) {
  Format::writeRounded(e, eachLane<Format>(e, [&](unsigned lane) {
                         const float x = Format::readForArithmetic(e, 1, lane);
                         const float y = Format::readForArithmetic(e, 2, lane);
                         return deliver(e, settle(Function(x, y), x, y));
                       }));
}

void sumPairs(Execution& e) {
  F32::writeExact(e, eachLane<F32>(e, [&](unsigned lane) {
                    const float x = F16::readForArithmetic(e, 1, 2 * lane);
                    const float y = F16::readForArithmetic(e, 1, 2 * lane + 1);
                    return deliver(e, settle(x + y, x, y));
                  }));
}

constexpr std::plus kAdd;
constexpr std::minus kSubtract;
constexpr std::multiplies kMultiply;
float addMagnitudes(float x, float y) { return std::abs(x) + std::abs(y); }

using enum Pipe;
using namespace trait;

constexpr Traits kHalf = kSetsFlags | kRounds;

// clang-format off
constexpr auto kArithmeticRows = std::to_array<Opcode>({
  {"f32add",      "=a, a, a",           Aux, arithmetic<F32, kAdd>,          "x + y", kSetsFlags},
  {"f32v2add",    "=A, A|a:B, A",       Aux, arithmetic<F32, kAdd>,          "x + y", kSetsFlags},
  {"f16v2add",    "=a, a|a:BL|a:BU, a", Aux, arithmetic<F16, kAdd>,          "x + y", kHalf},
  {"f16v4add",    "=A, A|a:BL|a:BU, A", Aux, arithmetic<F16, kAdd>,          "x + y", kHalf},
  {"f32sub",      "=a, a, a",           Aux, arithmetic<F32, kSubtract>,     "x - y", kSetsFlags},
  {"f32v2sub",    "=A, A|a:B, A",       Aux, arithmetic<F32, kSubtract>,     "x - y", kSetsFlags},
  {"f16v2sub",    "=a, a|a:BL|a:BU, a", Aux, arithmetic<F16, kSubtract>,     "x - y", kHalf},
  {"f16v4sub",    "=A, A|a:BL|a:BU, A", Aux, arithmetic<F16, kSubtract>,     "x - y", kHalf},
  {"f32mul",      "=a, a, a",           Aux, arithmetic<F32, kMultiply>,     "x * y", kSetsFlags},
  {"f32v2mul",    "=A, A|a:B, A",       Aux, arithmetic<F32, kMultiply>,     "x * y", kSetsFlags},
  {"f16v2mul",    "=a, a|a:BL|a:BU, a", Aux, arithmetic<F16, kMultiply>,     "x * y", kHalf},
  {"f16v4mul",    "=A, A|a:BL|a:BU, A", Aux, arithmetic<F16, kMultiply>,     "x * y", kHalf},
  {"f32absadd",   "=a, a, a",           Aux, arithmetic<F32, addMagnitudes>, "abs(x) + abs(y)", kSetsFlags},
  {"f32v2absadd", "=A, A, A",           Aux, arithmetic<F32, addMagnitudes>, "abs(x) + abs(y)", kSetsFlags},
  {"f16v2absadd", "=a, a, a",           Aux, arithmetic<F16, addMagnitudes>, "abs(x) + abs(y)", kHalf},
  {"f16v4absadd", "=A, A, A",           Aux, arithmetic<F16, addMagnitudes>, "abs(x) + abs(y)", kHalf},
  {"f16v2sum",    "=a, a",              Aux, sumPairs, "The f32 sum of both lanes", kSetsFlags},
  {"f16v4sum",    "=A, A",              Aux, sumPairs, "The f32 sums of lanes 0 and 1, and of 2 and 3", kSetsFlags},
});
// clang-format on

}  // namespace

std::span<const Opcode> arithmeticInstructions() { return kArithmeticRows; }

}  // namespace tilesim
