#pragma once

#include <functional>

#include "semantics/float_formats.hpp"

namespace tilesim::semantics {

/// A half result is rounded to f32 first. To nearest that is the same as rounding once, since 24
/// bits are at least twice 11, plus two.
template <typename Format, auto Function>
inline constexpr auto arithmetic = [](auto& e) {
  const auto xs = Format::readRaw(e, 1, true);
  const auto ys = Format::readRaw(e, 2);
  Format::writeRounded(e, generate<Format::kLanes>([&](unsigned lane) {
                         const auto x = Format::forArithmetic(e, xs[lane]);
                         const auto y = Format::forArithmetic(e, ys[lane]);
                         return Format::beforeRounding(e, Function(x, y), x, y);
                       }));
};

template <typename Halves>
inline constexpr auto sumPairs = [](auto& e) {
  const auto halves = Halves::read(e, 1);
  F32<Halves::kLanes / 2>::writeExact(e, generate<Halves::kLanes / 2>([&](unsigned pair) {
                                        const auto x = Halves::forArithmetic(e, halves[2 * pair]);
                                        const auto y =
                                            Halves::forArithmetic(e, halves[2 * pair + 1]);
                                        return settle(e, x + y, x, y);
                                      }));
};

inline constexpr std::plus add;
inline constexpr std::minus subtract;
inline constexpr std::multiplies multiply;
inline constexpr auto addMagnitudes = [](auto x, auto y) { return magnitude(x) + magnitude(y); };

inline constexpr Traits kHalf = kSetsFlags | kRounds;

// clang-format off
template <typename B>
inline constexpr auto kArithmeticRows = std::to_array<Row<B>>({
    {"f32add",      "=a, a, a",           Aux, arithmetic<F32<1>, add>,           "x + y", kSetsFlags},
    {"f32v2add",    "=A, A|a:B, A",       Aux, arithmetic<F32<2>, add>,           "x + y", kSetsFlags},
    {"f16v2add",    "=a, a|a:BL|a:BU, a", Aux, arithmetic<F16<2>, add>,           "x + y", kHalf},
    {"f16v4add",    "=A, A|a:BL|a:BU, A", Aux, arithmetic<F16<4>, add>,           "x + y", kHalf},
    {"f32sub",      "=a, a, a",           Aux, arithmetic<F32<1>, subtract>,      "x - y", kSetsFlags},
    {"f32v2sub",    "=A, A|a:B, A",       Aux, arithmetic<F32<2>, subtract>,      "x - y", kSetsFlags},
    {"f16v2sub",    "=a, a|a:BL|a:BU, a", Aux, arithmetic<F16<2>, subtract>,      "x - y", kHalf},
    {"f16v4sub",    "=A, A|a:BL|a:BU, A", Aux, arithmetic<F16<4>, subtract>,      "x - y", kHalf},
    {"f32mul",      "=a, a, a",           Aux, arithmetic<F32<1>, multiply>,      "x * y", kSetsFlags},
    {"f32v2mul",    "=A, A|a:B, A",       Aux, arithmetic<F32<2>, multiply>,      "x * y", kSetsFlags},
    {"f16v2mul",    "=a, a|a:BL|a:BU, a", Aux, arithmetic<F16<2>, multiply>,      "x * y", kHalf},
    {"f16v4mul",    "=A, A|a:BL|a:BU, A", Aux, arithmetic<F16<4>, multiply>,      "x * y", kHalf},
    {"f32absadd",   "=a, a, a",           Aux, arithmetic<F32<1>, addMagnitudes>, "abs(x) + abs(y)", kSetsFlags},
    {"f32v2absadd", "=A, A, A",           Aux, arithmetic<F32<2>, addMagnitudes>, "abs(x) + abs(y)", kSetsFlags},
    {"f16v2absadd", "=a, a, a",           Aux, arithmetic<F16<2>, addMagnitudes>, "abs(x) + abs(y)", kHalf},
    {"f16v4absadd", "=A, A, A",           Aux, arithmetic<F16<4>, addMagnitudes>, "abs(x) + abs(y)", kHalf},
    {"f16v2sum",    "=a, a",              Aux, sumPairs<F16<2>>,                  "The f32 sum of both lanes", kSetsFlags},
    {"f16v4sum",    "=A, A",              Aux, sumPairs<F16<4>>,                  "The f32 sums of lanes 0 and 1, and of 2 and 3", kSetsFlags},
});
// clang-format on

}  // namespace tilesim::semantics
