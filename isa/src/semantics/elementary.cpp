#include "semantics/elementary.hpp"

#include <array>
#include <cmath>
#include <vector>

#include "tilesim/isa/half.hpp"

namespace tilesim::semantics {
namespace {

template <Elementary Function, typename Real>
Real evaluate(Real x) {
  switch (Function) {
    case Elementary::InverseRoot: return 1 / std::sqrt(x);
    case Elementary::Exp: return std::exp(x);
    case Elementary::Exp2: return std::exp2(x);
    case Elementary::Ln: return std::log(x);
    case Elementary::Log2: return std::log2(x);
    case Elementary::Tanh: return std::tanh(x);
    case Elementary::Sigmoid:
      // Near zero this is 1/2 + x/4, which can be a tie, less a cubic term too small even for a
      // long double. A larger stand-in for that term breaks the tie the same way and moves nothing
      // else.
      return std::abs(x) < 0x1p-15 ? 0.5 + x / 4 * (1 - 0x1p-30) : 1 / (1 + std::exp(-x));
  }
}

/// The host's double is within a few of its own last places, which nearly always settles the
/// rounding. A long double, many times slower, is wide enough to settle the rest.
template <Elementary Function>
float correctlyRounded(float x) {
  constexpr double kError = 0x1p-48;
  const double estimate = evaluate<Function, double>(x);
  const auto rounded = static_cast<float>(estimate * (1 - kError));
  if (rounded == static_cast<float>(estimate * (1 + kError))) return rounded;
  return static_cast<float>(evaluate<Function, long double>(x));
}

template <Elementary Function>
const float* tableOfHalves() {
  static const std::vector<float> table = [] {
    std::vector<float> values(1U << 16);
    for (std::size_t bits = 0; bits < values.size(); ++bits) {
      const float x = halfToFloat(static_cast<HalfBits>(bits));
      values[bits] = std::isinf(x) ? NAN : halfToFloat(nearestHalf(evaluate<Function, double>(x)));
    }
    return values;
  }();
  return table.data();
}

struct Forms {
  FloatFunction ofFloat;
  const float* (*ofHalves)();
};

constexpr auto kForms = []<std::size_t... Functions>(std::index_sequence<Functions...>) {
  return std::array{
      Forms{correctlyRounded<Elementary{Functions}>, tableOfHalves<Elementary{Functions}>}...};
}(std::make_index_sequence<static_cast<std::size_t>(Elementary::Sigmoid) + 1>());

}  // namespace

FloatFunction floatFunction(Elementary function) {
  return kForms[static_cast<std::size_t>(function)].ofFloat;
}

const float* halfFunctionTable(Elementary function) {
  return kForms[static_cast<std::size_t>(function)].ofHalves();
}

}  // namespace tilesim::semantics
