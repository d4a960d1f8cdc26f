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

/// Float or half. Halves are divided as floats, so dividing one by zero gives NaN.
Tensor div(Graph& graph, const Tensor& x, const Tensor& y, program::Sequence& program,
           const std::string& name = "divide");
/// Int32, towards zero. Dividing by zero gives zero.
Tensor quotient(Graph& graph, const Tensor& x, const Tensor& y, program::Sequence& program,
                const std::string& name = "quotient");

/// Float, half or int32. A NaN in either gives NaN, and -0 is below +0.
Tensor maximum(Graph& graph, const Tensor& x, const Tensor& y, program::Sequence& program,
               const std::string& name = "maximum");
Tensor minimum(Graph& graph, const Tensor& x, const Tensor& y, program::Sequence& program,
               const std::string& name = "minimum");

/// Float, half or int32. The result is bool, and false where either is NaN.
Tensor less(Graph& graph, const Tensor& x, const Tensor& y, program::Sequence& program,
            const std::string& name = "less");
Tensor equal(Graph& graph, const Tensor& x, const Tensor& y, program::Sequence& program,
             const std::string& name = "equal");

/// Float, half or int32, which wraps. Of a real, only the sign bit changes.
Tensor neg(Graph& graph, const Tensor& x, program::Sequence& program,
           const std::string& name = "negate");
/// Float, half or int32: the `maximum` of x and zero.
Tensor relu(Graph& graph, const Tensor& x, program::Sequence& program,
            const std::string& name = "relu");

/// Float or half. They never round stochastically.
Tensor exp(Graph& graph, const Tensor& x, program::Sequence& program,
           const std::string& name = "exp");
Tensor log(Graph& graph, const Tensor& x, program::Sequence& program,
           const std::string& name = "log");
Tensor sigmoid(Graph& graph, const Tensor& x, program::Sequence& program,
               const std::string& name = "sigmoid");
Tensor tanh(Graph& graph, const Tensor& x, program::Sequence& program,
            const std::string& name = "tanh");

/// Float or half. A half's root is taken as a float, and then rounded.
Tensor sqrt(Graph& graph, const Tensor& x, program::Sequence& program,
            const std::string& name = "sqrt");

/// Float, half or int32: `high` where x is above it, and elsewhere the larger of x and `low`.
/// A NaN among the three gives NaN.
Tensor clamp(Graph& graph, const Tensor& x, const Tensor& low, const Tensor& high,
             program::Sequence& program, const std::string& name = "clamp");

/// Float, half or int32: the bits of x where the bool `condition` is true, and elsewhere of y.
Tensor where(Graph& graph, const Tensor& condition, const Tensor& x, const Tensor& y,
             program::Sequence& program, const std::string& name = "where");

}  // namespace tilesim
