#include <fmt/core.h>

#include "ops/families.hpp"
#include "tilesim/golden/elementwise.hpp"
#include "tilesim/sim/reduce.hpp"

namespace tilesim {
namespace {

std::vector<bool> summedAxes(const OptionValues& options, std::size_t rank) {
  std::vector<bool> isSummed(rank, !options.has("axes"));
  if (!options.has("axes")) return isSummed;
  for (std::string_view text : options.parse("axes", splitList)) {
    const bool isFromEnd = text.starts_with('-');
    const std::uint64_t number =
        inContext("--axes", [&] { return parseUnsigned(text.substr(isFromEnd ? 1 : 0)); });
    const std::uint64_t axis = isFromEnd ? rank - number : number;
    if (axis >= rank || number > rank || isSummed[axis]) {
      throw Error(fmt::format("--axes: {} is named twice, or is not among {} axes", text, rank));
    }
    isSummed[axis] = true;
  }
  return isSummed;
}

Tensor buildSum(const BuildCall& call) {
  const std::vector<bool> isSummed = summedAxes(call.options, call.reference.rank());
  std::vector<unsigned> dimensions;
  for (unsigned axis = 0; axis < isSummed.size(); ++axis) {
    if (isSummed[axis]) dimensions.push_back(axis);
  }
  return sum(call.graph, call.inputs[0], dimensions, call.program);
}

golden::Array goldenSum(const GoldenCall& call) {
  return golden::sum(call.chip, call.layout, call.inputs[0],
                     summedAxes(call.options, call.shape.size()));
}

TensorType sumResult(const OptionValues& options, std::span<const TensorType> operands) {
  const auto& [type, shape] = operands[0];
  const std::vector<bool> isSummed = summedAxes(options, shape.size());
  TensorType result{type};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (!isSummed[axis]) result.shape.push_back(shape[axis]);
  }
  return result;
}

}  // namespace

std::vector<Operation> sumOperations() {
  return {{.name = "sum",
           .summary = "adds up along some axes, in pairs, in a fixed order",
           .options = {{"axes", OptionKind::Word, "", "such as 0,2 or -1 (default: all)"}},
           .inputs = {"x"},
           .types = {Type::Float, Type::Half, Type::Int32},
           .build = buildSum,
           .golden = goldenSum,
           .result = sumResult,
           .draws = drawsToRoundHalves}};
}

}  // namespace tilesim
