#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tilesim/isa/error.hpp"

// Names as people type them, and text for them to read.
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
std::string normalised(std::string_view name);

/// "a", "a or b", "a, b or c".
std::string listOf(const Names& names, std::string_view conjunction = "or");

/// "unknown operation 'dropuot'; did you mean dropout?". Where no name is near, it lists them all
/// if they are few.
Error unknownName(std::string_view kind, std::string_view name, Names known);

/// The item whose name is the same once `normalised`, or else an `unknownName` error.
template <typename Range, typename Projection>
const auto& findNamed(std::string_view kind, std::string_view name, const Range& items,
                      Projection projection) {
  for (const auto& item : items) {
    if (normalised(std::invoke(projection, item)) == normalised(name)) return item;
  }
  throw unknownName(kind, name, namesOf(items, projection));
}

/// With control characters spelt out: text from a file must not drive the terminal.
std::string harmless(std::string_view text);

/// Text in aligned columns.
class Table {
 public:
  /// A letter for each column: 'l' or 'r', for the side that its cells line up on.
  explicit Table(std::string alignment) : alignment_(std::move(alignment)) {}

  /// A row may stop short. One with no cells is an empty line.
  void add(std::vector<std::string> cells) { rows_.push_back(std::move(cells)); }

  const std::vector<std::vector<std::string>>& rows() const { return rows_; }

  /// Every cell is `harmless`.
  std::string text() const;

 private:
  std::string alignment_;
  std::vector<std::vector<std::string>> rows_;
};

/// One record, with its line end. A cell that a spreadsheet would take for a formula gets an
/// apostrophe before it.
std::string csvLine(std::span<const std::string> cells);

}  // namespace tilesim
