#include "tilesim/isa/matrix.hpp"

#include "semantics/accumulator.hpp"
#include "semantics/fp8_format.hpp"

namespace tilesim {
namespace {

/// Up to eight halves or FP8 values. Each is a whole number of the smallest half.
struct Factors {
  static constexpr float kUnit = 0x1p-24F;

  Factors(std::uint64_t bits, MatrixInput type, std::uint32_t fp8Format) {
    using namespace semantics;
    for (unsigned i = 0; i < productsOf(type); ++i) {
      const float value = type == MatrixInput::Half ? widenHalf(lowWord(bits >> 16 * i))
                                                    : widenFp8(lowWord(bits >> 8 * i), fp8Format);
      signs |= bitsOf(value) >> 31 << i;
      if (isNanOrInfinite(value)) {
        hasNan = true;
        flags |= invalidIf(isInfinite(value) || isSignalling(value));
      } else {
        units[i] = static_cast<std::int64_t>(value / kUnit);
      }
    }
  }

  std::array<std::int64_t, 8> units{};
  unsigned signs = 0;  // A bit for each.
  bool hasNan = false;
  FpFlags flags = 0;
};

float dotProduct(const Factors& x, const Factors& y, unsigned count) {
  if (x.hasNan || y.hasNan) return semantics::kNan;
  __int128_t sum = 0;
  for (unsigned i = 0; i < count; ++i) sum += __int128_t{x.units[i]} * y.units[i];
  const bool allAreNegative = (x.signs ^ y.signs) == (1U << count) - 1;
  if (sum == 0) return allAreNegative ? -0.0F : 0.0F;
  return static_cast<float>(sum) * (Factors::kUnit * Factors::kUnit);
}

MatrixResult floatTerms(const MatrixRequest& request) {
  using namespace semantics;
  MatrixResult result;
  request.shape.forEachUnit([&](unsigned set, unsigned unit) {
    const float x = flush(floatOf(lowWord(request.inputs[set])));
    const float weight = flush(floatOf(lowWord(request.weights[unit])));
    FloatResult term{flush(x * weight)};
    if (isNanOrInfinite(term.value)) term = productNotFinite(term.value, x, weight);
    result.terms[unit] = term.value;
    result.flags |= term.flags;
  });
  return result;
}

}  // namespace

MatrixResult matrixTerms(const MatrixRequest& request) {
  using namespace semantics;
  const MatrixInput type = request.shape.type;
  if (type == MatrixInput::Float) return floatTerms(request);

  const auto inputs = generate<2>([&](unsigned set) {
    return Factors(request.inputs[set], type, operandFormat(request.fp8Formats));
  });
  const float scale = type == MatrixInput::Fp8 ? scaleFactor(request.fp8Scale) : 1.0F;
  MatrixResult result;
  request.shape.forEachUnit([&](unsigned set, unsigned unit) {
    const Factors weights(request.weights[unit], type, weightFormat(request.fp8Formats));
    result.terms[unit] = scale * dotProduct(inputs[set], weights, productsOf(type));
    result.flags |= inputs[set].flags | weights.flags;
  });
  return result;
}

}  // namespace tilesim
