#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tilesim/isa/error.hpp"

namespace tilesim {

using Names = std::vector<std::string>;

template <typename Range, typename Projection>
Names namesOf(const Range& items, Projection name) {
  Names names;
  for (const auto& item : items) names.emplace_back(std::invoke(name, item));
  return names;
}

/// In ASCII, whatever the locale.
std::string lowerCase(std::string_view text);
/// An ASCII letter, digit or underscore.
bool isWordCharacter(char c);

/// In lower case, and without dashes and underscores.
std::string essence(std::string_view name);

/// "a", "a or b", "a, b or c".
std::string listOf(const Names& names, std::string_view conjunction = "or");

/// "unknown operation 'dropuot'; did you mean dropout?". Where no name is near, it lists them all
/// if they are few.
Error unknownName(std::string_view kind, std::string_view name, Names known);

/// The item whose name has the same `essence`, or else an `unknownName` error.
template <typename Range, typename Projection>
const auto& findNamed(std::string_view kind, std::string_view name, const Range& items,
                      Projection projection) {
  for (const auto& item : items) {
    if (essence(std::invoke(projection, item)) == essence(name)) return item;
  }
  throw unknownName(kind, name, namesOf(items, projection));
}

}  // namespace tilesim
