#include "ops/operation.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "ops/families.hpp"
#include "support/text.hpp"

namespace tilesim {
namespace {

constexpr std::array kFamilies = {
    &randomOperations, &castOperations,     &fillOperations,   &elementwiseOperations,
    &sumOperations,    &quantiseOperations, &matmulOperations, &accumulateOperations,
};

std::vector<Operation> registerAll() {
  std::vector<Operation> all;
  for (const auto family : kFamilies) {
    for (Operation& operation : family()) all.push_back(std::move(operation));
  }
  return all;
}

const Operation* findForm(const Operation& operation, const OptionValues& options, auto fits) {
  const auto isRight = [&](const Operation& form) { return form.suits(options) && fits(form); };
  if (isRight(operation)) return &operation;
  const auto found = std::ranges::find_if(operation.forms, isRight);
  return found == operation.forms.end() ? nullptr : &*found;
}

}  // namespace

OptionValues::OptionValues(std::span<const Option> options, const Settings& given, Dialect dialect)
    : dialect_(dialect) {
  for (const auto& [name, value] : given) {
    const Option& option = findNamed("option", name, options, &Option::name);
    settings_.emplace(option.name, value);
    switch (option.kind) {
      case OptionKind::Real: real(option.name); break;
      case OptionKind::Scalar: scalar(option.name); break;
      case OptionKind::Type: type(option.name); break;
      case OptionKind::Extents: shape(option.name); break;
      case OptionKind::Switch: isOn(option.name); break;
      case OptionKind::Word: break;
    }
  }
  for (const Option& option : options) {
    if (!option.defaultValue.empty())
      settings_.emplace(option.name, std::string(option.defaultValue));
  }
}

const Setting& OptionValues::find(std::string_view name) const {
  const auto found = settings_.find(name);
  if (found == settings_.end()) throw Error(spelt(name) + " must be given");
  return found->second;
}

bool drawsToRoundHalves(const OptionValues& /*options*/, Type type, bool stochasticRounding) {
  return stochasticRounding && type == Type::Half;
}

const Operation& formFor(const Operation& operation, const OptionValues& options,
                         const Names& given) {
  const Operation* const form = findForm(operation, options, [&](const Operation& each) {
    return std::ranges::all_of(
        given, [&](auto& name) { return std::ranges::count(each.inputs, name) > 0; });
  });
  if (form != nullptr) return *form;
  throw Error(fmt::format("with these options, {} has no input {}", operation.name,
                          *std::ranges::find_if(given, [&](const std::string& name) {
                            return std::ranges::count(operation.inputs, name) == 0;
                          })));
}

const Operation& formFor(const Operation& operation, const OptionValues& options,
                         std::span<const TensorType> operands) {
  const Operation* const form = findForm(operation, options, [&](const Operation& each) {
    return each.inputs.size() == operands.size() &&
           each.lastInputType.value_or(operands.front().type) == operands.back().type;
  });
  return *(form != nullptr ? form : &operation);
}

Names inputNames(const Operation& operation) {
  Names names = namesOf(operation.inputs, std::identity());
  for (const Operation& form : operation.forms) {
    for (const std::string_view name : form.inputs) {
      if (std::ranges::count(names, name) == 0) names.emplace_back(name);
    }
  }
  return names;
}

Names outputNames(const Operation& operation) {
  std::optional<SideOutput> side = operation.sideOutput;
  for (const Operation& form : operation.forms) side = side ? side : form.sideOutput;
  Names names = {std::string(kOutputName)};
  if (side) names.emplace_back(side->name);
  return names;
}

void checkType(const Operation& operation, Type type) {
  if (std::ranges::count(operation.types, type) != 0) return;
  throw Error(
      fmt::format("{} takes {}, not {}", operation.name, describeTypes(operation), nameOf(type)));
}

std::span<const Operation> operations() {
  static const std::vector<Operation> all = registerAll();
  return all;
}

const Operation& withoutSeed(const Operation& operation) {
  static const std::vector<Operation> unseeded = [] {
    std::vector<Operation> all;
    for (const Operation& each : operations()) {
      if (!each.takesSeed) continue;
      all.emplace_back(each).takesSeed = false;
      all.back().draws = [](const OptionValues&, Type, bool) { return true; };
    }
    return all;
  }();
  return operation.takesSeed ? *std::ranges::find(unseeded, operation.name, &Operation::name)
                             : operation;
}

const Operation& findOperation(std::string_view name) {
  for (const Operation& operation : operations()) {
    if (!operation.alias.empty() && normalised(operation.alias) == normalised(name))
      return operation;
  }
  return findNamed("operation", name, operations(), &Operation::name);
}

std::string describeTypes(const Operation& operation) {
  return listOf(namesOf(operation.types, [](Type type) { return nameOf(type); }));
}

golden::Type toGolden(Type type) {
  switch (type) {
    case Type::Bool: return golden::Type::Bool;
    case Type::Char: return golden::Type::Char;
    case Type::Int8: return golden::Type::Int8;
    case Type::UInt8: return golden::Type::UInt8;
    case Type::Int16: return golden::Type::Int16;
    case Type::UInt16: return golden::Type::UInt16;
    case Type::Int32: return golden::Type::Int32;
    case Type::UInt32: return golden::Type::UInt32;
    case Type::Int64: return golden::Type::Int64;
    case Type::UInt64: return golden::Type::UInt64;
    case Type::Half: return golden::Type::Half;
    case Type::Float: return golden::Type::Float;
    case Type::Quarter: break;
  }
  return golden::Type::Quarter;
}

}  // namespace tilesim
