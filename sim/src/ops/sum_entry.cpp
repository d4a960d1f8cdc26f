// The operations along axes: sum, max and transpose.

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "ops/families.hpp"
#include "support/shape.hpp"
#include "tilesim/codelets/variants.hpp"
#include "tilesim/golden/elementwise.hpp"
#include "tilesim/sim/cast.hpp"
#include "tilesim/sim/mapping.hpp"
#include "tilesim/sim/reduce.hpp"

namespace tilesim {
namespace {

/// In the order given. Without the option it is all of them.
std::vector<unsigned> givenAxes(const OptionValues& options, std::size_t rank) {
  std::vector<unsigned> axes;
  if (!options.has("axes")) {
    axes.resize(rank);
    std::iota(axes.begin(), axes.end(), 0);
    return axes;
  }
  options.read("axes", [&](const Setting& list) {
    for (const Setting& item : list.items()) {
      const auto number = static_cast<std::int64_t>(item.scalar().bitsAs(Type::Int64));
      const std::size_t axis = number < 0 ? rank + number : number;
      if (axis >= rank || std::ranges::count(axes, axis) > 0) {
        throw Error(fmt::format("{} is named twice, or is not among {} axes", number, rank));
      }
      axes.push_back(static_cast<unsigned>(axis));
    }
  });
  return axes;
}

std::vector<bool> summedAxes(const OptionValues& options, std::size_t rank) {
  std::vector<bool> isSummed(rank);
  for (const unsigned axis : givenAxes(options, rank)) isSummed[axis] = true;
  return isSummed;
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

struct ReductionRow {
  std::string_view name;
  std::string_view summary;
  decltype(&sum) build;
  decltype(&golden::sum) golden;
  decltype(&sumCodelet) codelet;
};

constexpr ReductionRow kSumRow = {"sum", "adds up along some axes, in pairs, in a fixed order", sum,
                                  golden::sum, sumCodelet};
constexpr ReductionRow kMaxRow = {"max", "finds the largest along some axes", reduceMax,
                                  golden::reduceMax, maxCodelet};

Operation reductionEntry(const ReductionRow& row) {
  const auto build = [&row](const BuildCall& call) {
    return row.build(call.graph, call.inputs[0], givenAxes(call.options, call.reference.rank()),
                     call.program, std::string(row.name));
  };
  const auto golden = [&row](const GoldenCall& call) {
    return row.golden(call.chip, call.layout, call.inputs[0],
                      summedAxes(call.options, call.shape.size()));
  };
  return {.name = row.name,
          .summary = row.summary,
          .options = {{"axes", OptionKind::Word, "", "such as 0,2 or -1 (default: all)"}},
          .inputs = {"x"},
          .types = {Type::Float, Type::Half, Type::Int32},
          .build = build,
          .golden = golden,
          .result = sumResult,
          .draws = drawsToRoundHalves};
}

/// Axis i of the result is this axis of x.
std::vector<unsigned> permutationOf(const OptionValues& options, std::size_t rank) {
  std::vector<unsigned> axes = givenAxes(options, rank);
  if (!options.has("axes")) std::ranges::reverse(axes);
  if (axes.size() == rank) return axes;
  throw Error(fmt::format("{} must name each of the {} axes", options.spelt("axes"), rank));
}

TensorType transposeResult(const OptionValues& options, std::span<const TensorType> operands) {
  const auto& [type, shape] = operands[0];
  TensorType result{type};
  for (const unsigned axis : permutationOf(options, shape.size()))
    result.shape.push_back(shape[axis]);
  return result;
}

Tensor buildTranspose(const BuildCall& call) {
  const Tensor view = call.inputs[0].dimShuffle(permutationOf(call.options, call.reference.rank()));
  Tensor result = call.graph.addVariable(view.elementType(), view.shape(), "transpose");
  mapTensorLinearly(call.graph, result);
  call.program.add(program::Copy{view, result, "transpose"});
  return result;
}

golden::Array goldenTranspose(const GoldenCall& call) {
  return golden::transpose(call.chip, call.inputs[0],
                           permutationOf(call.options, call.shape.size()));
}

Operation blocksProbe(const ReductionRow& row, std::string_view name) {
  Operation probe = reductionEntry(row);
  probe.name = name;
  probe.types.push_back(Type::Int8);
  probe.options = {{"terms", OptionKind::Real, ""},
                   {"inner", OptionKind::Real, "1"},
                   {"as", OptionKind::Type, ""}};
  probe.build = [&row](const BuildCall& call) {
    Tensor x = call.reference;
    if (call.options.has("as")) x = cast(call.graph, x, call.options.type("as"), call.program);
    const Shape shape = blocksOf(call.options, x.numElements());
    return row.build(call.graph, x.slice(0, countElements(shape)).reshape(shape), {1}, call.program,
                     std::string(row.name));
  };
  probe.golden = [&row](const GoldenCall& call) {
    const unsigned tiles = call.chip.parameters().tiles;
    golden::Array x = call.inputs[0];
    if (call.options.has("as")) {
      x = golden::cast(call.chip, golden::linearLayout(tiles, x.type(), x.size()), x,
                       toGolden(call.options.type("as")));
    }
    const Shape shape = blocksOf(call.options, x.size());
    golden::Array blocks(x.type(), shape);
    std::ranges::copy(x.bytes().first(blocks.bytes().size()), blocks.bytes().begin());
    return row.golden(call.chip, golden::linearLayout(tiles, x.type(), shape[0] * shape[2]), blocks,
                      {false, true, false});
  };
  probe.result = [](const OptionValues& options, std::span<const TensorType> operands) {
    const Shape shape = blocksOf(options, countElements(operands[0].shape));
    return TensorType{options.has("as") ? options.type("as") : operands[0].type,
                      {shape[0], shape[2]}};
  };
  const std::vector<Settings> shapes = {
      {}, {{"terms", "3"}}, {{"terms", "2"}, {"inner", "4"}}, {{"terms", "3"}, {"inner", "7"}}};
  for (const Type type : {Type::Float, Type::Half, Type::Int32}) {
    probe.checks.push_back({row.codelet(type).name, type, shapes});
    // A long sum of awkward values is nearly always NaN, which hides any mistake.
    if (isReal(type))
      probe.checks.push_back(
          {row.codelet(type).name,
           Type::Int8,
           {{{"as", std::string(nameOf(type))}},
            {{"as", std::string(nameOf(type))}, {"terms", "2"}, {"inner", "4"}}}});
  }
  return probe;
}

}  // namespace

std::vector<Operation> sumOperations() {
  return {reductionEntry(kSumRow),
          reductionEntry(kMaxRow),
          {.name = "transpose",
           .summary = "copies x with its axes in another order",
           .options = {{"axes", OptionKind::Word, "",
                        "their new order, such as 0,2,1 (default: reversed)"}},
           .inputs = {"x"},
           .types = {Type::Float, Type::Half, Type::Int32, Type::Bool, Type::UInt8, Type::UInt16},
           .build = buildTranspose,
           .golden = goldenTranspose,
           .result = transposeResult}};
}

Operation sumBlocksProbe() { return blocksProbe(kSumRow, "sum of blocks"); }
Operation maxBlocksProbe() { return blocksProbe(kMaxRow, "max of blocks"); }

}  // namespace tilesim
