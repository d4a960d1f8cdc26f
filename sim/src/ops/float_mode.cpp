#include "tilesim/sim/float_mode.hpp"

#include <utility>

#include "engine/chip_state.hpp"
#include "tilesim/codelets/variants.hpp"

namespace tilesim {

void setFloatMode(Graph& graph, const FloatMode& mode, program::Sequence& program,
                  std::string name) {
  const ComputeSet computeSet = graph.addComputeSet(std::move(name));
  for (unsigned tile = 0; tile < graph.getTarget().tiles; ++tile) {
    const VertexRef vertex = graph.addVertex(computeSet, kSetFloatModeCodelet);
    graph.setInitialValue(vertex["control"], controlWordOf(mode));
    graph.setTileMapping(vertex, tile);
  }
  program.add(program::Execute{computeSet});
}

}  // namespace tilesim
