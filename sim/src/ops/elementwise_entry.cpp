#include <fmt/core.h>

#include "ops/broadcast.hpp"
#include "ops/families.hpp"
#include "support/shape.hpp"
#include "tilesim/codelets/variants.hpp"
#include "tilesim/golden/elementwise.hpp"
#include "tilesim/sim/elementwise.hpp"

namespace tilesim {
namespace {

template <auto Function>
golden::Array goldenBinary(const GoldenCall& call) {
  return Function(call.chip, call.layout, call.inputs[0], call.inputs[1]);
}

TensorType broadcastResult(const OptionValues& /*options*/, std::span<const TensorType> operands) {
  TensorType result = operands[0];
  for (const auto& [type, shape] : operands) {
    const std::optional<Shape> common = commonShape(result.shape, shape);
    if (type != result.type || !common) {
      throw Error(fmt::format("{} {} does not go with {} {}", nameOf(type), describeShape(shape),
                              nameOf(result.type), describeShape(result.shape)));
    }
    result.shape = *common;
  }
  return result;
}

Operation entryFor(const ElementwiseKind& kind, std::string_view name, std::string_view summary,
                   decltype(Operation::build) build, decltype(Operation::golden) golden) {
  Operation operation = {.name = name,
                         .summary = summary,
                         .inputs = {kind.operands.begin(), kind.operands.end()},
                         .types = {kind.types.begin(), kind.types.end()},
                         .build = std::move(build),
                         .golden = std::move(golden),
                         .result = broadcastResult};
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

Tensor buildLess(const BuildCall& call) {
  return less(call.graph, call.inputs[0], call.inputs[1], call.program);
}

golden::Array goldenLess(const GoldenCall& call) {
  return golden::less(call.chip, call.inputs[0], call.inputs[1]);
}

Operation rounding(Operation operation) {
  operation.draws = drawsToRoundHalves;
  return operation;
}

Operation comparing(Operation operation) {
  operation.result = [](const OptionValues& options, std::span<const TensorType> operands) {
    return TensorType{Type::Bool, broadcastResult(options, operands).shape};
  };
  return operation;
}

Tensor buildExp(const BuildCall& call) { return exp(call.graph, call.inputs[0], call.program); }

golden::Array goldenExp(const GoldenCall& call) { return golden::exp(call.chip, call.inputs[0]); }

Tensor buildClamp(const BuildCall& call) {
  return clamp(call.graph, call.inputs[0], call.inputs[1], call.inputs[2], call.program);
}

golden::Array goldenClamp(const GoldenCall& call) {
  return golden::clamp(call.chip, call.inputs[0], call.inputs[1], call.inputs[2]);
}

}  // namespace

std::vector<Operation> elementwiseOperations() {
  using namespace elementwise;
  return {
      rounding(entryFor(kAdd, "add", "x + y, broadcast", buildAdd, goldenBinary<golden::add>)),
      rounding(entryFor(kSubtract, "subtract", "x - y, broadcast", buildSubtract,
                        goldenBinary<golden::subtract>)),
      rounding(entryFor(kMultiply, "multiply", "x * y, broadcast", buildMultiply,
                        goldenBinary<golden::multiply>)),
      comparing(entryFor(kLess, "less", "x < y, broadcast, as bool", buildLess, goldenLess)),
      entryFor(kExp, "exp", "e to the power x", buildExp, goldenExp),
      entryFor(kClamp, "clamp", "holds x between low and high, broadcast", buildClamp, goldenClamp),
  };
}

}  // namespace tilesim
