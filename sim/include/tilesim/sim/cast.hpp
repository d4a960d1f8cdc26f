#pragma once

#include <string>

#include "tilesim/sim/graph.hpp"
#include "tilesim/sim/program.hpp"

// Conversions between element types. Reals become integers by truncating and clamping, NaN giving
// zero; integers narrow by wrapping; bool is "not zero"; half follows the tile's `FloatMode`.
// 64-bit integers come only from bool and integers, and become only each other. Quarter goes to and
// from itself, half, float and the 8-bit integers. Every other pair is allowed.
namespace tilesim {

/// The result is a new variable, laid out like the source.
Tensor cast(Graph& graph, const Tensor& source, Type type, program::Sequence& program,
            const std::string& name = "cast");

/// The same for a quarter result, which is encoded as `metadata` says and goes on referring to it.
Tensor cast(Graph& graph, const Tensor& source, Type type, const Tensor& metadata,
            program::Sequence& program, const std::string& name = "cast");

/// Into a tensor of the same shape, on whose tiles the work is done. The two must not overlap.
void castWithOutput(Graph& graph, const Tensor& source, const Tensor& destination,
                    program::Sequence& program, const std::string& name = "cast");

}  // namespace tilesim
