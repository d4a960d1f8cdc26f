#include "registry/options.hpp"

#include <fmt/core.h>

#include "text/names.hpp"
#include "text/parse.hpp"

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
    }
  }
  for (const Option& option : options) {
    if (!option.defaultValue.empty()) settings_.emplace(option.name, option.defaultValue);
  }
}

template <typename Value>
Value OptionValues::parse(std::string_view name, Value (*parser)(std::string_view)) const {
  const auto found = settings_.find(name);
  if (found == settings_.end()) throw Error(fmt::format("--{} must be given", name));
  return inContext(fmt::format("--{}", name), [&] { return parser(found->second); });
}

double OptionValues::real(std::string_view name) const { return parse(name, parseReal); }
Scalar OptionValues::scalar(std::string_view name) const { return parse(name, parseScalar); }
Type OptionValues::type(std::string_view name) const { return parse(name, parseTypeName); }
Shape OptionValues::shape(std::string_view name) const { return parse(name, parseShape); }

}  // namespace tilesim
