#include <algorithm>

#include <fmt/core.h>

#include "ops/families.hpp"
#include "support/shape.hpp"
#include "tilesim/codelets/variants.hpp"
#include "tilesim/golden/elementwise.hpp"
#include "tilesim/sim/cast.hpp"
#include "tilesim/sim/reduce.hpp"

namespace tilesim {
namespace {

std::vector<bool> summedAxes(const OptionValues& options, std::size_t rank) {
  std::vector<bool> isSummed(rank, !options.has("axes"));
  if (!options.has("axes")) return isSummed;
  options.read("axes", [&](const Setting& axes) {
    for (const Setting& item : axes.items()) {
      const auto number = static_cast<std::int64_t>(item.scalar().bitsAs(Type::Int64));
      const std::size_t axis = number < 0 ? rank + number : number;
      if (axis >= rank || isSummed[axis]) {
        throw Error(fmt::format("{} is named twice, or is not among {} axes", number, rank));
      }
      isSummed[axis] = true;
    }
  });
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

/// As much of the input as fits [outer, terms, inner]. Without `terms`, it is one block.
Shape blocksOf(const OptionValues& options, std::size_t elements) {
  const auto inner = static_cast<std::size_t>(options.real("inner"));
  if (!options.has("terms")) return {1, elements / inner, inner};
  const auto terms = static_cast<std::size_t>(options.real("terms"));
  return {elements / (terms * inner), terms, inner};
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

Operation sumBlocksProbe() {
  Operation probe = sumOperations().front();
  probe.name = "sum of blocks";
  probe.types.push_back(Type::Int8);
  probe.options = {{"terms", OptionKind::Real, ""},
                   {"inner", OptionKind::Real, "1"},
                   {"as", OptionKind::Type, ""}};
  probe.build = [](const BuildCall& call) {
    Tensor x = call.reference;
    if (call.options.has("as")) x = cast(call.graph, x, call.options.type("as"), call.program);
    const Shape shape = blocksOf(call.options, x.numElements());
    return sum(call.graph, x.slice(0, countElements(shape)).reshape(shape), {1}, call.program);
  };
  probe.golden = [](const GoldenCall& call) {
    const unsigned tiles = call.chip.parameters().tiles;
    golden::Array x = call.inputs[0];
    if (call.options.has("as")) {
      x = golden::cast(call.chip, golden::linearLayout(tiles, x.type(), x.size()), x,
                       toGolden(call.options.type("as")));
    }
    const Shape shape = blocksOf(call.options, x.size());
    golden::Array blocks(x.type(), shape);
    std::ranges::copy(x.bytes().first(blocks.bytes().size()), blocks.bytes().begin());
    return golden::sum(call.chip, golden::linearLayout(tiles, x.type(), shape[0] * shape[2]),
                       blocks, {false, true, false});
  };
  probe.result = [](const OptionValues& options, std::span<const TensorType> operands) {
    const Shape shape = blocksOf(options, countElements(operands[0].shape));
    return TensorType{options.has("as") ? options.type("as") : operands[0].type,
                      {shape[0], shape[2]}};
  };
  const std::vector<Settings> shapes = {
      {}, {{"terms", "3"}}, {{"terms", "2"}, {"inner", "4"}}, {{"terms", "3"}, {"inner", "7"}}};
  for (const Type type : {Type::Float, Type::Half, Type::Int32}) {
    probe.checks.push_back({sumCodelet(type).name, type, shapes});
    // A long sum of awkward values is nearly always NaN, which hides any mistake.
    if (isReal(type))
      probe.checks.push_back(
          {sumCodelet(type).name,
           Type::Int8,
           {{{"as", std::string(nameOf(type))}},
            {{"as", std::string(nameOf(type))}, {"terms", "2"}, {"inner", "4"}}}});
  }
  return probe;
}

}  // namespace tilesim
