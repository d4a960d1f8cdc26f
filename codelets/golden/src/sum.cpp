#include "format.hpp"
#include "rounding.hpp"
#include "tilesim/golden/elementwise.hpp"

namespace tilesim::golden {
namespace {

/// Sums each set of `n` elements that are `inner` apart.
Array foldInPairs(const Array& terms, std::size_t n, std::size_t inner) {
  Array sums(terms.type(), {terms.size() / n});
  for (std::size_t i = 0; i < sums.size(); ++i) {
    Array list(terms.type(), {n});
    for (std::size_t k = 0; k < n; ++k)
      list.setBits(k, terms.bits((i / inner * n + k) * inner + i % inner));
    for (std::size_t left = n; left > 1; left = (left + 1) / 2) {
      const std::size_t half = left / 2;
      for (std::size_t k = 0; k < half; ++k) {
        const double exact = list.value(k) + list.value(half + k);
        list.setValue(k, list.type() == Type::Float ? toFloat(exact) : exact);
      }
      if (left % 2 == 1) list.setBits(half, list.bits(left - 1));
    }
    sums.setBits(i, list.bits(0));
  }
  return sums;
}

}  // namespace

Array sum(Chip& chip, const Layout& layout, const Array& x, const std::vector<bool>& isSummed) {
  if (x.size() == 0) return {x.type(), {elementCount(layout)}};
  Array terms = x.type() == Type::Half ? cast(chip, {}, x, Type::Float) : x;
  std::size_t inner = 1;
  std::size_t n = 1;
  for (std::size_t axis = x.shape().size(); axis-- > 0;) {
    (isSummed[axis] ? n : inner) *= x.shape()[axis];
    if (isSummed[axis] && (axis == 0 || !isSummed[axis - 1])) {
      terms = foldInPairs(terms, n, inner);
      n = 1;
    }
  }
  return cast(chip, layout, terms, x.type());
}

}  // namespace tilesim::golden
