// The methods of Model for values, operations and collectives.

#include <fmt/core.h>

#include "ir/model_data.hpp"
#include "support/shape.hpp"

namespace tilesim::ir {
namespace {

Value addHostArray(ModelData& model, std::string name, TensorType type, Array::Role role,
                   Spread spread) {
  return building(model, [&] {
    if (model.current() != kMainRegion) {
      throw Error(fmt::format("'{}' must be added to the main graph, not to a body", name));
    }
    Value value = model.addArray(std::move(name), std::move(type), role);
    model.arrays.back().spread = spread;
    model.hostValues.push_back(value);
    return value;
  });
}

Value addCollective(ModelData& model, Collective::Kind kind, const Value& value,
                    const Groups& groups) {
  return building(model, [&] {
    const ReplicaGrouping grouping{groups.size.value_or(model.replicas), groups.stride};
    grouping.checkDivides(model.replicas);
    TensorType type = value.tensorType();
    if (kind == Collective::Kind::AllGather) {
      type.shape.insert(type.shape.begin(), grouping.size);
    } else {
      checkType(findOperation("sum"), type.type);
    }
    if (kind == Collective::Kind::ReduceScatter)
      type.shape = {ceilDiv(value.size(), grouping.size)};

    Node node{model.name, Collective{kind, grouping}, {value}};
    Value result =
        model.addArray(model.name.empty() ? std::string(operationOf(node)) : model.name, type);
    node.output = result;
    model.use(value);
    model.use(result);
    model.add(std::move(node));
    return result;
  });
}

}  // namespace

Model::Model(unsigned replicas) : data_(std::make_unique<ModelData>(checkReplicaCount(replicas))) {}
Model::Model(Model&&) noexcept = default;
Model& Model::operator=(Model&&) noexcept = default;
Model::~Model() = default;

unsigned Model::replicas() const { return data_->replicas; }

Value Model::input(std::string name, TensorType type, Spread spread) {
  return addHostArray(*data_, std::move(name), std::move(type), Array::Role::Input, spread);
}

Value Model::variable(std::string name, TensorType type, Spread spread) {
  return addHostArray(*data_, std::move(name), std::move(type), Array::Role::Variable, spread);
}

Value Model::constant(TensorType type, const Values& values, std::string name) {
  return building(*data_, [&] {
    Value value = data_->addArray(std::move(name), std::move(type), Array::Role::Constant);
    data_->arrays.back().constant = values.encode(value.type(), value.size());
    return value;
  });
}

void Model::output(std::string name, const Value& value) {
  building(*data_, [&] {
    if (data_->current() != kMainRegion) throw Error("only the main graph has outputs");
    data_->keep(value);
    data_->outputs.push_back({std::move(name), value});
  });
}

void Model::setName(std::string name) { data_->name = std::move(name); }

Value Model::apply(std::string_view operation, const ValueList& inputs, const Options& options,
                   const Seed& seed) {
  return building(*data_, [&] {
    return data_->apply(operation, inputs, Settings(options.begin(), options.end()), seed);
  });
}

Value Model::generate(std::string_view operation, TensorType type, const Options& options,
                      const Seed& seed) {
  return building(*data_, [&] {
    return data_->generate(operation, type, Settings(options.begin(), options.end()), seed);
  });
}

Value Model::copy(const Value& value) {
  return building(*data_, [&] { return data_->copy(value, data_->arrayOf(value).name); });
}

Value Model::stack(const ValueList& values) {
  return building(*data_, [&] {
    if (values.empty()) throw Error("there are no values to stack");
    TensorType type = values[0].tensorType();
    type.shape.insert(type.shape.begin(), values.size());
    Value result = data_->addArray(data_->arrayOf(values[0]).name, type);
    const Plumbing plumbing(*data_);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (values[i].shape() != values[0].shape())
        throw Error("the values to stack differ in shape");
      data_->assign(result.slice(i, i + 1), values[i]);
    }
    return result;
  });
}

void Model::assign(const Value& target, const Value& source) {
  building(*data_, [&] { data_->assign(target, source); });
}

void Model::update(std::string_view operation, const Value& target, const Value& operand) {
  const Value result = apply(operation, {target, operand});
  const Plumbing plumbing(*data_);
  assign(target, result);
}

Value Model::allReduce(const Value& value, const Groups& groups) {
  return addCollective(*data_, Collective::Kind::AllReduce, value, groups);
}

Value Model::allGather(const Value& value, const Groups& groups) {
  return addCollective(*data_, Collective::Kind::AllGather, value, groups);
}

Value Model::reduceScatter(const Value& value, const Groups& groups) {
  return addCollective(*data_, Collective::Kind::ReduceScatter, value, groups);
}

}  // namespace tilesim::ir
