#include "tilesim/sim/elementwise.hpp"

#include "graph/shape.hpp"
#include "ops/broadcast.hpp"
#include "registry/operations/families.hpp"
#include "tilesim/codelets/variants.hpp"
#include "tilesim/golden/elementwise.hpp"

namespace tilesim {
namespace {

/// The inputs are mapped linearly, so the result is too, whichever of them it is laid out like.
template <auto Function>
golden::Array goldenBinary(const GoldenCall& call) {
  const golden::Array& x = call.inputs[0];
  const golden::Array& y = call.inputs[1];
  const std::size_t elements = countElements(*commonShape(x.shape(), y.shape()));
  return Function(call.chip,
                  golden::linearLayout(call.chip.parameters().tiles, call.type, elements), x, y);
}

Operation entryFor(const ElementwiseKind& kind, std::string_view name, std::string_view summary,
                   decltype(Operation::build) build, decltype(Operation::golden) golden) {
  Operation operation = {.name = name,
                         .summary = summary,
                         .inputs = {kind.operands.begin(), kind.operands.end()},
                         .types = {kind.types.begin(), kind.types.end()},
                         .build = std::move(build),
                         .golden = std::move(golden)};
  for (const Type type : kind.types) {
    for (unsigned scalars = 0; scalars < kind.scalarChoices(); ++scalars) {
      operation.checks.push_back({.codelet = elementwiseCodelet(kind, type, scalars).name,
                                  .type = type,
                                  .scalarInputs = scalars});
    }
  }
  return operation;
}

Tensor buildAdd(const BuildCall& call) {
  return add(call.graph, call.inputs[0], call.inputs[1], call.program);
}

Tensor buildSubtract(const BuildCall& call) {
  return sub(call.graph, call.inputs[0], call.inputs[1], call.program);
}

Tensor buildMultiply(const BuildCall& call) {
  return mul(call.graph, call.inputs[0], call.inputs[1], call.program);
}

Tensor buildExp(const BuildCall& call) { return exp(call.graph, call.inputs[0], call.program); }

golden::Array goldenExp(const GoldenCall& call) { return golden::exp(call.chip, call.inputs[0]); }

Tensor buildClamp(const BuildCall& call) {
  return clamp(call.graph, call.inputs[0], call.inputs[1], call.inputs[2], call.program);
}

golden::Array goldenClamp(const GoldenCall& call) {
  return golden::clamp(call.inputs[0], call.inputs[1], call.inputs[2]);
}

}  // namespace

std::vector<Operation> elementwiseOperations() {
  using namespace elementwise;
  return {
      entryFor(kAdd, "add", "x + y, broadcast", buildAdd, goldenBinary<golden::add>),
      entryFor(kSubtract, "subtract", "x - y, broadcast", buildSubtract,
               goldenBinary<golden::subtract>),
      entryFor(kMultiply, "multiply", "x * y, broadcast", buildMultiply,
               goldenBinary<golden::multiply>),
      entryFor(kExp, "exp", "e to the power x", buildExp, goldenExp),
      entryFor(kClamp, "clamp", "holds x between low and high, broadcast", buildClamp, goldenClamp),
  };
}

}  // namespace tilesim
