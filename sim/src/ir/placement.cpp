#include "ir/placement.hpp"

#include <algorithm>

#include "graph/graph_data.hpp"
#include "graph/views.hpp"
#include "support/shape.hpp"
#include "tilesim/sim/mapping.hpp"

namespace tilesim::ir {
namespace {

/// A step needs under 100 bytes of a tile, so this keeps most of it for data.
constexpr std::size_t kMemoryBytesAStep = 256;
/// What a linear mapping puts on a tile before it takes another.
constexpr std::size_t kLeastBytesATile = 128;

std::size_t tilesFor(const Tensor& tensor) {
  return ceilDiv(tensor.numElements() * sizeOf(tensor.elementType()), kLeastBytesATile);
}

bool isSmall(const Tensor& tensor, const Target& target) {
  return 2 * tilesFor(tensor) <= target.tiles;
}

/// The variable holds the array's elements where the tensor has them, and zeros elsewhere.
void makeConstant(Variable& variable, const Tensor& tensor, const Array& array) {
  const std::size_t width = sizeOf(array.type);
  std::vector<std::byte>& bytes = variable.constant.emplace(variable.elements * width);
  std::size_t next = 0;
  Views::forEachRun(tensor, [&](const Run& run) {
    for (std::size_t i = 0; i < run.count; ++i, next = (next + width) % array.constant.size()) {
      std::copy_n(&array.constant[next], width, &bytes[(run.offset + i * run.stride) * width]);
    }
  });
  variable.name = array.name;
}

}  // namespace

Placement::Placement(const ModelData& model, Graph& graph)
    : model_(model), graph_(graph), placed_(model.arrays.size()) {
  for (ArrayId id = 0; id < model.arrays.size(); ++id) {
    const Array& array = model.arrays[id];
    if (array.role == Array::Role::Temporary) dying_[{*array.region, array.lastUse}].push_back(id);
  }
}

Tensor Placement::addLinear(const TensorType& type, const std::string& name) {
  Tensor tensor = graph_.addVariable(type.type, type.shape, name);
  mapTensorLinearly(graph_, tensor, {.offset = home_});
  return tensor;
}

Tensor Placement::addReference(const TensorType& type, const std::string& name) {
  Tensor tensor = graph_.addReference(type.type, type.shape, name);
  mapTensorLinearly(graph_, tensor, {.offset = home_});
  return tensor;
}

std::optional<Tensor> Placement::find(const Value& value) const {
  const Span span = ModelData::spanOf(value);
  if (!placed_[span.array]) return std::nullopt;
  return placed_[span.array]->elements.slice(span.elements).reshape(value.shape());
}

Tensor Placement::tensorOf(const Value& value) {
  const Array& array = model_.arrayOf(value);
  std::optional<Placed>& placed = placed_[ModelData::spanOf(value).array];
  if (placed) return *find(value);
  if (array.role == Array::Role::Constant) {
    placed = {graph_.addConstant(array.type, {array.size}, array.constant, array.name), {}, home_};
    mapTensorLinearly(graph_, placed->elements, {.offset = home_});
    return *find(value);
  }
  const std::size_t variable = graph_.getNumVariables();
  placed = {addLinear({array.type, {array.size}}, array.name), {}, home_};
  if (array.role == Array::Role::Temporary) {
    placed->variables = {variable};
    lifetimeOf(graph_, variable) = {pool_, now_};
  }
  return *find(value);
}

void Placement::adopt(const Value& value, const Tensor& tensor) {
  const Array& array = model_.arrayOf(value);
  if (array.role == Array::Role::Constant) {
    Variable& variable = GraphData::of(graph_).variables.back();
    // A model may have many weights, and all of their padding stays on the chip.
    variable.isReference = variable.elements > 2 * array.size;
    if (variable.isReference) return;
    makeConstant(variable, tensor, array);
  }
  placed_[ModelData::spanOf(value).array] = {tensor.flatten(), {}, home_};
}

void Placement::addView(const Value& value, const Tensor& view) {
  const unsigned home = placed_[*model_.arrayOf(value).base]->home;
  placed_[ModelData::spanOf(value).array] = {view.flatten(), {}, home};
}

Tensor Placement::bringHome(const Value& value, program::Sequence& program) {
  Tensor tensor = tensorOf(value);
  if (placed_[ModelData::spanOf(value).array]->home == home_ ||
      !isSmall(tensor, graph_.getTarget())) {
    return tensor;
  }
  Tensor copy = addLinear(value.tensorType(), model_.arrayOf(value).name);
  program.add(program::Copy{tensor, copy, "move"});
  return copy;
}

void Placement::beginNode() { firstOfNode_ = graph_.getNumVariables(); }

void Placement::endNode(const Value& output, const Tensor& result) {
  std::set<std::size_t> own;
  Views::forEachRun(result, [&](const Run& run) { own.insert(run.variable); });
  for (std::size_t id = firstOfNode_; id < graph_.getNumVariables(); ++id) {
    lifetimeOf(graph_, id) = {pool_, now_, own.contains(id) ? Lifetime::kForever : now_};
  }
  placed_[ModelData::spanOf(output).array] = {result.flatten(), own, home_};
  countStep(result);
}

void Placement::countStep(const Tensor& result) {
  const Target& target = graph_.getTarget();
  if (isSmall(result, target)) tilesInUse_ = std::max(tilesInUse_, tilesFor(result));
  if ((graph_.getNumComputeSets() - computeSetsAtMove_) * kMemoryBytesAStep < target.memoryBytes)
    return;
  computeSetsAtMove_ = graph_.getNumComputeSets();
  home_ = static_cast<unsigned>((home_ + std::exchange(tilesInUse_, 1)) % target.tiles);
}

void Placement::retire(RegionId region, std::size_t index) {
  if (const auto dying = dying_.find({region, index}); dying != dying_.end()) {
    for (const ArrayId array : dying->second) {
      if (!placed_[array]) continue;
      for (const std::size_t id : placed_[array]->variables) lifetimeOf(graph_, id).last = now_;
    }
  }
  ++now_;
}

}  // namespace tilesim::ir
