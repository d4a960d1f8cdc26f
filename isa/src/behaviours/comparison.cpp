#include <functional>

#include "behaviours/float_lanes.hpp"
#include "behaviours/groups.hpp"

namespace tilesim {
namespace {

template <typename Format, auto Relation>
void compare(Execution& e) {
  constexpr Pair kTrue = (1ULL << Format::kBits) - 1;
  Pair result = 0;
  for (unsigned lane = 0; lane < Format::lanes(e, 0); ++lane) {
    const float x = Format::read(e, 1, lane);
    const float y = Format::read(e, 2, lane);
    e.raise(invalidIf(std::isunordered(x, y)));
    if (Relation(x, y)) result |= kTrue << lane * Format::kBits;
  }
  e.writeResult(result);
}

/// Orders numbers as usual, and -0 before +0.
bool precedes(float x, float y) { return x == y ? std::signbit(x) && !std::signbit(y) : x < y; }

float minimum(float x, float y) { return precedes(y, x) ? y : x; }
float maximum(float x, float y) { return precedes(x, y) ? y : x; }
float largerMagnitude(float x, float y) { return maximum(std::abs(x), std::abs(y)); }

/// A quiet NaN loses to a number, but a signalling one spoils the result.
template <auto Preference>
FloatResult chooseOne(float x, float y) {
  if (isSignalling(x) || isSignalling(y)) return {kNan, kInvalid};
  if (std::isnan(x)) return {std::isnan(y) ? kNan : Preference(y, y)};
  return {Preference(x, std::isnan(y) ? x : y)};
}

template <typename Format, auto Preference>
void choose(Execution& e) {
  Format::writeExact(e, eachLane<Format>(e, [&](unsigned lane) {
                       return deliver(e, chooseOne<Preference>(Format::read(e, 1, lane),
                                                               Format::read(e, 2, lane)));
                     }));
}

void maximumOfPairs(Execution& e) {
  F16::writeExact(e, eachLane<F16>(e, [&](unsigned pair) {
                    if (2 * pair >= F16::lanes(e, 1)) return 0.0F;
                    return deliver(e, chooseOne<maximum>(F16::read(e, 1, 2 * pair),
                                                         F16::read(e, 1, 2 * pair + 1)));
                  }));
}

template <typename Format>
void clamp(Execution& e) {
  const float low = canonical(e, Format::read(e, 2, 0));
  const float high = canonical(e, Format::read(e, 2, 1));
  Format::writeExact(e, eachLane<Format>(e, [&](unsigned lane) {
                       const float x = canonical(e, Format::read(e, 1, lane));
                       if (std::isnan(x) || std::isunordered(low, high)) return kNan;
                       return x > high ? high : maximum(x, low);
                     }));
}

/// Only the codes of the NaNs and of -0 are known from the chip's software.
Word classOf(float x, float smallestNormal) {
  const bool negative = std::signbit(x);
  if (std::isnan(x)) return isSignalling(x) ? 1 : 2;
  if (std::isinf(x)) return negative ? 3 : 8;
  if (x == 0) return negative ? 5 : 6;
  if (std::abs(x) < smallestNormal) return negative ? 9 : 10;
  return negative ? 4 : 7;
}

template <typename Format>
void classify(Execution& e) {
  constexpr float kSmallestNormal = Format::kBits == 16 ? 0x1p-14F : 0x1p-126F;
  Word codes = 0;
  for (unsigned lane = 0; lane < Format::lanes(e, 1); ++lane) {
    codes |= classOf(Format::read(e, 1, lane), kSmallestNormal) << 8 * lane;
  }
  e.writeWord(0, codes);
}

using enum Pipe;
using namespace trait;

// clang-format off
constexpr auto kComparisonRows = std::to_array<Opcode>({
  {"f32cmpeq",    "=a, a, a",           Aux, compare<F32, std::equal_to{}>,     "All ones where x == y", kSetsFlags},
  {"f32v2cmpeq",  "=A, A|a:B, A",       Aux, compare<F32, std::equal_to{}>,     "All ones where x == y", kSetsFlags},
  {"f16v2cmpeq",  "=a, a|a:BL|a:BU, a", Aux, compare<F16, std::equal_to{}>,     "All ones where x == y", kSetsFlags},
  {"f16v4cmpeq",  "=A, A|a:BL|a:BU, A", Aux, compare<F16, std::equal_to{}>,     "All ones where x == y", kSetsFlags},
  {"f32cmpne",    "=a, a, a",           Aux, compare<F32, std::not_equal_to{}>, "All ones where x != y", kSetsFlags},
  {"f32v2cmpne",  "=A, A|a:B, A",       Aux, compare<F32, std::not_equal_to{}>, "All ones where x != y", kSetsFlags},
  {"f16v2cmpne",  "=a, a|a:BL|a:BU, a", Aux, compare<F16, std::not_equal_to{}>, "All ones where x != y", kSetsFlags},
  {"f16v4cmpne",  "=A, A|a:BL|a:BU, A", Aux, compare<F16, std::not_equal_to{}>, "All ones where x != y", kSetsFlags},
  {"f32cmplt",    "=a, a, a",           Aux, compare<F32, std::less{}>,         "All ones where x < y", kSetsFlags},
  {"f32v2cmplt",  "=A, A|a:B, A",       Aux, compare<F32, std::less{}>,         "All ones where x < y", kSetsFlags},
  {"f16v2cmplt",  "=a, a|a:BL|a:BU, a", Aux, compare<F16, std::less{}>,         "All ones where x < y", kSetsFlags},
  {"f16v4cmplt",  "=A, A|a:BL|a:BU, A", Aux, compare<F16, std::less{}>,         "All ones where x < y", kSetsFlags},
  {"f32cmple",    "=a, a, a",           Aux, compare<F32, std::less_equal{}>,   "All ones where x <= y", kSetsFlags},
  {"f32v2cmple",  "=A, A|a:B, A",       Aux, compare<F32, std::less_equal{}>,   "All ones where x <= y", kSetsFlags},
  {"f16v2cmple",  "=a, a|a:BL|a:BU, a", Aux, compare<F16, std::less_equal{}>,   "All ones where x <= y", kSetsFlags},
  {"f16v4cmple",  "=A, A|a:BL|a:BU, A", Aux, compare<F16, std::less_equal{}>,   "All ones where x <= y", kSetsFlags},
  {"f32cmpgt",    "=a, a, a",           Aux, compare<F32, std::greater{}>,      "All ones where x > y", kSetsFlags},
  {"f32v2cmpgt",  "=A, A|a:B, A",       Aux, compare<F32, std::greater{}>,      "All ones where x > y", kSetsFlags},
  {"f16v2cmpgt",  "=a, a|a:BL|a:BU, a", Aux, compare<F16, std::greater{}>,      "All ones where x > y", kSetsFlags},
  {"f16v4cmpgt",  "=A, A|a:BL|a:BU, A", Aux, compare<F16, std::greater{}>,      "All ones where x > y", kSetsFlags},
  {"f32cmpge",    "=a, a, a",           Aux, compare<F32, std::greater_equal{}>, "All ones where x >= y", kSetsFlags},
  {"f32v2cmpge",  "=A, A|a:B, A",       Aux, compare<F32, std::greater_equal{}>, "All ones where x >= y", kSetsFlags},
  {"f16v2cmpge",  "=a, a|a:BL|a:BU, a", Aux, compare<F16, std::greater_equal{}>, "All ones where x >= y", kSetsFlags},
  {"f16v4cmpge",  "=A, A|a:BL|a:BU, A", Aux, compare<F16, std::greater_equal{}>, "All ones where x >= y", kSetsFlags},

  {"f32min",      "=a, a, a",           Aux, choose<F32, minimum>,              "The smaller", kSetsFlags},
  {"f32v2min",    "=A, A, A",           Aux, choose<F32, minimum>,              "The smaller", kSetsFlags},
  {"f16v2min",    "=a, a, a",           Aux, choose<F16, minimum>,              "The smaller", kSetsFlags},
  {"f16v4min",    "=A, A, A",           Aux, choose<F16, minimum>,              "The smaller", kSetsFlags},
  {"f32max",      "=a, a, a",           Aux, choose<F32, maximum>,              "The larger", kSetsFlags},
  {"f32v2max",    "=A, A, A",           Aux, choose<F32, maximum>,              "The larger", kSetsFlags},
  {"f16v2max",    "=a, a, a",           Aux, choose<F16, maximum>,              "The larger", kSetsFlags},
  {"f16v4max",    "=A, A, A",           Aux, choose<F16, maximum>,              "The larger", kSetsFlags},
  {"f32absmax",   "=a, a, a",           Aux, choose<F32, largerMagnitude>,      "The larger magnitude", kSetsFlags},
  {"f32v2absmax", "=A, A, A",           Aux, choose<F32, largerMagnitude>,      "The larger magnitude", kSetsFlags},
  {"f16v2absmax", "=a, a, a",           Aux, choose<F16, largerMagnitude>,      "The larger magnitude", kSetsFlags},
  {"f16v4absmax", "=A, A, A",           Aux, choose<F16, largerMagnitude>,      "The larger magnitude", kSetsFlags},

  {"f16v2maxc",  "=a, a",    Aux, maximumOfPairs, "The larger lane, and zero", kSetsFlags},
  {"f16v4maxc",  "=a, A",    Aux, maximumOfPairs, "The larger of lanes 0 and 1, and of 2 and 3", kSetsFlags},
  {"f32clamp",   "=a, a, A", Aux, clamp<F32>,     "x, held between lanes 0 and 1 of y", kSetsFlags},
  {"f32v2clamp", "=A, A, A", Aux, clamp<F32>,     "x, held between lanes 0 and 1 of y", kSetsFlags},
  {"f16v2clamp", "=a, a, a", Aux, clamp<F16>,     "x, held between lanes 0 and 1 of y", kSetsFlags},
  {"f16v4clamp", "=A, A, a", Aux, clamp<F16>,     "x, held between lanes 0 and 1 of y", kSetsFlags},
  {"f32class",   "=a, a",    Aux, classify<F32>,  "The class of x, in byte 0"},
  {"f32v2class", "=a, A",    Aux, classify<F32>,  "The class of each lane, a byte each"},
  {"f16v2class", "=a, a",    Aux, classify<F16>,  "The class of each lane, a byte each"},
  {"f16v4class", "=a, A",    Aux, classify<F16>,  "The class of each lane, a byte each"},
});
// clang-format on

}  // namespace

std::span<const Opcode> comparisonInstructions() { return kComparisonRows; }

}  // namespace tilesim
