#include <utility>

#include <fmt/core.h>

#include "ops/apply.hpp"
#include "ops/families.hpp"
#include "ops/formats/options.hpp"
#include "support/shape.hpp"
#include "tilesim/golden/elementwise.hpp"

namespace tilesim {
namespace {

/// A golden function, and whether it rounds: only those that do need the layout.
struct GoldenFunction {
  using Array = golden::Array;

  template <typename... Arrays>
  GoldenFunction(Array (*function)(golden::Chip&, const golden::Layout&, const Arrays&...))
      : rounds(true), call([function](const GoldenCall& given) {
          return withInputs<sizeof...(Arrays)>(given, function, given.chip, given.layout);
        }) {}

  template <typename... Arrays>
  GoldenFunction(Array (*function)(const golden::Chip&, const Arrays&...))
      : call([function](const GoldenCall& given) {
          return withInputs<sizeof...(Arrays)>(given, function, given.chip);
        }) {}

  template <std::size_t Count>
  static Array withInputs(const GoldenCall& given, auto function, auto&... leading) {
    return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      return function(leading..., given.inputs[Index]...);
    }(std::make_index_sequence<Count>());
  }

  bool rounds = false;
  decltype(Operation::golden) call;
};

TensorType broadcastResult(const ElementwiseKind& kind, std::span<const TensorType> operands) {
  const std::size_t first = kind.hasCondition() ? 1 : 0;
  if (kind.hasCondition() && operands[0].type != Type::Bool) {
    throw Error(fmt::format("the condition must be bool, not {}", nameOf(operands[0].type)));
  }
  TensorType result = operands[first];
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const auto& [type, shape] = operands[i];
    const std::optional<Shape> common = commonShape(result.shape, shape);
    if ((i >= first && type != result.type) || !common) {
      throw Error(fmt::format("{} {} does not go with {} {}", nameOf(type), describeShape(shape),
                              nameOf(result.type), describeShape(result.shape)));
    }
    result.shape = *common;
  }
  if (isComparison(kind)) result.type = Type::Bool;
  return result;
}

Operation entryFor(const ElementwiseKind& kind, std::string_view name, const GoldenFunction& golden,
                   std::string_view summary) {
  Operation operation = {.name = name,
                         .summary = summary,
                         .inputs = {kind.operands.begin(), kind.operands.end()},
                         .types = {kind.types.begin(), kind.types.end()},
                         .golden = golden.call,
                         .hasCondition = kind.hasCondition()};
  operation.build = [&kind](const BuildCall& call) {
    return applyElementwise(call.graph, kind, {call.inputs.begin(), call.inputs.end()},
                            call.program, operationOf(kind));
  };
  operation.result = [&kind](const OptionValues&, std::span<const TensorType> operands) {
    return broadcastResult(kind, operands);
  };
  if (golden.rounds) operation.draws = drawsToRoundHalves;
  for (const Type type : kind.types) {
    for (unsigned scalars = 0; scalars < kind.scalarChoices(); ++scalars) {
      if (!kind.hasVariant(scalars)) continue;
      operation.checks.push_back({.codelet = elementwiseCodelet(kind, type, scalars).name,
                                  .type = type,
                                  .scalarInputs = scalars});
    }
  }
  if (golden.rounds) operation.forms = {withRandomBitsForHalves(operation, Type::Half)};
  return operation;
}

// These two have overloads.
golden::Array goldenLess(const golden::Chip& chip, const golden::Array& x, const golden::Array& y) {
  return golden::less(chip, x, y);
}

golden::Array goldenClamp(const golden::Chip& chip, const golden::Array& x,
                          const golden::Array& low, const golden::Array& high) {
  return golden::clamp(chip, x, low, high);
}

}  // namespace

std::vector<Operation> elementwiseOperations() {
  using namespace elementwise;
  return {
      entryFor(kAdd, "add", golden::add, "x + y, broadcast"),
      entryFor(kSubtract, "subtract", golden::subtract, "x - y, broadcast"),
      entryFor(kMultiply, "multiply", golden::multiply, "x * y, broadcast"),
      entryFor(kDivide, "divide", golden::divide, "x / y, broadcast"),
      entryFor(kQuotient, "quotient", golden::quotient, "x / y towards zero, broadcast"),
      entryFor(kMaximum, "maximum", golden::maximum, "the larger of x and y, broadcast"),
      entryFor(kMinimum, "minimum", golden::minimum, "the smaller of x and y, broadcast"),
      entryFor(kLess, "less", goldenLess, "x < y, broadcast, as bool"),
      entryFor(kEqual, "equal", golden::equal, "x == y, broadcast, as bool"),
      entryFor(kNegate, "negate", golden::negate, "-x"),
      entryFor(kRelu, "relu", golden::relu, "the larger of x and zero"),
      entryFor(kExp, "exp", golden::exp, "e to the power x"),
      entryFor(kLog, "log", golden::log, "the natural logarithm"),
      entryFor(kSqrt, "sqrt", golden::sqrt, "the square root"),
      entryFor(kSigmoid, "sigmoid", golden::sigmoid, "1 / (1 + exp(-x))"),
      entryFor(kTanh, "tanh", golden::tanh, "the hyperbolic tangent"),
      entryFor(kClamp, "clamp", goldenClamp, "holds x between low and high, broadcast"),
      entryFor(kWhere, "where", golden::where, "x where the condition is true, else y, broadcast"),
  };
}

}  // namespace tilesim
