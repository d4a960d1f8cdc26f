#include "compiler/compute_set_checks.hpp"

#include <fmt/core.h>

#include "graph/write_set.hpp"

namespace tilesim {
namespace {

void checkVertex(const GraphData& graph, const VertexSet& set, std::size_t index) {
  const auto refuse = [&](std::string_view why) {
    throw Error(
        fmt::format("in compute set '{}', {} {}", set.name, graph.describeVertex(index), why));
  };
  const Vertex& vertex = graph.vertices[index];
  if (!vertex.tile) refuse("is not mapped to a tile");
  const std::vector<Field>& fields = graph.codelets[vertex.codelet].fields;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (!std::holds_alternative<std::monostate>(vertex.bindings[i])) continue;
    if (std::holds_alternative<TensorField>(fields[i].kind)) {
      refuse(fmt::format("has nothing connected to field '{}'", fields[i].name));
    }
    if (std::holds_alternative<ScalarField>(fields[i].kind)) {
      refuse(fmt::format("has no value for field '{}'", fields[i].name));
    }
  }
}

}  // namespace

void checkComplete(const GraphData& graph, const VertexSet& set) {
  for (const std::size_t vertex : set.vertices) checkVertex(graph, set, vertex);
}

void checkIndependent(const GraphData& graph, const VertexSet& set) {
  std::vector<Use> reads;
  std::vector<Use> writes;
  for (const std::size_t index : set.vertices) {
    const Vertex& vertex = graph.vertices[index];
    for (std::size_t i = 0; i < vertex.bindings.size(); ++i) {
      const auto* field = std::get_if<TensorField>(&graph.codelets[vertex.codelet].fields[i].kind);
      if (field == nullptr) continue;
      for (const Tensor& tensor : std::get<std::vector<Tensor>>(vertex.bindings[i])) {
        (field->access == Access::Input ? reads : writes).push_back({&tensor, index});
      }
    }
  }
  const auto refuse = [&](const Clash& clash, std::string_view other) {
    throw Error(fmt::format("in compute set '{}', {} is written by {} and {}", set.name,
                            graph.describeElement(clash.variable, clash.offset),
                            graph.describeVertex(clash.writer), other));
  };
  const WriteSet written(writes);
  if (const auto clash = written.findDoubleWrite()) {
    refuse(*clash, clash->other == clash->writer ? "again by the same vertex"
                                                 : "by " + graph.describeVertex(clash->other));
  }
  for (const Use& read : reads) {
    if (const auto clash = written.findOtherWriter(read)) {
      refuse(*clash, "read by " + graph.describeVertex(clash->other));
    }
  }
}

}  // namespace tilesim
