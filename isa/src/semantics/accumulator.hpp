#pragma once

#include "semantics/float_formats.hpp"

// On the way into the accumulators only INV is raised. An overflow shows when it is read out.
namespace tilesim::semantics {

/// Vector instructions use every other accumulator.
constexpr Register entry(unsigned lane, unsigned first = 0) {
  return reg::accumulator(first + 2 * lane);
}

inline FloatResult sumNotFinite(float sum) { return {isNan(sum) ? kNan : sum}; }

inline FloatResult productNotFinite(float product, float x, float y) {
  const FloatResult result = notFinite(product, x, y);
  return {result.value, result.flags & kInvalid};
}

/// A sum, ready for an accumulator.
auto total(auto& e, auto sum) {
  return e.unlessRare(isNanOrInfinite(sum), flush(sum), sumNotFinite, sum);
}

/// It is rounded before it is added to anything. A product of halves is exact, and never subnormal.
template <typename Format>
auto product(auto& e, auto x, auto y) {
  const auto rounded = Format::kBits == 32 ? flushOperand(x * y) : x * y;
  return e.intermediate(rounded, productNotFinite, rounded, x, y);
}

/// An operand's lanes, each on its way into a `total`.
template <typename Format>
auto readTerms(auto& e, unsigned index) {
  const auto values = Format::readRaw(e, index);
  return generate<Format::kLanes>([&](unsigned lane) {
    const auto x = Format::forArithmetic(e, values[lane]);
    return e.intermediate(x, productNotFinite, x, x, x);
  });
}

template <typename Float, std::size_t Count>
void setEntries(auto& e, const std::array<Float, Count>& values, unsigned first = 0) {
  unroll<Count>([&](unsigned lane) { e.set(entry(lane, first), bitsOf(values[lane])); });
}

auto runningSum(const auto& e, unsigned lane) { return flushOperand(floatOf(e.get(entry(lane)))); }

/// Adds `term(lane)` to each of the first entries.
template <unsigned Count>
void addToEntries(auto& e, auto term) {
  setEntries(e, generate<Count>(
                    [&](unsigned lane) { return total(e, runningSum(e, lane) + term(lane)); }));
}

template <typename Format>
void readOut(auto& e, unsigned first = 0) {
  Format::writeRounded(e, generate<Format::kLanes>([&](unsigned lane) {
                         const auto value = floatOf(e.get(entry(lane, first)));
                         e.raiseIf(isInfinite(value), kOverflow);
                         return Format::kBits == 16 ? flush(value) : value;
                       }));
}

inline constexpr auto getAccumulators = [](auto& e) { readOut<F16<4>>(e); };

inline constexpr auto axpy = [](auto& e) {
  using Format = F32<2>;
  const auto a = flushOperand(floatOf(e.get(reg::kTas)));
  const auto x = readTerms<Format>(e, 1);
  const auto y = readTerms<Format>(e, 2);
  const auto next = generate<2>(
      [&](unsigned lane) { return total(e, product<Format>(e, a, x[lane]) + y[lane]); });
  readOut<Format>(e);
  setEntries(e, next);
};

inline constexpr auto mix = [](auto& e) {
  using Format = F16<4>;
  const auto a = Format::forArithmetic(e, widenHalf(e.get(reg::kTas)));
  const auto b = Format::forArithmetic(e, widenHalf(e.get(reg::kTas) >> 16));
  const auto x = readTerms<Format>(e, 1);
  const auto y = readTerms<Format>(e, 2);
  const auto next = generate<4>([&](unsigned lane) {
    return total(e, product<Format>(e, a, x[lane]) + product<Format>(e, b, y[lane]));
  });
  readOut<Format>(e);
  setEntries(e, next);
};

/// Shifts a chain of eight accumulators along by two.
template <typename Format>
inline constexpr auto getAndInitialise = [](auto& e) {
  const unsigned first = (e.immediate(2) & 1) + (e.immediate(2) & 2) * 8;
  const auto x = readTerms<Format>(e, 1);
  const auto next = generate<8>([&](unsigned lane) {
    return lane < 6 ? floatOf(e.get(entry(lane + 2, first))) : total(e, x[lane - 6]);
  });
  readOut<Format>(e, first);
  setEntries(e, next, first);
};

template <typename Format>
inline constexpr auto accumulate = [](auto& e) {
  const auto x = readTerms<Format>(e, 0);
  addToEntries<Format::kLanes>(e, [&](unsigned lane) { return x[lane]; });
};

template <typename Format>
inline constexpr auto accumulateMagnitudes = [](auto& e) {
  const auto x = readTerms<Format>(e, 0);
  setEntries(e, generate<Format::kLanes>([&](unsigned lane) {
               return total(e, magnitude(runningSum(e, lane)) + magnitude(x[lane]));
             }));
};

template <typename Format>
inline constexpr auto accumulateSquares = [](auto& e) {
  const auto x = readTerms<Format>(e, 0);
  addToEntries<Format::kLanes>(e, [&](unsigned i) { return product<Format>(e, x[i], x[i]); });
};

template <typename Format>
inline constexpr auto accumulateProducts = [](auto& e) {
  const auto x = readTerms<Format>(e, 0);
  const auto y = readTerms<Format>(e, 1);
  addToEntries<Format::kLanes>(e, [&](unsigned i) { return product<Format>(e, x[i], y[i]); });
};

inline constexpr auto accumulateOuterProduct = [](auto& e) {
  const auto x = readTerms<F32<2>>(e, 0);
  const auto y = readTerms<F32<2>>(e, 1);
  addToEntries<4>(e, [&](unsigned i) { return product<F32<2>>(e, x[i % 2], y[i / 2]); });
};

template <typename Format>
inline constexpr auto accumulateDotProducts = [](auto& e) {
  const auto x = readTerms<Format>(e, 0);
  const auto y = readTerms<Format>(e, 1);
  const auto term = [&](unsigned i) { return product<Format>(e, x[i], y[i]); };
  addToEntries<Format::kLanes / 2>(e, [&](unsigned i) { return term(2 * i) + term(2 * i + 1); });
};

inline constexpr Traits kAccumulating = kSetsFlags | kSetsAccumulators;

// clang-format off
template <typename B>
inline constexpr auto kAccumulatorRows = std::to_array<Row<B>>({
    {"f32v2axpy",   "=A, A, A",   Aux, axpy,                          "Read two accumulators, then set them to $TAS * x + y", kAccumulating},
    {"f16v4mix",    "=A, A, A",   Aux, mix,                           "Read four accumulators, then set them to a * x + b * y from $TAS", kAccumulating | kRounds},
    {"f16v4gacc",   "=A",         Aux, getAccumulators,               "Read four accumulators as f16", kSetsFlags | kRounds},
    {"f32v2gina",   "=A, A, z12", Aux, getAndInitialise<F32<2>>,      "Shift two accumulators out, and x in", kAccumulating},
    {"f16v2gina",   "=a, a, z12", Aux, getAndInitialise<F16<2>>,      "Shift two accumulators out, and x in", kAccumulating | kRounds},
    {"f16v4acc",    "A",          Aux, accumulate<F16<4>>,            "Add each lane to its accumulator", kAccumulating},
    {"f16v8acc",    "Q",          Aux, accumulate<F16<8>>,            "Add each lane to its accumulator", kAccumulating},
    {"f32v4acc",    "Q",          Aux, accumulate<F32<4>>,            "Add each lane to its accumulator", kAccumulating},
    {"f16v4absacc", "A",          Aux, accumulateMagnitudes<F16<4>>,  "Add each lane's magnitude to its accumulator's", kAccumulating},
    {"f16v8absacc", "Q",          Aux, accumulateMagnitudes<F16<8>>,  "Add each lane's magnitude to its accumulator's", kAccumulating},
    {"f32v4absacc", "Q",          Aux, accumulateMagnitudes<F32<4>>,  "Add each lane's magnitude to its accumulator's", kAccumulating},
    {"f16v8sqacc",  "Q",          Aux, accumulateSquares<F16<8>>,     "Add each lane's square to its accumulator", kAccumulating},
    {"f32v4sqacc",  "Q",          Aux, accumulateSquares<F32<4>>,     "Add each lane's square to its accumulator", kAccumulating},
    {"f16v2cmac",   "a, a",       Aux, accumulateDotProducts<F16<2>>, "Accumulate the dot product of x and y", kAccumulating},
    {"f16v4cmac",   "A, A",       Aux, accumulateDotProducts<F16<4>>, "Accumulate the dot product of each pair of lanes", kAccumulating},
    {"f32mac",      "a, a",       Aux, accumulateProducts<F32<1>>,    "Accumulate x * y", kAccumulating},
    {"f32v2mac",    "A, A",       Aux, accumulateProducts<F32<2>>,    "Accumulate x * y", kAccumulating},
    {"f32v2aop",    "A, A, z8",   Aux, accumulateOuterProduct,        "Accumulate the outer product of x and y", kAccumulating},
});
// clang-format on

}  // namespace tilesim::semantics
