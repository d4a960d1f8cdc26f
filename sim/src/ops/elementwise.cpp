#include "tilesim/sim/elementwise.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "graph/aliases.hpp"
#include "ops/apply.hpp"
#include "ops/argument_checks.hpp"
#include "ops/broadcast.hpp"
#include "ops/tile_shares.hpp"
#include "support/shape.hpp"
#include "tilesim/codelets/variants.hpp"
#include "tilesim/sim/mapping.hpp"

namespace tilesim {
namespace {

/// Checks the operands, and returns the shape of the result.
Shape checkOperands(const ArgumentChecks& arguments, const Graph& graph,
                    const ElementwiseKind& kind, const std::vector<Tensor>& operands) {
  const Type type = operands.front().elementType();
  arguments.requireType(kind.operands.front(), type, {kind.types.begin(), kind.types.end()});
  Shape shape;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Tensor& operand = operands[i];
    const std::string_view argument = kind.operands[i];
    arguments.requireType(argument, operand.elementType(), {type});
    arguments.requireMapped(graph, argument, operand);
    const std::optional<Shape> common = commonShape(shape, operand.shape());
    if (!common) {
      arguments.refuse(fmt::format("{} has the shape {}, which does not broadcast with {}",
                                   argument, describeShape(operand.shape()), describeShape(shape)));
    }
    shape = *common;
  }
  for (std::size_t i = 0; i < operands.size(); ++i) {
    arguments.blame(kind.operands[i], [&] { return operands[i].broadcastTo(shape); });
  }
  return shape;
}

/// It is laid out like the first operand that is not broadcast, or else linearly.
Tensor addResult(Graph& graph, Type type, const Shape& shape, const std::vector<Tensor>& operands,
                 const std::string& name) {
  const std::size_t elements = countElements(shape);
  for (const Tensor& operand : operands) {
    if (operand.numElements() == elements && !containsAliases(operand)) {
      return graph.clone(type, operand.reshape(shape), name);
    }
  }
  Tensor result = graph.addVariable(type, shape, name);
  graph.setTileMapping(
      result, calcLinearTileMapping(graph.getTarget(), operands[0].elementType(), elements));
  return result;
}

Tensor apply(Graph& graph, std::string_view operation, const ElementwiseKind& kind,
             const std::vector<Tensor>& operands, program::Sequence& program,
             const std::string& name) {
  const Shape shape = checkOperands(ArgumentChecks(operation), graph, kind, operands);
  Tensor result = addResult(graph, operands[0].elementType(), shape, operands, name);
  applyInto(graph, kind, operands, result, program, name);
  return result;
}

}  // namespace

void applyInto(Graph& graph, const ElementwiseKind& kind, std::span<const Tensor> operands,
               const Tensor& result, program::Sequence& program, const std::string& name) {
  if (result.numElements() == 0) return;
  for (const TileMapping& chunk : chunksFor(graph, result, operands)) {
    applyInto(graph, kind, operands, result, chunk, program, name);
  }
}

void applyInto(Graph& graph, const ElementwiseKind& kind, std::span<const Tensor> operands,
               const Tensor& result, const TileMapping& mapping, program::Sequence& program,
               const std::string& name) {
  SharedOut fields{.output = {"result", result}};
  unsigned scalars = 0;
  for (std::size_t i = operands.size(); i-- > 0;) {
    const std::string field(kind.operands[i]);
    // A kernel steps through at least one operand.
    if (isScalar(operands[i]) && (i > 0 || !fields.inputs.empty())) {
      scalars |= 1U << i;
      fields.parameters.push_back({field, operands[i].flatten()[0]});
    } else {
      fields.inputs.push_back({field, operands[i].broadcastTo(result.shape())});
    }
  }
  const std::string_view codelet = elementwiseCodelet(kind, result.elementType(), scalars).name;
  const ComputeSet computeSet = graph.addComputeSet(name);
  addVertexPerTile(graph, computeSet, mapping, fields, [&](std::size_t) { return codelet; });
  program.add(program::Execute{computeSet});
}

Tensor add(Graph& graph, const Tensor& x, const Tensor& y, program::Sequence& program,
           const std::string& name) {
  return apply(graph, "add", elementwise::kAdd, {x, y}, program, name);
}

Tensor sub(Graph& graph, const Tensor& x, const Tensor& y, program::Sequence& program,
           const std::string& name) {
  return apply(graph, "subtract", elementwise::kSubtract, {x, y}, program, name);
}

Tensor mul(Graph& graph, const Tensor& x, const Tensor& y, program::Sequence& program,
           const std::string& name) {
  return apply(graph, "multiply", elementwise::kMultiply, {x, y}, program, name);
}

Tensor less(Graph& graph, const Tensor& x, const Tensor& y, program::Sequence& program,
            const std::string& name) {
  const std::vector operands = {x, y};
  const Shape shape = checkOperands(ArgumentChecks("less"), graph, elementwise::kLess, operands);
  Tensor result = addResult(graph, Type::Bool, shape, operands, name + "/narrow");
  if (result.numElements() == 0) return result;

  // The comparison gives masks as wide as its operands.
  const Type type = x.elementType();
  const std::vector<TileMapping> chunks = chunksFor(graph, result, operands, sizeOf(type));
  const Tensor masks = addChunkBuffer(graph, type, result, chunks, name);
  for (const TileMapping& chunk : chunks) {
    applyInto(graph, elementwise::kLess, operands, masks, chunk, program, name);
    castInto(graph, masks.reinterpret(type == Type::Half ? Type::Int16 : Type::Int32), result,
             chunk, program, name + "/narrow");
  }
  return result;
}

Tensor exp(Graph& graph, const Tensor& x, program::Sequence& program, const std::string& name) {
  return apply(graph, "exp", elementwise::kExp, {x}, program, name);
}

Tensor clamp(Graph& graph, const Tensor& x, const Tensor& low, const Tensor& high,
             program::Sequence& program, const std::string& name) {
  return apply(graph, "clamp", elementwise::kClamp, {x, low, high}, program, name);
}

}  // namespace tilesim
