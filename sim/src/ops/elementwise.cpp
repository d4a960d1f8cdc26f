#include "tilesim/sim/elementwise.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "graph/aliases.hpp"
#include "ops/apply.hpp"
#include "ops/argument_checks.hpp"
#include "ops/tile_shares.hpp"
#include "support/shape.hpp"
#include "support/text.hpp"
#include "tilesim/codelets/variants.hpp"
#include "tilesim/sim/mapping.hpp"

namespace tilesim {
namespace {

/// Checks the operands, and returns the shape of the result.
Shape checkOperands(const ArgumentChecks& arguments, const Graph& graph,
                    const ElementwiseKind& kind, const std::vector<Tensor>& operands) {
  const std::size_t first = kind.hasCondition() ? 1 : 0;
  const Type type = operands[first].elementType();
  arguments.requireType(kind.operands[first], type, {kind.types.begin(), kind.types.end()});
  Shape shape;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Tensor& operand = operands[i];
    const std::string_view argument = kind.operands[i];
    arguments.requireType(argument, operand.elementType(), {i < first ? Type::Bool : type});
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

Type integerAsWideAs(Type type) { return type == Type::Half ? Type::Int16 : Type::Int32; }

/// The codelet gives masks as wide as its operands.
Tensor applyComparison(Graph& graph, const ElementwiseKind& kind,
                       const std::vector<Tensor>& operands, const Shape& shape,
                       program::Sequence& program, const std::string& name) {
  Tensor result = addResult(graph, Type::Bool, shape, operands, name + "/narrow");
  if (result.numElements() == 0) return result;
  const Type type = operands[0].elementType();
  const std::vector<TileMapping> chunks = chunksFor(graph, result, operands, sizeOf(type));
  const Tensor masks = addChunkBuffer(graph, type, result, chunks, name);
  for (const TileMapping& chunk : chunks) {
    applyInto(graph, kind, operands, masks, chunk, program, name);
    castInto(graph, masks.reinterpret(integerAsWideAs(type)), result, chunk, program,
             name + "/narrow");
  }
  return result;
}

/// The codelet takes a condition as wide as its other operands.
Tensor applyChoice(Graph& graph, const Tensor& condition, const std::vector<Tensor>& choices,
                   const Shape& shape, program::Sequence& program, const std::string& name) {
  const Type type = choices[0].elementType();
  Tensor result = addResult(graph, type, shape, {choices[0], choices[1], condition}, name);
  if (result.numElements() == 0) return result;
  // Even a single condition is copied, and perhaps staged, for each element.
  const std::vector<TileMapping> chunks = chunksFor(graph, result, choices, sizeOf(type) + 2);
  const Tensor wide = addChunkBuffer(graph, integerAsWideAs(type), result, chunks, name + "/widen");
  const std::vector operands = {wide.reinterpret(type), choices[0], choices[1]};
  const Tensor everywhere = condition.broadcastTo(shape);
  for (const TileMapping& chunk : chunks) {
    castInto(graph, everywhere, wide, chunk, program, name + "/widen");
    applyInto(graph, elementwise::kWhere, operands, result, chunk, program, name);
  }
  return result;
}

}  // namespace

std::string operationOf(const ElementwiseKind& kind) { return lowerCase(kind.name); }

bool isComparison(const ElementwiseKind& kind) {
  return &kind == &elementwise::kLess || &kind == &elementwise::kEqual;
}

Tensor applyElementwise(Graph& graph, const ElementwiseKind& kind,
                        const std::vector<Tensor>& operands, program::Sequence& program,
                        const std::string& name) {
  const Shape shape = checkOperands(ArgumentChecks(operationOf(kind)), graph, kind, operands);
  if (isComparison(kind)) return applyComparison(graph, kind, operands, shape, program, name);
  if (kind.hasCondition())
    return applyChoice(graph, operands[0], {operands[1], operands[2]}, shape, program, name);
  Tensor result = addResult(graph, operands[0].elementType(), shape, operands, name);
  applyInto(graph, kind, operands, result, program, name);
  return result;
}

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
  return applyElementwise(graph, elementwise::kAdd, {x, y}, program, name);
}

Tensor sub(Graph& graph, const Tensor& x, const Tensor& y, program::Sequence& program,
           const std::string& name) {
  return applyElementwise(graph, elementwise::kSubtract, {x, y}, program, name);
}

Tensor mul(Graph& graph, const Tensor& x, const Tensor& y, program::Sequence& program,
           const std::string& name) {
  return applyElementwise(graph, elementwise::kMultiply, {x, y}, program, name);
}

Tensor div(Graph& graph, const Tensor& x, const Tensor& y, program::Sequence& program,
           const std::string& name) {
  return applyElementwise(graph, elementwise::kDivide, {x, y}, program, name);
}

Tensor quotient(Graph& graph, const Tensor& x, const Tensor& y, program::Sequence& program,
                const std::string& name) {
  return applyElementwise(graph, elementwise::kQuotient, {x, y}, program, name);
}

Tensor maximum(Graph& graph, const Tensor& x, const Tensor& y, program::Sequence& program,
               const std::string& name) {
  return applyElementwise(graph, elementwise::kMaximum, {x, y}, program, name);
}

Tensor minimum(Graph& graph, const Tensor& x, const Tensor& y, program::Sequence& program,
               const std::string& name) {
  return applyElementwise(graph, elementwise::kMinimum, {x, y}, program, name);
}

Tensor less(Graph& graph, const Tensor& x, const Tensor& y, program::Sequence& program,
            const std::string& name) {
  return applyElementwise(graph, elementwise::kLess, {x, y}, program, name);
}

Tensor equal(Graph& graph, const Tensor& x, const Tensor& y, program::Sequence& program,
             const std::string& name) {
  return applyElementwise(graph, elementwise::kEqual, {x, y}, program, name);
}

Tensor neg(Graph& graph, const Tensor& x, program::Sequence& program, const std::string& name) {
  return applyElementwise(graph, elementwise::kNegate, {x}, program, name);
}

Tensor relu(Graph& graph, const Tensor& x, program::Sequence& program, const std::string& name) {
  return applyElementwise(graph, elementwise::kRelu, {x}, program, name);
}

Tensor exp(Graph& graph, const Tensor& x, program::Sequence& program, const std::string& name) {
  return applyElementwise(graph, elementwise::kExp, {x}, program, name);
}

Tensor log(Graph& graph, const Tensor& x, program::Sequence& program, const std::string& name) {
  return applyElementwise(graph, elementwise::kLog, {x}, program, name);
}

Tensor sqrt(Graph& graph, const Tensor& x, program::Sequence& program, const std::string& name) {
  return applyElementwise(graph, elementwise::kSqrt, {x}, program, name);
}

Tensor sigmoid(Graph& graph, const Tensor& x, program::Sequence& program, const std::string& name) {
  return applyElementwise(graph, elementwise::kSigmoid, {x}, program, name);
}

Tensor tanh(Graph& graph, const Tensor& x, program::Sequence& program, const std::string& name) {
  return applyElementwise(graph, elementwise::kTanh, {x}, program, name);
}

Tensor clamp(Graph& graph, const Tensor& x, const Tensor& low, const Tensor& high,
             program::Sequence& program, const std::string& name) {
  return applyElementwise(graph, elementwise::kClamp, {x, low, high}, program, name);
}

Tensor where(Graph& graph, const Tensor& condition, const Tensor& x, const Tensor& y,
             program::Sequence& program, const std::string& name) {
  return applyElementwise(graph, elementwise::kWhere, {condition, x, y}, program, name);
}

}  // namespace tilesim
