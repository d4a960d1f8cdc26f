#include "tilesim/sim/reduce.hpp"

#include <fmt/core.h>

#include "graph/shape.hpp"
#include "random/arguments.hpp"
#include "tilesim/sim/cast.hpp"
#include "tilesim/sim/elementwise.hpp"
#include "tilesim/sim/fill.hpp"
#include "tilesim/sim/mapping.hpp"

namespace tilesim {
namespace {

/// From [outer, n, inner] to [outer, 1, inner].
Tensor fold(Graph& graph, Tensor terms, program::Sequence& program, const std::string& name) {
  for (std::size_t n = terms.dim(1); n > 1; n = terms.dim(1)) {
    const std::size_t half = n / 2;
    const Tensor pairs =
        add(graph, terms.slice(0, half, 1), terms.slice(half, 2 * half, 1), program, name);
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

  Tensor result = graph.addVariable(type, shape, name);
  mapTensorLinearly(graph, result);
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
