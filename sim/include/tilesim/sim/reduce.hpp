#pragma once

#include <string>
#include <vector>

#include "tilesim/sim/graph.hpp"
#include "tilesim/sim/program.hpp"

namespace tilesim {

/// Float, half or int32, which wraps. The result is a new variable, which lacks those dimensions
/// and is mapped linearly from the tile of x's first element.
///
/// The order of the additions is fixed, whatever the mapping. Neighbouring dimensions count as one,
/// and the last goes first. The second half of its elements is added to the first half, with any
/// odd one carried over, until one is left. Halves are added as floats, and rounded once.
Tensor sum(Graph& graph, const Tensor& x, const std::vector<unsigned>& dimensions,
           program::Sequence& program, const std::string& name = "sum");

/// The largest along those dimensions, laid out as a sum is. A NaN among them gives NaN, and none
/// at all gives minus infinity or the lowest int32. Halves are compared as floats, and cast back.
Tensor reduceMax(Graph& graph, const Tensor& x, const std::vector<unsigned>& dimensions,
                 program::Sequence& program, const std::string& name = "max");

}  // namespace tilesim
