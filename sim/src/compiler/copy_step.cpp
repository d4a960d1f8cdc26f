#include <fmt/core.h>

#include "compiler/steps.hpp"
#include "compiler/transfer.hpp"
#include "graph/write_set.hpp"

namespace tilesim {
namespace {

enum Side : std::size_t { Reader, Writer };

void checkSidesMatch(const GraphData& graph, const program::Copy& copy) {
  const auto& [source, destination, name] = copy;
  Views::checkGraph(source, graph.id);
  Views::checkGraph(destination, graph.id);
  if (source.elementType() != destination.elementType() ||
      source.numElements() != destination.numElements()) {
    throw Error(fmt::format("the sides of copy '{}' differ: {} {} cannot be copied to {} {}", name,
                            nameOf(source.elementType()), describeShape(source.shape()),
                            nameOf(destination.elementType()), describeShape(destination.shape())));
  }
}

void checkAccesses(const GraphData& graph, const std::string& name, const std::vector<Use>& reads,
                   const std::vector<Use>& writes) {
  for (const Use& write : writes) {
    graph.checkWritable(*write.tensor, [&] { return fmt::format("copy '{}'", name); });
  }
  const WriteSet written(writes);
  if (const auto clash = written.findDoubleWrite()) {
    throw Error(fmt::format("copy '{}' writes {} twice", name,
                            graph.describeElement(clash->variable, clash->offset)));
  }
  for (const Use& read : reads) {
    if (const auto clash = written.findOtherWriter(read)) {
      throw Error(fmt::format("the sides of copy '{}' overlap, at {}", name,
                              graph.describeElement(clash->variable, clash->offset)));
    }
  }
}

}  // namespace

PlannedStep planCopy(Compilation& compilation, const program::Copy& copy) {
  checkSidesMatch(compilation.graph, copy);
  if (copy.source.numElements() == 0) return {};
  std::vector<Use> reads = {{&copy.source, Reader}};
  std::vector<Use> writes = {{&copy.destination, Writer}};
  if (copy.source.elementType() == Type::Quarter &&
      !Views::shareMetadata(copy.source, copy.destination)) {
    reads.push_back({&copy.source.getMetadata(), Reader});
    writes.push_back({&copy.destination.getMetadata(), Writer});
  }
  checkAccesses(compilation.graph, copy.name, reads, writes);

  std::vector<Move> moves;
  for (std::size_t i = 0; i < reads.size(); ++i) {
    const Tensor& source = *reads[i].tensor;
    appendMoves(moves, compilation.variables.locate(source),
                compilation.variables.locate(*writes[i].tensor), sizeOf(source.elementType()));
  }
  return planTransfer(compilation, moves, copy.name, copy.name);
}

}  // namespace tilesim
