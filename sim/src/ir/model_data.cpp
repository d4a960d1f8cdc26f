#include "ir/model_data.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "support/parse.hpp"
#include "support/shape.hpp"

namespace tilesim::ir {

Value Value::reshape(Shape shape) const {
  if (countElements(shape) != size_) {
    throw Error(fmt::format("{} cannot be reshaped to {}", describeShape(type_.shape),
                            describeShape(shape)));
  }
  Value alias = *this;
  alias.type_.shape = std::move(shape);
  return alias;
}

Value Value::slice(std::size_t begin, std::size_t end) const {
  if (shape().empty() || begin > end || end > shape()[0]) {
    throw Error(fmt::format("{} has no slice [{}, {})", describeShape(shape()), begin, end));
  }
  const std::size_t rowSize = size_ / std::max<std::size_t>(shape()[0], 1);
  Value alias = *this;
  alias.first_ += begin * rowSize;
  alias.size_ = (end - begin) * rowSize;
  alias.type_.shape[0] = end - begin;
  return alias;
}

std::string_view operationOf(const Node& node) {
  if (const auto* apply = std::get_if<Apply>(&node.kind)) return apply->operation->name;
  if (const auto* collective = std::get_if<Collective>(&node.kind)) {
    constexpr std::array kNames = {"all-reduce", "all-gather", "reduce-scatter"};
    return kNames.at(static_cast<std::size_t>(collective->kind));
  }
  constexpr std::array kNames = {"", "assign", "", "call", "if", "loop", "view"};
  return kNames.at(node.kind.index());
}

ModelData::ModelData(unsigned replicaCount)
    : replicas(replicaCount), regions{{"main"}}, open{kMainRegion} {
  addStoredSeed(std::nullopt);
}

const Array& ModelData::arrayOf(const Value& value) const {
  if (value.model_ != this) throw Error("the value is not of this model");
  return arrays[value.array_];
}

Value ModelData::addArray(std::string arrayName, TensorType type, Array::Role role) {
  if (type.type == Type::Quarter && !allowsQuarter)
    throw Error("a model holds FP8 as uint8 codes, not as quarter");
  Value value;
  value.model_ = this;
  value.array_ = arrays.size();
  value.size_ = countElements(type.shape);
  value.type_ = std::move(type);
  Array& array = arrays.emplace_back(Array{std::move(arrayName), value.type(), value.size(), role});
  if (role != Array::Role::Constant) array.region = current();
  return value;
}

void ModelData::use(const Value& value) {
  if (const std::optional<ArrayId> base = arrayOf(value).base) useArray(*base);
  useArray(value.array_);
}

void ModelData::useArray(ArrayId id) {
  Array& array = arrays[id];
  const std::optional<RegionId> owner = array.region;
  ++array.uses;
  if (!owner) return;
  for (std::optional<RegionId> region = current(); region; region = regions[*region].parent) {
    if (region != owner) continue;
    // For now, that is. The node of an open body is added when it closes, and moves this on.
    array.lastUse = regions[*region].nodes.size();
    if (region != current()) capturedBy_[*region].push_back(id);
    return;
  }
  throw Error(fmt::format("'{}' belongs to '{}', and cannot be used in '{}'", array.name,
                          regions[*owner].name, regions[current()].name));
}

void ModelData::keep(const Value& value) {
  use(value);
  for (const ArrayId id : {value.array_, arrayOf(value).base.value_or(value.array_)}) {
    if (arrays[id].role == Array::Role::Temporary) arrays[id].role = Array::Role::Kept;
  }
}

void ModelData::add(Node node) {
  if (nodeCount == Model::kMaxNodes) {
    throw Error(fmt::format("a model may have at most {} nodes", Model::kMaxNodes));
  }
  node.id = nodeCount++;
  node.isPlumbing = isPlumbing;
  Region& region = regions[current()];
  if (std::holds_alternative<If>(node.kind) || std::holds_alternative<Loop>(node.kind)) {
    for (const ArrayId array : std::exchange(capturedBy_[current()], {})) {
      arrays[array].lastUse = region.nodes.size();
    }
  }
  region.nodes.push_back(std::move(node));
}

RegionId ModelData::addRegion(std::string regionName, bool isFunction,
                              const std::function<void()>& build) {
  if (open.size() > Model::kMaxDepth) {
    throw Error(fmt::format("bodies may not be nested more than {} deep", Model::kMaxDepth));
  }
  const RegionId id = regions.size();
  regions.push_back({std::move(regionName), isFunction ? std::nullopt : std::optional(current())});
  open.push_back(id);
  build();
  open.pop_back();
  for (const ArrayId array : isFunction ? std::set<ArrayId>() : regions[id].changes) {
    if (arrays[array].region != current()) regions[current()].changes.insert(array);
  }
  return id;
}

Value ModelData::apply(const Operation& operation, ValueList inputs, const TensorType& reference,
                       const OptionValues& options, const Seed& seed) {
  return applyForAll(operation, std::move(inputs), reference, options, seed).front();
}

ValueList ModelData::applyForAll(const Operation& operation, ValueList inputs,
                                 const TensorType& reference, const OptionValues& options,
                                 const Seed& seed) {
  if (inputs.size() != operation.inputs.size()) {
    throw Error(fmt::format("{} takes {} inputs, not {}", operation.name, operation.inputs.size(),
                            inputs.size()));
  }
  if (!operation.takesSeed && seed.index() != 0) {
    throw Error(fmt::format("{} takes no seed", operation.name));
  }
  checkType(operation, reference.type);
  Apply details{&operation, options, reference, isPerReplica(seed)};
  std::vector<TensorType> types;
  for (const Value& input : inputs) types.push_back(input.tensorType());
  if (inputs.empty()) types.push_back(reference);
  const TensorType own = operation.result(options, types);
  const Shape side = operation.sideOutput ? operation.sideOutput->shape(options, types) : Shape();
  TensorType type = own;
  if (operation.sideOutput) type.shape = {countElements(own.shape) + countElements(side)};

  if (operation.takesSeed) inputs.push_back(seedFor(seed));
  Value result = addArray(name.empty() ? std::string(operation.name) : name, std::move(type));
  for (const Value& input : inputs) use(input);
  use(result);
  add({name, std::move(details), std::move(inputs), result});
  if (!operation.sideOutput) return {result};
  const std::size_t end = countElements(own.shape);
  return {result.slice(0, end).reshape(own.shape), result.slice(end, result.size()).reshape(side)};
}

Value ModelData::apply(std::string_view operation, const ValueList& inputs, const Settings& options,
                       const Seed& seed) {
  if (inputs.empty()) throw Error("an operation without inputs is added by generate");
  const Operation& found = findOperation(operation);
  const Value& reference = inputs[std::min(found.referenceInput(), inputs.size() - 1)];
  const OptionValues values(found.options, options);
  std::vector<TensorType> types;
  for (const Value& input : inputs) types.push_back(input.tensorType());
  return apply(formFor(found, values, types), inputs, reference.tensorType(), values, seed);
}

Value ModelData::generate(std::string_view operation, const TensorType& type,
                          const Settings& options, const Seed& seed) {
  const Operation& found = findOperation(operation);
  return apply(found, {}, type, {found.options, options}, seed);
}

void ModelData::assign(const Value& target, const Value& source) {
  const Array::Role role = arrayOf(target).role;
  if (role == Array::Role::Input || role == Array::Role::Constant) {
    throw Error(fmt::format("'{}' cannot be changed; make it a variable", arrayOf(target).name));
  }
  if (target.type() != source.type() || target.size() != source.size()) {
    throw Error(fmt::format("{} {} cannot be assigned to '{}', which is {} {}",
                            nameOf(source.type()), describeShape(source.shape()),
                            arrayOf(target).name, nameOf(target.type()),
                            describeShape(target.shape())));
  }
  if (&arrayOf(source) == &arrayOf(target)) {
    if (source.first_ == target.first_) return;
    if (source.first_ < target.first_ + target.size_ &&
        target.first_ < source.first_ + source.size_) {
      return assign(target, copy(source, arrayOf(source).name));
    }
  }
  use(source);
  use(target);
  arrays[target.array_].isAssigned = true;
  if (const std::optional<ArrayId> base = arrayOf(target).base) arrays[*base].isAssigned = true;
  if (arrayOf(target).region != current()) regions[current()].changes.insert(target.array_);
  add({name, Assign{}, {source}, target});
}

Value ModelData::copy(const Value& value, std::string copyName) {
  Value result = addArray(std::move(copyName), value.tensorType());
  assign(result, value);
  return result;
}

Value ModelData::view(Arrangement arrangement, const ValueList& sources) {
  std::vector<Shape> shapes;
  for (const Value& source : sources) {
    use(source);
    shapes.push_back(source.shape());
  }
  Value result = addArray(name.empty() ? "view" : name,
                          {sources.at(0).type(), arrangedShape(arrangement, shapes)});
  // Operations lay their results out like their inputs, which would pile repeated elements up.
  if (isOneToOne(arrangement)) {
    arrays.back().base = arrayOf(sources[0]).base.value_or(sources[0].array_);
  }
  use(result);
  add({name, View{std::move(arrangement)}, sources, result});
  return result;
}

Value ModelData::integers(const Shape& shape, const Values& values) {
  Value value = addArray("constant", {Type::Int32, shape}, Array::Role::Constant);
  arrays.back().constant = values.encode(Type::Int32, value.size());
  return value;
}

}  // namespace tilesim::ir
