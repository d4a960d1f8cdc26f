// What a request asks for, in words that a report can show.

#include <algorithm>

#include <fmt/format.h>

#include "ir/onnx/onnx_model.hpp"
#include "run/request.hpp"

namespace tilesim {
namespace {

using Description = std::vector<std::pair<std::string, std::string>>;

std::string describeArray(const ArrayRequest& array) {
  constexpr std::size_t kMostListed = 8;
  Names parts;
  if (array.layout) {
    parts.push_back("an array " + describeShape(array.layout->shape));
  } else if (array.file) {
    parts.push_back(array.file->path.string());
  }
  if (const auto& declared = array.declared) {
    parts.push_back(fmt::format("{} {}", nameOf(declared->type), describeShape(declared->shape)));
  }
  if (array.elements) {
    const Names items = namesOf(array.elements->items(), &Setting::text);
    parts.push_back(items.size() == 1             ? "all " + items.front()
                    : items.size() <= kMostListed ? fmt::to_string(fmt::join(items, ", "))
                                                  : fmt::format("{} values", items.size()));
  }
  if (array.isPerReplica) parts.emplace_back("a part for each replica");
  return fmt::to_string(fmt::join(parts, ", "));
}

void addSubject(Description& rows, const OperationRequest& subject) {
  if (subject.type) rows.emplace_back("type", nameOf(*subject.type));
  if (subject.shape) rows.emplace_back("shape", describeShape(*subject.shape));
  for (const Option& option : subject.operation->options) {
    if (const auto given = subject.options.find(option.name); given != subject.options.end()) {
      rows.emplace_back(option.name,
                        option.kind == OptionKind::Switch ? "on" : given->second.text());
    } else if (!option.defaultValue.empty()) {
      rows.emplace_back(option.name, option.defaultValue);
    }
  }
}

void addSubject(Description& rows, const ModelRequest& subject) {
  rows.emplace_back("round", subject.round);
}

void addSubject(Description& rows, const CodeletRequest& subject) {
  for (const auto& path : subject.files.paths) rows.emplace_back("source", path.string());
  for (const std::string& macro : subject.files.definitions) rows.emplace_back("D", macro);
  rows.emplace_back("kind", nameOf(subject.declaration.kind));
  if (subject.stateAsTyped) rows.emplace_back("state", *subject.stateAsTyped);
}

void addModes(Description& rows, const RunSettings& settings) {
  if (!settings.isOnOpenChip) {  // Its generators have moved on since they were seeded.
    rows.emplace_back("seed", std::to_string(settings.seed));
    if (settings.modifier != 0) rows.emplace_back("modifier", std::to_string(settings.modifier));
    rows.emplace_back("seeding", nameOf(settings.seeding));
  }
  if (settings.floatMode.stochasticRounding) rows.emplace_back("stochastic-rounding", "on");
  if (settings.floatMode.nanOnOverflow) rows.emplace_back("nan-on-overflow", "on");
  if (settings.isStrict) rows.emplace_back("strict", "on");
  if (settings.repeat != 1) rows.emplace_back("repeat", std::to_string(settings.repeat));
  if (settings.replicas == 1) return;
  rows.emplace_back("replicas", std::to_string(settings.replicas));
  rows.emplace_back("rng-state", nameOf(settings.rngState));
}

}  // namespace

Description Request::describe() const {
  Description rows;
  const std::string role = std::holds_alternative<CodeletRequest>(subject) ? "buffer " : "input ";
  for (const ArrayRequest& array : inputs)
    rows.emplace_back(role + array.name, describeArray(array));
  for (const ArrayRequest& array : expected)
    rows.emplace_back("expected " + array.name, describeArray(array));
  if (exact) rows.emplace_back("exact " + exact->name, describeArray(*exact));
  if (randomStates) rows.emplace_back("load-rng", randomStates->path.string());
  std::visit([&](const auto& each) { addSubject(rows, each); }, subject);
  addModes(rows, settings);

  const auto named = std::ranges::find(namedTargets(), chip, &NamedTarget::target);
  if (targetFile) {
    rows.emplace_back("target", targetFile->string());
  } else if (named != namedTargets().end()) {
    rows.emplace_back("target", named->name);
  }
  for (const auto& [parameter, value] : targetChanges) {
    std::erase_if(rows, [key = parameter->key](auto& row) { return row.first == key; });
    Target changed;
    parameter->assign(changed, value);
    rows.emplace_back(parameter->key, parameter->textIn(changed));
  }
  return rows;
}

}  // namespace tilesim
