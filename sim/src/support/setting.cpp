#include "support/setting.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "support/parse.hpp"
#include "support/text.hpp"

namespace tilesim {

std::string Setting::text() const {
  return std::visit(
      []<typename Kind>(const Kind& value) {
        if constexpr (std::is_same_v<Kind, List>) {
          return value.empty() ? "()"
                               : fmt::to_string(fmt::join(namesOf(value, &Setting::text), ","));
        } else {
          return fmt::to_string(value);
        }
      },
      value_);
}

bool Setting::truth() const {
  const auto* truth = std::get_if<bool>(&value_);
  return truth != nullptr ? *truth : parseBool(text());
}

std::uint64_t Setting::whole(std::uint64_t min, std::uint64_t max) const {
  const auto* number = std::get_if<std::uint64_t>(&value_);
  if (number != nullptr && *number >= min && *number <= max) return *number;
  return parseUnsigned(text(), min, max);
}

double Setting::real() const {
  return std::visit(
      [&]<typename Kind>(const Kind& value) {
        if constexpr (Number<Kind>) return static_cast<double>(value);
        return parseReal(text());
      },
      value_);
}

Scalar Setting::scalar() const {
  return std::visit(
      [&]<typename Kind>(const Kind& value) {
        if constexpr (Number<Kind>) return Scalar(value);
        return parseScalar(text());
      },
      value_);
}

Type Setting::type() const { return parseTypeName(text()); }

Shape Setting::shape() const {
  if (isText()) return parseShape(text());
  Shape shape;
  for (const Setting& extent : items()) shape.push_back(extent.whole());
  countElements(shape);
  return shape;
}

Setting::List Setting::items() const {
  if (const auto* list = std::get_if<List>(&value_)) return *list;
  if (!isText()) return List(1, *this);
  List list;
  for (const std::string_view item : splitList(std::get<std::string>(value_))) {
    list.emplace_back(std::string(item));
  }
  return list;
}

std::string optionName(Dialect dialect, std::string_view option) {
  std::string name(option);
  const bool isCompilers = name == "I" || name == "D";
  if (dialect == Dialect::CommandLine) return (isCompilers ? "-" : "--") + name;
  if (name == "type") return "dtype";
  if (isCompilers) return name == "I" ? "include" : "define";
  std::ranges::replace(name, '-', '_');
  return name;
}

std::string spell(Dialect dialect, std::string_view option, std::string_view value) {
  const std::string name = optionName(dialect, option);
  if (value.empty()) return dialect == Dialect::Python ? name + '=' : name;
  return dialect == Dialect::Python ? fmt::format("{}='{}'", name, value)
                                    : fmt::format("{} {}", name, value);
}

}  // namespace tilesim
