// Lowering a model that is past the limit on vertices would take gigabytes, only to refuse it. So
// this counts first. It builds each different operation once, in a graph of its own.

#include <algorithm>
#include <map>
#include <tuple>

#include "graph/capacity.hpp"
#include "ir/lowering.hpp"
#include "ops/tile_shares.hpp"
#include "support/shape.hpp"
#include "tilesim/sim/mapping.hpp"

namespace tilesim::ir {
namespace {

/// An operand's type and shape, and the number of tiles that hold it.
using Operand = std::tuple<Type, Shape, std::size_t>;

struct Cost {
  std::size_t vertices = 0;
  std::size_t resultTiles = 0;
};

Tensor addOperand(Graph& graph, const Operand& operand) {
  const auto& [type, shape, tiles] = operand;
  Tensor tensor = graph.addVariable(type, shape);
  const Target holders = {.tiles = static_cast<unsigned>(tiles)};
  graph.setTileMapping(tensor, calcLinearTileMapping(tiles == 0 ? graph.getTarget() : holders, type,
                                                     tensor.numElements()));
  return tensor;
}

/// The operands are the inputs, or else the reference.
Cost costOf(const Apply& apply, const std::vector<Operand>& operands, const Target& target) {
  const Operation& operation = *apply.operation;
  Graph graph(target);
  std::vector<Tensor> tensors;
  tensors.reserve(operands.size());
  for (const Operand& operand : operands) tensors.push_back(addOperand(graph, operand));
  const Tensor seed = addOperand(graph, {Type::UInt32, {2}, 1});
  program::Sequence steps;
  const Tensor result = operation.build({graph, steps, apply.options,
                                         std::span(tensors).first(operation.inputs.size()),
                                         tensors[0], operation.takesSeed ? &seed : nullptr, 0});
  return {graph.getNumVertices(), tilesOf(graph.getTileMapping(result)).size()};
}

class VertexCounter {
 public:
  VertexCounter(const ModelData& model, const Target& target)
      : model_(model), target_(target), tiles_(model.arrays.size()) {}

  void add(const Node& node, const Apply& apply) {
    std::vector<Operand> operands;
    for (const Value& input : std::span(node.inputs).first(apply.operation->inputs.size())) {
      const ArrayId array = ModelData::spanOf(input).array;
      const std::size_t size = std::max<std::size_t>(model_.arrays[array].size, 1);
      operands.emplace_back(input.type(), input.shape(),
                            ceilDiv(tiles_[array] * input.size(), size));
    }
    if (operands.empty()) operands.emplace_back(apply.reference.type, apply.reference.shape, 0);
    Options spelling;
    for (const auto& [name, value] : apply.options.settings()) spelling[name] = value.text();
    const auto [entry, isNew] = costs_.try_emplace({apply.operation->name, spelling, operands});
    try {
      if (isNew) entry->second = costOf(apply, operands, target_);
    } catch (const Error&) {
      return;  // The lowering will refuse it too, and say which node it is.
    }
    tiles_[ModelData::spanOf(*node.output).array] = entry->second.resultTiles;
    checkVertexCount(vertices_ += entry->second.vertices);
  }

 private:
  const ModelData& model_;
  const Target& target_;
  std::vector<std::size_t> tiles_;  // By array. Zero stands for the usual linear mapping.
  std::map<std::tuple<std::string_view, Options, std::vector<Operand>>, Cost> costs_;
  std::size_t vertices_ = 0;
};

}  // namespace

void countVertices(const ModelData& model, const Target& target) {
  // Hardly any operation has more, so smaller models need no count.
  constexpr std::size_t kMostVerticesATile = 16;
  if (model.nodeCount * target.tiles * kMostVerticesATile <= kMaxVertices) return;
  VertexCounter counter(model, target);
  for (const Region& region : model.regions) {
    for (const Node& node : region.nodes) {
      if (const auto* apply = std::get_if<Apply>(&node.kind)) counter.add(node, *apply);
    }
  }
}

}  // namespace tilesim::ir
