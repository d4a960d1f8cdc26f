// The methods of Model for functions, branches and loops.

#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "ir/model_data.hpp"
#include "support/shape.hpp"

namespace tilesim::ir {
namespace {

constexpr std::uint64_t kMostTrips = std::numeric_limits<std::int32_t>::max();

void requireScalar(const Value& value, Type type, std::string_view role) {
  if (value.type() == type && value.size() == 1) return;
  throw Error(fmt::format("{} must be one {}, not {} {}", role, nameOf(type), nameOf(value.type()),
                          describeShape(value.shape())));
}

void requireTypes(const ValueList& given, const ValueList& wanted, std::string_view role) {
  if (given.size() != wanted.size()) {
    throw Error(fmt::format("there must be {} {}, not {}", wanted.size(), role, given.size()));
  }
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (given[i].tensorType() == wanted[i].tensorType()) continue;
    throw Error(fmt::format("number {} of the {} must be {} {}, not {} {}", i, role,
                            nameOf(wanted[i].type()), describeShape(wanted[i].shape()),
                            nameOf(given[i].type()), describeShape(given[i].shape())));
  }
}

void assignAll(ModelData& model, const ValueList& targets, const ValueList& sources) {
  const Plumbing plumbing(model);
  for (std::size_t i = 0; i < targets.size(); ++i) model.assign(targets[i], sources[i]);
}

ValueList copyAll(ModelData& model, const ValueList& values) {
  const Plumbing plumbing(model);
  ValueList copies;
  for (const Value& value : values) copies.push_back(model.copy(value, model.arrayOf(value).name));
  return copies;
}

/// Spells out a loop as arrays that are assigned before it and at the end of its body.
class LoopBuilder {
 public:
  LoopBuilder(ModelData& model, const Trips& trips, const std::optional<Value>& condition,
              const ValueList& initial)
      : model_(model),
        name_(model.name),
        trips_(trips),
        condition_(condition),
        carried_(copyAll(model, initial)),
        index_(model.addArray("the iteration's number", {Type::Int32, {}})),
        goesOn_(model.addArray("the loop's condition", {Type::Bool, {}})) {
    if (const auto* count = std::get_if<std::uint64_t>(&trips);
        count != nullptr && *count > kMostTrips) {
      throw Error(fmt::format("a loop may have at most {} trips", kMostTrips));
    }
    if (const auto* count = std::get_if<Value>(&trips)) {
      requireScalar(*count, Type::Int32, "the number of trips");
      trips_ = copyAll(model, {count->reshape({})}).front();  // The body might change it.
    }
  }

  ValueList build(const std::function<Model::Next(const Value&, const ValueList&)>& body) && {
    const RegionId region = model_.addRegion(name_.empty() ? "loop" : name_, false, [&] {
      const Model::Next next = body(index_, carried_);
      model_.name = name_;
      endIteration(next);
    });
    start();
    if (isTested_) model_.use(goesOn_);
    const auto count = isTested_ ? std::nullopt : std::optional(std::get<std::uint64_t>(trips_));
    model_.add({name_, Loop{region, count}, isTested_ ? ValueList{goesOn_} : ValueList{}});
    return carried_;
  }

 private:
  void start() {
    const Plumbing plumbing(model_);
    if (counts_) model_.assign(index_, model_.integers({}, 0));
    if (isTested_) model_.assign(goesOn_, decide(condition_));
  }

  void endIteration(const Model::Next& next) {
    const Plumbing plumbing(model_);
    requireTypes(next.carried, carried_, "carried values");
    const bool hasTrips = trips_.index() != 0;
    if (!hasTrips && !next.condition)
      throw Error("a loop needs trips, or a condition from its body");
    isTested_ = !std::holds_alternative<std::uint64_t>(trips_) || condition_ || next.condition;

    ValueList results;
    for (std::size_t i = 0; i < carried_.size(); ++i)
      results.push_back(preserve(next.carried[i], i));
    model_.advanceSeed(index_);
    counts_ = model_.arrayOf(index_).uses != 0 || (isTested_ && hasTrips);
    if (counts_) model_.assign(index_, model_.apply("add", {index_, model_.integers({}, 1)}));
    if (isTested_) model_.assign(goesOn_, decide(next.condition));
    assignAll(model_, carried_, results);
  }

  /// A copy, if the value would change before it is assigned to that carried one.
  Value preserve(const Value& value, std::size_t place) {
    // The carried arrays and the index were added one after another.
    const ArrayId first = ModelData::spanOf(carried_.front()).array;
    const ArrayId array = ModelData::spanOf(value).array;
    const bool changesFirst =
        (array >= first && array < first + place) || array == ModelData::spanOf(index_).array;
    return changesFirst ? model_.copy(value, model_.arrayOf(value).name) : value;
  }

  Value decide(const std::optional<Value>& condition) {
    if (condition) requireScalar(*condition, Type::Bool, "a condition");
    if (trips_.index() == 0) {
      if (condition) return *condition;
      return model_.apply("cast", {model_.integers({}, 1)}, {{"to", "bool"}});
    }
    const auto* count = std::get_if<std::uint64_t>(&trips_);
    Value limit = count != nullptr ? model_.integers({}, *count) : std::get<Value>(trips_);
    if (condition) {
      const Value oneOrZero = model_.apply("cast", {*condition}, {{"to", "int32"}});
      limit = model_.apply("multiply", {limit, oneOrZero});
    }
    return model_.apply("less", {index_, limit});
  }

  ModelData& model_;
  std::string name_;
  Trips trips_;
  std::optional<Value> condition_;
  ValueList carried_;
  Value index_;
  Value goesOn_;
  bool isTested_ = false;
  bool counts_ = false;
};

}  // namespace

Function Model::define(std::string name, const std::vector<TensorType>& parameters,
                       const std::function<ValueList(const ValueList&)>& body) {
  ModelData& model = *data_;
  return building(model, [&] {
    const RegionId region = model.addRegion(name, true, [&] {
      ValueList given;
      for (const TensorType& type : parameters) {
        given.push_back(model.addArray(fmt::format("parameter {} of {}", given.size(), name), type,
                                       Array::Role::Kept));
      }
      ValueList results = body(given);
      for (const Value& result : results) model.keep(result);
      Region& function = model.regions[model.current()];
      function.parameters = std::move(given);
      function.results = std::move(results);
      for (const Value& parameter : function.parameters) {
        if (model.arrayOf(parameter).isAssigned)
          function.changes.insert(ModelData::spanOf(parameter).array);
      }
      // From now on its callers fill and empty these.
      for (const ValueList& values : {function.parameters, function.results}) {
        for (const Value& value : values) {
          Array& array = model.arrays[ModelData::spanOf(value).array];
          array.region.reset();
          if (array.base) model.arrays[*array.base].region.reset();
        }
      }
      if (function.seedParameter)
        model.arrays[ModelData::spanOf(*function.seedParameter).array].region.reset();
    });
    model.functions.push_back(region);
    return static_cast<Function>(model.functions.size() - 1);
  });
}

ValueList Model::call(Function function, const ValueList& arguments) {
  ModelData& model = *data_;
  return building(model, [&] {
    const auto index = static_cast<std::size_t>(function);
    if (index >= model.functions.size()) throw Error("the function is not of this model");
    const RegionId id = model.functions[index];
    const Region& body = model.regions[id];
    requireTypes(arguments, body.parameters, "arguments");
    if (body.seedParameter) assignAll(model, {*body.seedParameter}, {model.deriveSeed()});
    assignAll(model, body.parameters, arguments);
    model.add({model.name.empty() ? body.name : model.name, Call{id}});
    ValueList results = copyAll(model, body.results);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (!body.changes.contains(ModelData::spanOf(body.parameters[i]).array)) continue;
      assignAll(model, {arguments[i]}, {body.parameters[i]});
    }
    return results;
  });
}

ValueList Model::branch(const Value& condition, const std::function<ValueList()>& ifTrue,
                        const std::function<ValueList()>& ifFalse) {
  ModelData& model = *data_;
  return building(model, [&] {
    requireScalar(condition, Type::Bool, "a condition");
    const std::string name = model.name;
    const RegionId outer = model.current();
    std::optional<ValueList> results;
    const auto addBody = [&](const std::function<ValueList()>& body) {
      return model.addRegion(name.empty() ? "if" : name, false, [&] {
        const ValueList values = body();
        model.name = name;
        if (!results) {
          results.emplace();
          for (const Value& value : values) {
            results->push_back(model.addArray(model.arrayOf(value).name, value.tensorType()));
            model.arrays.back().region = outer;
          }
        }
        requireTypes(values, *results, "second branch's results");
        assignAll(model, *results, values);
      });
    };
    const If bodies{addBody(ifTrue), addBody(ifFalse)};
    model.use(condition);
    model.add({name, bodies, {condition}});
    return *results;
  });
}

ValueList Model::loop(const Trips& trips, const std::optional<Value>& condition,
                      const ValueList& initial,
                      const std::function<Next(const Value&, const ValueList&)>& body) {
  return building(*data_,
                  [&] { return LoopBuilder(*data_, trips, condition, initial).build(body); });
}

}  // namespace tilesim::ir
