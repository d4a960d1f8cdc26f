#include "tilesim/sim/cast.hpp"

#include <fmt/core.h>

#include "graph/aliases.hpp"
#include "ops/apply.hpp"
#include "ops/argument_checks.hpp"
#include "ops/tile_shares.hpp"
#include "support/shape.hpp"
#include "tilesim/codelets/variants.hpp"

namespace tilesim {
namespace {

void checkSource(const ArgumentChecks& arguments, const Graph& graph, const Tensor& source,
                 Type to) {
  if (!canCast(source.elementType(), to)) {
    arguments.refuse(fmt::format("source is {}, which cannot be cast to {}",
                                 nameOf(source.elementType()), nameOf(to)));
  }
  arguments.requireMapped(graph, "source", source);
}

void addCast(Graph& graph, const Tensor& source, const Tensor& result, program::Sequence& program,
             const std::string& name) {
  if (result.numElements() == 0) return;
  const Type to = result.elementType();
  if (castCodelet(source.elementType(), to) == nullptr) {
    return program.add(program::Copy{source.reinterpret(to), result, name});
  }
  for (const TileMapping& chunk : chunksFor(graph, result, {&source, 1})) {
    castInto(graph, source, result, chunk, program, name);
  }
}

}  // namespace

void castInto(Graph& graph, const Tensor& source, const Tensor& result, const TileMapping& mapping,
              program::Sequence& program, const std::string& name) {
  const Type from = source.elementType();
  const Type to = result.elementType();
  const Codelet* const codelet = castCodelet(from, to);
  SharedOut fields{.output = {"result", result.reinterpret(codelet->typeOf("result"))},
                   .inputs = {{"source", source.reinterpret(codelet->typeOf("source"))}}};
  if (from == Type::Quarter) fields.parameters.push_back({"sourceMetadata", source.getMetadata()});
  if (to == Type::Quarter) fields.parameters.push_back({"resultMetadata", result.getMetadata()});

  // Graphcore's library gives a short run to one worker, and that decides whose generator rounds.
  const std::size_t shortLimit =
      from == Type::Float && to == Type::Half ? kFloatsAWorker * graph.getTarget().workers : 0;
  const ComputeSet computeSet = graph.addComputeSet(name);
  addVertexPerTile(graph, computeSet, mapping, fields, [&](std::size_t elements) {
    return elements <= shortLimit ? kShortCastCodelet : codelet->name;
  });
  program.add(program::Execute{computeSet});
}

Tensor cast(Graph& graph, const Tensor& source, Type type, program::Sequence& program,
            const std::string& name) {
  const ArgumentChecks arguments("cast");
  checkSource(arguments, graph, source, type);
  if (type == Type::Quarter) arguments.refuse("metadata must be given for a quarter result");
  Tensor result = graph.clone(type, source, name);
  addCast(graph, source, result, program, name);
  return result;
}

Tensor cast(Graph& graph, const Tensor& source, Type type, const Tensor& metadata,
            program::Sequence& program, const std::string& name) {
  const ArgumentChecks arguments("cast");
  arguments.requireType("type", type, {Type::Quarter});
  checkSource(arguments, graph, source, type);
  arguments.requireMapped(graph, "metadata", metadata);
  if (metadata.elementType() != Type::UInt8 || metadata.numElements() != 1) {
    arguments.refuse("metadata must be one uint8");
  }
  Tensor result = graph.clone(Type::UInt8, source, name).asQuarter(metadata);
  addCast(graph, source, result, program, name);
  return result;
}

void castWithOutput(Graph& graph, const Tensor& source, const Tensor& destination,
                    program::Sequence& program, const std::string& name) {
  const ArgumentChecks arguments("cast");
  checkSource(arguments, graph, source, destination.elementType());
  if (destination.shape() != source.shape()) {
    arguments.refuse(fmt::format("destination must have the source's shape {}, not {}",
                                 describeShape(source.shape()),
                                 describeShape(destination.shape())));
  }
  arguments.requireMapped(graph, "destination", destination);
  arguments.requireWritable(graph, "destination", destination);
  if (overlap(destination, source)) arguments.refuse("destination must not overlap the source");
  addCast(graph, source, destination, program, name);
}

}  // namespace tilesim
