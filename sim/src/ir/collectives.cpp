#include "ir/collectives.hpp"

#include "support/multiples.hpp"
#include "tilesim/sim/reduce.hpp"

namespace tilesim::ir {

LoweredCollective lowerCollective(const Collective& collective, const Tensor& input, Graph& graph,
                                  Placement& placement, program::Sequence& program) {
  const std::size_t members = collective.groups.size;
  const auto send = [&](const Tensor& rows, const std::string& name) {
    Tensor received = placement.addLinear({rows.elementType(), rows.shape()}, name);
    program.add(program::CrossReplicaCopy{rows, received,
                                          static_cast<unsigned>(collective.groups.stride), name});
    return received;
  };
  const auto gather = [&](const Tensor& mine) {
    return send(mine.flatten().expand({0}).broadcast(members, 0), "gather");
  };
  if (collective.kind == Collective::Kind::AllGather) return {gather(input)};

  const std::size_t size = input.numElements();
  const std::size_t partSize = ceilDiv(size, members);
  const Tensor zero = graph.addConstant(input.elementType(), {1}, 0, "padding");
  graph.setTileMapping(zero, 0);
  const Tensor padded = concat(input.flatten(), zero.broadcast(members * partSize - size, 0));
  const Tensor part =
      sum(graph, send(padded.reshape({members, partSize}), "scatter"), {0}, program);
  if (collective.kind == Collective::Kind::ReduceScatter) return {part, part};
  return {gather(part).flatten().slice(0, size), part};
}

}  // namespace tilesim::ir
