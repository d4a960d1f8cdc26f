#pragma once

#include <string>

#include "tilesim/sim/graph.hpp"
#include "tilesim/sim/program.hpp"

// Operands have one type, and broadcast as in NumPy. One that is a single element reaches each tile
// as just that element. The result is a new variable, laid out like the first operand that has as
// many distinct elements, or else linearly. Half results follow the tile's `FloatMode`.
namespace tilesim {

/// Float, half or int32, which wraps.
Tensor add(Graph& graph, const Tensor& x, const Tensor& y, program::Sequence& program,
           const std::string& name = "add");
Tensor sub(Graph& graph, const Tensor& x, const Tensor& y, program::Sequence& program,
           const std::string& name = "subtract");
Tensor mul(Graph& graph, const Tensor& x, const Tensor& y, program::Sequence& program,
           const std::string& name = "multiply");

/// Float, half or int32. The result is bool, and false where either is NaN.
Tensor less(Graph& graph, const Tensor& x, const Tensor& y, program::Sequence& program,
            const std::string& name = "less");

/// Float or half. It never rounds stochastically.
Tensor exp(Graph& graph, const Tensor& x, program::Sequence& program,
           const std::string& name = "exp");

/// Float, half or int32: `high` where x is above it, and elsewhere the larger of x and `low`.
/// A NaN among the three gives NaN.
Tensor clamp(Graph& graph, const Tensor& x, const Tensor& low, const Tensor& high,
             program::Sequence& program, const std::string& name = "clamp");

}  // namespace tilesim
