#pragma once

#include <span>
#include <string>

#include "tilesim/codelets/variants.hpp"
#include "tilesim/sim/graph.hpp"
#include "tilesim/sim/program.hpp"

namespace tilesim {

/// An elementwise step into a tensor that exists. Nothing is checked: the operands must have the
/// result's type, broadcast to it, and not overlap it.
void applyInto(Graph& graph, const ElementwiseKind& kind, std::span<const Tensor> operands,
               const Tensor& result, program::Sequence& program, const std::string& name);

}  // namespace tilesim
