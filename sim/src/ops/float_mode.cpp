#include "tilesim/sim/float_mode.hpp"

#include <utility>

#include "tilesim/codelets/variants.hpp"
#include "tilesim/isa/registers.hpp"
#include "tilesim/isa/rounding.hpp"

namespace tilesim {

void setFloatMode(Graph& graph, const FloatMode& mode, program::Sequence& program,
                  std::string name) {
  const std::uint32_t control =
      (mode.stochasticRounding ? kFpStochasticRounding : 0) |
      (mode.nanOnOverflow ? kFpNanOnOverflow : 0) | (mode.trapInvalid ? kInvalid : 0) |
      (mode.trapDivideByZero ? kDivideByZero : 0) | (mode.trapOverflow ? kOverflow : 0);
  const ComputeSet computeSet = graph.addComputeSet(std::move(name));
  for (unsigned tile = 0; tile < graph.getTarget().tiles; ++tile) {
    const VertexRef vertex = graph.addVertex(computeSet, kSetFloatModeCodelet);
    graph.setInitialValue(vertex["control"], control);
    graph.setTileMapping(vertex, tile);
  }
  program.add(program::Execute{computeSet});
}

}  // namespace tilesim
