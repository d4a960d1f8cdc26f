#pragma once

#include "semantics/elementary.hpp"
#include "semantics/float_formats.hpp"

// NOLINTBEGIN(modernize-avoid-c-style-cast): it takes an enum template argument for a cast
namespace tilesim::semantics {

/// An infinity from a zero is a pole, not an overflow.
inline FloatResult poleOrNotFinite(float result, float x, float divisor) {
  const FloatResult settled = notFinite(result, x, divisor);
  return settled.flags == kOverflow && divisor == 0 ? FloatResult{result, kDivideByZero} : settled;
}

inline FloatResult quotientNotFinite(float result, float x, float y) {
  const FloatResult settled = poleOrNotFinite(result, x, y);
  return settled.flags == kOverflow ? FloatResult{.value = result, .lateFlags = kOverflow}
                                    : settled;
}

inline constexpr auto divide = [](auto& e) {
  const auto [x] = F32<1>::read(e, 1);
  const auto [y] = F32<1>::read(e, 2);
  const auto quotient = x / y;
  e.write(0, bitsOf(e.unlessRare(isNanOrInfinite(quotient), flush(quotient), quotientNotFinite,
                                 quotient, x, y)));
};

/// `Function(e, x)` is the correctly rounded IEEE result.
template <auto Function>
inline constexpr auto ofFloat = [](auto& e) {
  const auto [x] = F32<1>::read(e, 1);
  const auto y = Function(e, x);
  e.write(0, bitsOf(e.unlessRare(isNanOrInfinite(y), flush(y), poleOrNotFinite, y, x, x)));
};

inline constexpr auto reciprocal = [](auto& /*e*/, auto x) { return 1.0F / x; };
inline constexpr auto root = [](auto& /*e*/, auto x) { return squareRoot(x); };
template <Elementary Function>
inline constexpr auto mapped = [](auto& e, auto x) { return e.map(floatFunction(Function), x); };

inline FloatResult halfFunctionNotFinite(float y, float x, Word control) {
  if (isInfinite(x)) return {kNan, kInvalid};
  const FloatResult result = poleOrNotFinite(y, x, x);
  if (result.flags == kOverflow) return {2 * kHalfMax};  // The rounding unit takes it from here.
  if (result.flags != kDivideByZero) return result;
  return {(control & kFpNanOnOverflow) != 0 ? kNan : -kHalfMax, kDivideByZero};
}

template <Elementary Function>
inline constexpr auto ofHalves = [](auto& e) {
  const float* table = halfFunctionTable(Function);
  F16<2>::writeRounded(e, generate<2>([&](unsigned lane) {
                         const auto x = F16<2>::bitsOfLane(e, 1, lane);
                         const auto y = lookUp(table, x);
                         return e.intermediate(y, halfFunctionNotFinite, y, widenHalf(x),
                                               e.get(reg::kFpControl));
                       }));
};

// clang-format off
template <typename B>
inline constexpr auto kFunctionRows = std::to_array<Row<B>>({
    {"f32div",    "=a, a, a", Aux, divide,                                   "x / y", kSetsFlags, Divide},
    {"f32oox",    "=a, a",    Aux, ofFloat<reciprocal>,                      "1 / x", kSetsFlags, Divide},
    {"f32sqrt",   "=a, a",    Aux, ofFloat<root>,                            "sqrt(x)", kSetsFlags, Root},
    {"f32oorx",   "=a, a",    Aux, ofFloat<mapped<Elementary::InverseRoot>>, "1 / sqrt(x)", kSetsFlags, InverseRoot},
    {"f32exp",    "=a, a",    Aux, ofFloat<mapped<Elementary::Exp>>,         "exp(x)", kSetsFlags, Exponential},
    {"f32exp2",   "=a, a",    Aux, ofFloat<mapped<Elementary::Exp2>>,        "2 to the power x", kSetsFlags, Exponential},
    {"f32ln",     "=a, a",    Aux, ofFloat<mapped<Elementary::Ln>>,          "ln(x)", kSetsFlags, Logarithm},
    {"f32log2",   "=a, a",    Aux, ofFloat<mapped<Elementary::Log2>>,        "log2(x)", kSetsFlags, Logarithm},
    {"f32tanh",   "=a, a",    Aux, ofFloat<mapped<Elementary::Tanh>>,        "tanh(x)", kSetsFlags, Sigmoid},
    {"f32sigm",   "=a, a",    Aux, ofFloat<mapped<Elementary::Sigmoid>>,     "1 / (1 + exp(-x))", kSetsFlags, Sigmoid},
    {"f16v2exp",  "=a, a",    Aux, ofHalves<Elementary::Exp>,                "exp(x)", kSetsFlags, HalfFunction},
    {"f16v2exp2", "=a, a",    Aux, ofHalves<Elementary::Exp2>,               "2 to the power x", kSetsFlags, HalfFunction},
    {"f16v2ln",   "=a, a",    Aux, ofHalves<Elementary::Ln>,                 "ln(x)", kSetsFlags, HalfFunction},
    {"f16v2log2", "=a, a",    Aux, ofHalves<Elementary::Log2>,               "log2(x)", kSetsFlags, HalfFunction},
    {"f16v2sigm", "=a, a",    Aux, ofHalves<Elementary::Sigmoid>,            "1 / (1 + exp(-x))", kSetsFlags, HalfFunction},
    {"f16v2tanh", "=a, a",    Aux, ofHalves<Elementary::Tanh>,               "tanh(x)", kSetsFlags},
});
// clang-format on

}  // namespace tilesim::semantics
// NOLINTEND(modernize-avoid-c-style-cast)
