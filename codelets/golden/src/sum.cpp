#include <functional>
#include <utility>

#include "format.hpp"
#include "parallel.hpp"
#include "rounding.hpp"
#include "tilesim/golden/elementwise.hpp"

namespace tilesim::golden {
namespace {

/// Combines each set of `n` elements that are `inner` apart.
Array foldInPairs(const Chip& chip, Array terms, std::size_t n, std::size_t inner, auto combine) {
  Array sums(terms.type(), {terms.size() / n});
  const auto at = [&](std::size_t set, std::size_t k) {
    return (set / inner * n + k) * inner + set % inner;
  };
  for (std::size_t left = n; left > 1; left = (left + 1) / 2) {
    const std::size_t half = left / 2;
    forEachElement(chip, sums.size() * half, [&](std::size_t pair) {
      const std::size_t set = pair / half;
      const std::size_t k = pair % half;
      const double exact = combine(terms.value(at(set, k)), terms.value(at(set, half + k)));
      terms.setValue(at(set, k), terms.type() == Type::Float ? toFloat(exact) : exact);
      if (k == 0 && left % 2 == 1) terms.setBits(at(set, half), terms.bits(at(set, left - 1)));
    });
  }
  forEachElement(chip, sums.size(),
                 [&](std::size_t set) { sums.setBits(set, terms.bits(at(set, 0))); });
  return sums;
}

Array reduce(Chip& chip, const Layout& layout, Array terms, Type type,
             const std::vector<bool>& isReduced, auto combine) {
  const Shape shape = terms.shape();
  std::size_t inner = 1;
  std::size_t n = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    (isReduced[axis] ? n : inner) *= shape[axis];
    if (isReduced[axis] && (axis == 0 || !isReduced[axis - 1])) {
      terms = foldInPairs(chip, std::move(terms), n, inner, combine);
      n = 1;
    }
  }
  return cast(chip, layout, terms, type);
}

Array widened(Chip& chip, const Array& x) {
  return x.type() == Type::Half ? cast(chip, {}, x, Type::Float) : x;
}

}  // namespace

Array sum(Chip& chip, const Layout& layout, const Array& x, const std::vector<bool>& isSummed) {
  if (x.size() == 0) return {x.type(), {elementCount(layout)}};
  return reduce(chip, layout, widened(chip, x), x.type(), isSummed, std::plus{});
}

Array reduceMax(Chip& chip, const Layout& layout, const Array& x,
                const std::vector<bool>& isReduced) {
  const double lowest = isReal(x.type()) ? -kInfinity : INT32_MIN;
  if (x.size() == 0) return fill(chip, x.type(), {elementCount(layout)}, lowest);
  // Even a lone term is compared with something, which flushes a subnormal and quietens a NaN.
  const Array terms = widened(chip, x);
  return reduce(chip, layout, maximum(chip, terms, terms), x.type(), isReduced, larger);
}

}  // namespace tilesim::golden
