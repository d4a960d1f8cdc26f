#include "ops/options.hpp"

#include <fmt/core.h>

#include "support/names.hpp"

namespace tilesim {

OptionValues::OptionValues(std::span<const Option> options, const Settings& given) {
  for (const auto& [name, text] : given) {
    const Option& option = findNamed("option", name, options, &Option::name);
    settings_.emplace(option.name, text);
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
    if (!option.defaultValue.empty()) settings_.emplace(option.name, option.defaultValue);
  }
}

const std::string& OptionValues::textOf(std::string_view name) const {
  const auto found = settings_.find(name);
  if (found == settings_.end()) throw Error(fmt::format("--{} must be given", name));
  return found->second;
}

double OptionValues::real(std::string_view name) const { return parse(name, parseReal); }
Scalar OptionValues::scalar(std::string_view name) const { return parse(name, parseScalar); }
Type OptionValues::type(std::string_view name) const { return parse(name, parseTypeName); }
Shape OptionValues::shape(std::string_view name) const { return parse(name, parseShape); }

}  // namespace tilesim
