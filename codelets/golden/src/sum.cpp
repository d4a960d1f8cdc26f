#include <utility>

#include "format.hpp"
#include "parallel.hpp"
#include "rounding.hpp"
#include "tilesim/golden/elementwise.hpp"

namespace tilesim::golden {
namespace {

/// Sums each set of `n` elements that are `inner` apart.
Array foldInPairs(const Chip& chip, Array terms, std::size_t n, std::size_t inner) {
  Array sums(terms.type(), {terms.size() / n});
  const auto at = [&](std::size_t set, std::size_t k) {
    return (set / inner * n + k) * inner + set % inner;
  };
  for (std::size_t left = n; left > 1; left = (left + 1) / 2) {
    const std::size_t half = left / 2;
    forEachElement(chip, sums.size() * half, [&](std::size_t pair) {
      const std::size_t set = pair / half;
      const std::size_t k = pair % half;
      const double exact = terms.value(at(set, k)) + terms.value(at(set, half + k));
      terms.setValue(at(set, k), terms.type() == Type::Float ? toFloat(exact) : exact);
      if (k == 0 && left % 2 == 1) terms.setBits(at(set, half), terms.bits(at(set, left - 1)));
    });
  }
  forEachElement(chip, sums.size(),
                 [&](std::size_t set) { sums.setBits(set, terms.bits(at(set, 0))); });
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
      terms = foldInPairs(chip, std::move(terms), n, inner);
      n = 1;
    }
  }
  return cast(chip, layout, terms, x.type());
}

}  // namespace tilesim::golden
