#pragma once

#include <functional>

#include "semantics/float_formats.hpp"

namespace tilesim::semantics {

template <typename Format, auto Relation>
inline constexpr auto compare = [](auto& e) {
  constexpr Word kTrue = ~0U >> (32 - Format::kBits);
  const auto x = Format::readRaw(e, 1, true);
  const auto y = Format::read(e, 2);
  Format::writeBits(e, generate<Format::kLanes>([&](unsigned lane) {
                      e.raiseIf(isNan(x[lane]) || isNan(y[lane]), kInvalid);
                      return select(Relation(Format::flushed(x[lane]), y[lane]), kTrue, 0U);
                    }));
};

// Merging the bits of equal numbers puts -0 before +0.
inline constexpr auto minimum = [](auto x, auto y) {
  return select(x == y, floatOf(bitsOf(x) | bitsOf(y)), select(y < x, y, x));
};
inline constexpr auto maximum = [](auto x, auto y) {
  return select(x == y, floatOf(bitsOf(x) & bitsOf(y)), select(x < y, y, x));
};
inline constexpr auto largerMagnitude = [](auto x, auto y) {
  return select(magnitude(x) < magnitude(y), magnitude(y), magnitude(x));
};

/// A quiet NaN loses to a number, but a signalling one spoils the result.
template <auto Preference>
FloatResult chooseBesideNan(float x, float y) {
  if (isSignalling(x) || isSignalling(y)) return {kNan, kInvalid};
  const float other = isNan(x) ? y : x;
  return {isNan(other) ? kNan : Preference(other, other)};
}

template <auto Preference>
auto chooseOne(auto& e, auto x, auto y) {
  return e.unlessRare(isNan(x) || isNan(y), Preference(x, y), chooseBesideNan<Preference>, x, y);
}

template <typename Format, auto Preference>
inline constexpr auto choose = [](auto& e) {
  const auto x = Format::read(e, 1);
  const auto y = Format::read(e, 2);
  Format::writeExact(e, generate<Format::kLanes>([&](unsigned lane) {
                       return chooseOne<Preference>(e, x[lane], y[lane]);
                     }));
};

template <typename Halves>
inline constexpr auto maximumOfPairs = [](auto& e) {
  const auto x = Halves::read(e, 1);
  std::array<typename decltype(x)::value_type, 2> larger{0.0F, 0.0F};
  unroll<Halves::kLanes / 2>(
      [&](unsigned pair) { larger[pair] = chooseOne<maximum>(e, x[2 * pair], x[2 * pair + 1]); });
  F16<2>::writeExact(e, larger);
};

template <typename Format>
inline constexpr auto clamp = [](auto& e) {
  const auto xs = Format::read(e, 1);
  const auto bounds = Format::template WithLanes<2>::read(e, 2);
  Format::writeExact(e, generate<Format::kLanes>([&](unsigned lane) {
                       const auto [low, high] = bounds;
                       const auto x = xs[lane];
                       return unlessNan(e, select(x > high, high, maximum(x, low)), x, low, high);
                     }));
};

/// Only the codes of the NaNs and of -0 are known from the chip's software. An f32 subnormal is
/// zero.
template <typename Format, typename Word>
Word classOf(Word bits) {
  constexpr semantics::Word kSign = 1U << (Format::kBits - 1);
  constexpr semantics::Word kSmallestNormal = 1U << Format::kFractionBits;
  constexpr semantics::Word kInfinity = kSign - kSmallestNormal;
  const auto isNegative = (bits & kSign) != 0;
  const Word code = bits & (kSign - 1);
  Word result = select(isNegative, 4U, 7U);
  result = select(code < kSmallestNormal, select(isNegative, 9U, 10U), result);
  result = select(code < (Format::kBits == 32 ? kSmallestNormal : 1U), select(isNegative, 5U, 6U),
                  result);
  result = select(code == kInfinity, select(isNegative, 3U, 8U), result);
  return select(code > kInfinity, select((code & kSmallestNormal / 2) == 0, 1U, 2U), result);
}

template <typename Format>
inline constexpr auto classify = [](auto& e) {
  decltype(e.word(1)) codes = 0U;
  unroll<Format::kLanes>([&](unsigned lane) {
    codes = codes | classOf<Format>(Format::bitsOfLane(e, 1, lane)) << 8 * lane;
  });
  e.write(0, codes);
};

// clang-format off
template <typename B>
inline constexpr auto kComparisonRows = std::to_array<Row<B>>({
    {"f32cmpeq",   "=a, a, a",           Aux, compare<F32<1>, std::equal_to{}>,      "All ones where x == y", kSetsFlags},
    {"f32v2cmpeq", "=A, A|a:B, A",       Aux, compare<F32<2>, std::equal_to{}>,      "All ones where x == y", kSetsFlags},
    {"f16v2cmpeq", "=a, a|a:BL|a:BU, a", Aux, compare<F16<2>, std::equal_to{}>,      "All ones where x == y", kSetsFlags},
    {"f16v4cmpeq", "=A, A|a:BL|a:BU, A", Aux, compare<F16<4>, std::equal_to{}>,      "All ones where x == y", kSetsFlags},
    {"f32cmpne",   "=a, a, a",           Aux, compare<F32<1>, std::not_equal_to{}>,  "All ones where x != y", kSetsFlags},
    {"f32v2cmpne", "=A, A|a:B, A",       Aux, compare<F32<2>, std::not_equal_to{}>,  "All ones where x != y", kSetsFlags},
    {"f16v2cmpne", "=a, a|a:BL|a:BU, a", Aux, compare<F16<2>, std::not_equal_to{}>,  "All ones where x != y", kSetsFlags},
    {"f16v4cmpne", "=A, A|a:BL|a:BU, A", Aux, compare<F16<4>, std::not_equal_to{}>,  "All ones where x != y", kSetsFlags},
    {"f32cmplt",   "=a, a, a",           Aux, compare<F32<1>, std::less{}>,          "All ones where x < y", kSetsFlags},
    {"f32v2cmplt", "=A, A|a:B, A",       Aux, compare<F32<2>, std::less{}>,          "All ones where x < y", kSetsFlags},
    {"f16v2cmplt", "=a, a|a:BL|a:BU, a", Aux, compare<F16<2>, std::less{}>,          "All ones where x < y", kSetsFlags},
    {"f16v4cmplt", "=A, A|a:BL|a:BU, A", Aux, compare<F16<4>, std::less{}>,          "All ones where x < y", kSetsFlags},
    {"f32cmple",   "=a, a, a",           Aux, compare<F32<1>, std::less_equal{}>,    "All ones where x <= y", kSetsFlags},
    {"f32v2cmple", "=A, A|a:B, A",       Aux, compare<F32<2>, std::less_equal{}>,    "All ones where x <= y", kSetsFlags},
    {"f16v2cmple", "=a, a|a:BL|a:BU, a", Aux, compare<F16<2>, std::less_equal{}>,    "All ones where x <= y", kSetsFlags},
    {"f16v4cmple", "=A, A|a:BL|a:BU, A", Aux, compare<F16<4>, std::less_equal{}>,    "All ones where x <= y", kSetsFlags},
    {"f32cmpgt",   "=a, a, a",           Aux, compare<F32<1>, std::greater{}>,       "All ones where x > y", kSetsFlags},
    {"f32v2cmpgt", "=A, A|a:B, A",       Aux, compare<F32<2>, std::greater{}>,       "All ones where x > y", kSetsFlags},
    {"f16v2cmpgt", "=a, a|a:BL|a:BU, a", Aux, compare<F16<2>, std::greater{}>,       "All ones where x > y", kSetsFlags},
    {"f16v4cmpgt", "=A, A|a:BL|a:BU, A", Aux, compare<F16<4>, std::greater{}>,       "All ones where x > y", kSetsFlags},
    {"f32cmpge",   "=a, a, a",           Aux, compare<F32<1>, std::greater_equal{}>, "All ones where x >= y", kSetsFlags},
    {"f32v2cmpge", "=A, A|a:B, A",       Aux, compare<F32<2>, std::greater_equal{}>, "All ones where x >= y", kSetsFlags},
    {"f16v2cmpge", "=a, a|a:BL|a:BU, a", Aux, compare<F16<2>, std::greater_equal{}>, "All ones where x >= y", kSetsFlags},
    {"f16v4cmpge", "=A, A|a:BL|a:BU, A", Aux, compare<F16<4>, std::greater_equal{}>, "All ones where x >= y", kSetsFlags},

    {"f32min",      "=a, a, a", Aux, choose<F32<1>, minimum>,         "The smaller", kSetsFlags},
    {"f32v2min",    "=A, A, A", Aux, choose<F32<2>, minimum>,         "The smaller", kSetsFlags},
    {"f16v2min",    "=a, a, a", Aux, choose<F16<2>, minimum>,         "The smaller", kSetsFlags},
    {"f16v4min",    "=A, A, A", Aux, choose<F16<4>, minimum>,         "The smaller", kSetsFlags},
    {"f32max",      "=a, a, a", Aux, choose<F32<1>, maximum>,         "The larger", kSetsFlags},
    {"f32v2max",    "=A, A, A", Aux, choose<F32<2>, maximum>,         "The larger", kSetsFlags},
    {"f16v2max",    "=a, a, a", Aux, choose<F16<2>, maximum>,         "The larger", kSetsFlags},
    {"f16v4max",    "=A, A, A", Aux, choose<F16<4>, maximum>,         "The larger", kSetsFlags},
    {"f32absmax",   "=a, a, a", Aux, choose<F32<1>, largerMagnitude>, "The larger magnitude", kSetsFlags},
    {"f32v2absmax", "=A, A, A", Aux, choose<F32<2>, largerMagnitude>, "The larger magnitude", kSetsFlags},
    {"f16v2absmax", "=a, a, a", Aux, choose<F16<2>, largerMagnitude>, "The larger magnitude", kSetsFlags},
    {"f16v4absmax", "=A, A, A", Aux, choose<F16<4>, largerMagnitude>, "The larger magnitude", kSetsFlags},

    {"f16v2maxc",  "=a, a",    Aux, maximumOfPairs<F16<2>>, "The larger lane, and zero", kSetsFlags},
    {"f16v4maxc",  "=a, A",    Aux, maximumOfPairs<F16<4>>, "The larger of lanes 0 and 1, and of 2 and 3", kSetsFlags},
    {"f32clamp",   "=a, a, A", Aux, clamp<F32<1>>,          "x, held between lanes 0 and 1 of y", kSetsFlags},
    {"f32v2clamp", "=A, A, A", Aux, clamp<F32<2>>,          "x, held between lanes 0 and 1 of y", kSetsFlags},
    {"f16v2clamp", "=a, a, a", Aux, clamp<F16<2>>,          "x, held between lanes 0 and 1 of y", kSetsFlags},
    {"f16v4clamp", "=A, A, a", Aux, clamp<F16<4>>,          "x, held between lanes 0 and 1 of y", kSetsFlags},
    {"f32class",   "=a, a",    Aux, classify<F32<1>>,       "The class of x, in byte 0"},
    {"f32v2class", "=a, A",    Aux, classify<F32<2>>,       "The class of each lane, a byte each"},
    {"f16v2class", "=a, a",    Aux, classify<F16<2>>,       "The class of each lane, a byte each"},
    {"f16v4class", "=a, A",    Aux, classify<F16<4>>,       "The class of each lane, a byte each"},
});
// clang-format on

}  // namespace tilesim::semantics
