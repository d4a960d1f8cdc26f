#pragma once

#include "lanes/kernel.hpp"
#include "lanes/simd/vector_lanes.hpp"
#include "semantics/fp8_format.hpp"
#include "semantics/row.hpp"

// The matrix unit's multipliers: the counterpart of `matrixTerms`.
//
// A dot product is summed in doubles. Every product, and so every partial sum, is a whole number of
// the inputs' smallest last bit times the weights'. While that number is below 2^53 nothing is
// rounded until the sum becomes a float. One test an issue shows this for all the units. It fails
// only when the inputs and the weights together span about 30 binades, or hold a NaN.
namespace tilesim::TILESIM_INSTRUCTION_SET {

using Terms = std::array<Floats, kMatrixUnits>;

/// Like `Pairs`, they take two vectors.
struct Doubles {
  using Tag = hn::Repartition<double, FloatTag>;
  using HalfOfFloats = hn::Half<FloatTag>;

  static Doubles of(Floats x) {
    return {hn::PromoteTo(Tag(), hn::LowerHalf(HalfOfFloats(), x.raw)),
            hn::PromoteTo(Tag(), hn::UpperHalf(HalfOfFloats(), x.raw))};
  }
  static Doubles load(const double* slice) {
    return {hn::Load(Tag(), slice), hn::Load(Tag(), slice + kWidth / 2)};
  }
  void store(double* slice) const {
    hn::Store(a, Tag(), slice);
    hn::Store(b, Tag(), slice + kWidth / 2);
  }
  Floats rounded() const {
    return hn::Combine(FloatTag(), hn::DemoteTo(HalfOfFloats(), b),
                       hn::DemoteTo(HalfOfFloats(), a));
  }

  Doubles operator*(Doubles y) const { return {hn::Mul(a, y.a), hn::Mul(b, y.b)}; }
  /// Fused or not, as suits the host.
  Doubles plusProduct(Doubles x, Doubles y) const {
    return {hn::MulAdd(x.a, y.a, a), hn::MulAdd(x.b, y.b, b)};
  }

  hn::Vec<Tag> a;
  hn::Vec<Tag> b;
};

/// Finds how far apart some halves or FP8 values lie.
class Spread {
 public:
  void add(Floats x) {
    const Words bits = bitsOf(magnitude(x));
    largest_ = greater(largest_, bits);
    belowSmallest_ = lesser(belowSmallest_, bits - 1);  // A zero wraps, and so does not count.
  }

  /// A bound on the largest, in units of a power of two that divides them all. It is not finite if
  /// one of them is not.
  template <MatrixInput Type>
  Floats bound() const {
    constexpr float kLastBit = Type == MatrixInput::Half ? 0x1p-10F : 0x1p-3F;
    const Words binade = greater(belowSmallest_, semantics::bitsOf(0x1p-14F)) & 0x7F800000;
    // Taking the exponent from 254 gives the reciprocal. Where all are zero, any will do.
    const Words reciprocal = Words(254U << 23) - lesser(binade, semantics::bitsOf(0x1p16F));
    return floatOf(largest_) * (floatOf(reciprocal) * (1 / kLastBit));
  }

 private:
  Words largest_ = 0;
  Words belowSmallest_ = ~0U;
};

/// One of the halves or FP8 values in 64 bits.
template <MatrixInput Type>
Floats factorOf(Words low, Words high, unsigned index, Words fp8Format) {
  constexpr unsigned kInWord = productsOf(Type) / 2;
  const Words bits = (index < kInWord ? low : high) >> index % kInWord * (32 / kInWord);
  if constexpr (Type == MatrixInput::Half) {
    return widenHalf(bits);
  } else {
    return semantics::widenFp8(bits, fp8Format);
  }
}

inline Words loadWeights(const Frame& frame, unsigned first, unsigned unit, unsigned column) {
  return loadWords(frame.group->shared.row(indexOf(weightRegister(unit, column))) + first);
}

template <MatrixInput Type>
[[gnu::flatten]] HWY_NOINLINE void widenWeights(Frame& frame, unsigned first, MatrixShape shape,
                                                unsigned column, Words fp8Format) {
  WideWeights& wide = frame.wideWeights[column / 2];
  Spread spread;
  shape.forEachUnit([&](unsigned /*set*/, unsigned unit) {
    const Words low = loadWeights(frame, first, unit, column);
    const Words high = loadWeights(frame, first, unit, column + 1);
    semantics::unroll<productsOf(Type)>([&](unsigned i) {
      const Floats weight = factorOf<Type>(low, high, i, fp8Format);
      spread.add(weight);
      Doubles::of(weight).store(wide.values[unit * productsOf(Type) + i].data() + first);
    });
  });
  storeWords(bitsOf(spread.bound<Type>()), wide.spread.data() + first);
}

/// Returns the lanes in which the terms might not be exact sums.
template <MatrixInput Type>
[[gnu::flatten]] HWY_NOINLINE LaneMask dotProducts(Frame& frame, const ContextState& context,
                                                   unsigned first, MatrixShape shape,
                                                   unsigned column, Words low, Words high,
                                                   Terms& terms) {
  using namespace semantics;
  constexpr unsigned kCount = productsOf(Type);
  const Words formats = kCount == 8 ? loadWords(context.row(reg::kFpFormats) + first) : Words(0);

  WideWeights& wide = frame.wideWeights[column / 2];
  const Words version =
      loadWords(frame.group->shared.row(indexOf(TileRegister::WeightVersion)) + first);
  const Words reading =
      weightFormat(formats) | (kCount << 16 | shape.sets << 8 | shape.unitsPerSet);
  if (HWY_UNLIKELY(lanesOf(version != loadWords(wide.version.data() + first) ||
                           reading != loadWords(wide.reading.data() + first)) != 0)) {
    widenWeights<Type>(frame, first, shape, column, weightFormat(formats));
    storeWords(version, wide.version.data() + first);
    storeWords(reading, wide.reading.data() + first);
  }

  Spread spread;
  const auto x = generate<kCount>([&](unsigned i) {
    const Floats input = factorOf<Type>(low, high, i, operandFormat(formats));
    spread.add(input);
    if constexpr (Type == MatrixInput::Half) return Doubles::of(input);
    return Doubles::of(input * scaleFactor(loadWords(context.row(reg::kFpScale) + first)));
  });
  shape.forEachUnit([&](unsigned /*set*/, unsigned unit) {
    const auto weight = [&](unsigned i) {
      return Doubles::load(wide.values[unit * kCount + i].data() + first);
    };
    Doubles sum = x[0] * weight(0);
    unroll<kCount - 1>([&](unsigned i) { sum = sum.plusProduct(x[i + 1], weight(i + 1)); });
    terms[unit] = sum.rounded();
  });
  const Floats largestProduct =
      spread.bound<Type>() * floatOf(loadWords(wide.spread.data() + first));
  return lanesOf(!(largestProduct < 0x1p53F / kCount));
}

}  // namespace tilesim::TILESIM_INSTRUCTION_SET
