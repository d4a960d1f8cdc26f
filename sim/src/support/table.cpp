#include "support/table.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace tilesim {

std::string harmless(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    byte < ' ' || byte == '\x7F' ? escaped += fmt::format("\\x{:02x}", byte) : escaped += c;
  }
  return escaped;
}

std::string Table::text() const {
  // One long cell must not pad every other row to its length.
  constexpr std::size_t kWidestColumn = 120;
  std::vector<std::size_t> widths(alignment_.size());
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::clamp(harmless(row[i]).size(), widths.at(i), kWidestColumn);
    }
  }

  std::string text;
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string cell = harmless(row[i]);
      const std::string padding(widths[i] - std::min(cell.size(), widths[i]), ' ');
      line += alignment_[i] == 'l' ? cell + padding : padding + cell;
      line += "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace tilesim
