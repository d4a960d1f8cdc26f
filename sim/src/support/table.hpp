#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tilesim {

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

}  // namespace tilesim
