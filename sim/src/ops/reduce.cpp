#include "tilesim/sim/reduce.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "ops/apply.hpp"
#include "ops/argument_checks.hpp"
#include "ops/tile_shares.hpp"
#include "support/shape.hpp"
#include "tilesim/sim/cast.hpp"
#include "tilesim/sim/fill.hpp"
#include "tilesim/sim/mapping.hpp"

namespace tilesim {
namespace {

/// Mapped linearly, from the tile of the source's first element. Were each set of sums laid out
/// like the first half of its terms, that tile would have a full share of every one.
Tensor addSpreadOut(Graph& graph, const Tensor& source, Type type, const Shape& shape,
                    const std::string& name) {
  const std::size_t first = std::min<std::size_t>(source.numElements(), 1);
  const std::vector<unsigned> tiles =
      tilesOf(graph.getTileMapping(source.flatten().slice(0, first)));
  Tensor tensor = graph.addVariable(type, shape, name);
  mapTensorLinearly(graph, tensor, {.offset = tiles.empty() ? 0 : tiles.front()});
  return tensor;
}

/// From [outer, n, inner] to [outer, 1, inner].
Tensor fold(Graph& graph, Tensor terms, program::Sequence& program, const std::string& name) {
  for (std::size_t n = terms.dim(1); n > 1; n = terms.dim(1)) {
    const std::size_t half = n / 2;
    const std::array halves = {terms.slice(0, half, 1), terms.slice(half, 2 * half, 1)};
    const Tensor pairs = addSpreadOut(graph, terms, terms.elementType(), halves[0].shape(), name);
    applyInto(graph, elementwise::kAdd, halves, pairs, program, name);
    terms = n % 2 == 0 ? pairs : concat(pairs, terms.slice(n - 1, n, 1), 1);
  }
  return terms;
}

Tensor foldAll(Graph& graph, Tensor terms, const std::vector<bool>& isSummed,
               program::Sequence& program, const std::string& name) {
  const Shape shape = terms.shape();
  std::size_t inner = 1;
  for (std::size_t end = shape.size(); end > 0;) {
    const bool sums = isSummed[end - 1];
    std::size_t n = 1;
    while (end > 0 && isSummed[end - 1] == sums) n *= shape[--end];
    if (sums) {
      terms =
          fold(graph, terms.reshape({terms.numElements() / (n * inner), n, inner}), program, name);
    } else {
      inner *= n;
    }
  }
  return terms;
}

}  // namespace

Tensor sum(Graph& graph, const Tensor& x, const std::vector<unsigned>& dimensions,
           program::Sequence& program, const std::string& name) {
  const ArgumentChecks arguments("sum");
  const Type type = x.elementType();
  arguments.requireType("x", type, {Type::Float, Type::Half, Type::Int32});
  arguments.requireMapped(graph, "x", x);
  std::vector<bool> isSummed(x.rank());
  for (const unsigned dimension : dimensions) {
    if (dimension >= x.rank() || isSummed[dimension]) {
      arguments.refuse(fmt::format("dimensions must be distinct, and below {}", x.rank()));
    }
    isSummed[dimension] = true;
  }
  Shape shape;
  for (unsigned dimension = 0; dimension < x.rank(); ++dimension) {
    if (!isSummed[dimension]) shape.push_back(x.dim(dimension));
  }

  Tensor result = addSpreadOut(graph, x, type, shape, name);
  if (x.numElements() == 0) {
    fill(graph, result, program, 0, name);
    return result;
  }
  const Tensor terms =
      type == Type::Half ? cast(graph, x, Type::Float, program, name + "/widen") : x;
  castWithOutput(graph, foldAll(graph, terms, isSummed, program, name).reshape(shape), result,
                 program, name + "/result");
  return result;
}

}  // namespace tilesim
