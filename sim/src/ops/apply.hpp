#pragma once

#include <span>
#include <string>

#include "tilesim/codelets/variants.hpp"
#include "tilesim/sim/graph.hpp"
#include "tilesim/sim/program.hpp"

namespace tilesim {

/// "add", as messages and the registry call it.
std::string operationOf(const ElementwiseKind& kind);
/// Whether its result is bool.
bool isComparison(const ElementwiseKind& kind);
/// Any function of elementwise.hpp.
Tensor applyElementwise(Graph& graph, const ElementwiseKind& kind,
                        const std::vector<Tensor>& operands, program::Sequence& program,
                        const std::string& name);

// These add steps into a tensor that exists, and check nothing. The result may be one of the
// inputs, but must not overlap them in any other way. Given a mapping, they work on just those
// elements.

/// The operands must have the result's type, and broadcast to it.
void applyInto(Graph& graph, const ElementwiseKind& kind, std::span<const Tensor> operands,
               const Tensor& result, program::Sequence& program, const std::string& name);
void applyInto(Graph& graph, const ElementwiseKind& kind, std::span<const Tensor> operands,
               const Tensor& result, const TileMapping& mapping, program::Sequence& program,
               const std::string& name);

/// The cast must be one that changes the bits.
void castInto(Graph& graph, const Tensor& source, const Tensor& result, const TileMapping& mapping,
              program::Sequence& program, const std::string& name);

}  // namespace tilesim
