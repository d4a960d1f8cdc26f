#include "support/text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <locale>

#include <fmt/core.h>

#include "support/parse.hpp"

namespace tilesim {
namespace {

/// The fewest insertions, deletions, changes and swaps of neighbours that turn `a` into `b`.
std::size_t editDistance(std::string_view a, std::string_view b) {
  std::vector cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) cost[i][0] = i;
  for (std::size_t j = 0; j <= b.size(); ++j) cost[0][j] = j;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t change = a[i - 1] == b[j - 1] ? 0 : 1;
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

bool isNear(const std::string& typed, const std::string& known) {
  const auto& [shorter, longer] = std::ranges::minmax(typed, known, {}, &std::string::size);
  if (shorter.size() >= 3 && longer.find(shorter) != std::string::npos) return true;
  const std::size_t allowed = shorter.size() > 5 ? 2 : 1;
  return longer.size() - shorter.size() <= allowed && editDistance(typed, known) <= allowed;
}

bool looksLikeFormula(std::string_view cell) {
  double number = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), number);
  const bool isNumber = error == std::errc() && end == cell.data() + cell.size();
  return trim(cell).find_first_of("=+-@") == 0 && !(isNumber && std::isfinite(number));
}

}  // namespace

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = std::tolower(c, std::locale::classic());
  return lower;
}

bool isWordCharacter(char c) { return std::isalnum(c, std::locale::classic()) || c == '_'; }

std::string normalised(std::string_view name) {
  std::string letters = lowerCase(name);
  std::erase_if(letters, [](char c) { return c == '-' || c == '_'; });
  return letters;
}

std::string listOf(const Names& names, std::string_view conjunction) {
  std::string list;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (i > 0) list += i + 1 < names.size() ? ", " : fmt::format(" {} ", conjunction);
    list += names[i];
  }
  return list;
}

Error unknownName(std::string_view kind, std::string_view name, Names known) {
  constexpr std::size_t kMostToList = 20;
  known.erase(std::unique(known.begin(), known.end()), known.end());
  Names near = known;
  std::erase_if(near,
                [&](const std::string& one) { return !isNear(normalised(name), normalised(one)); });

  std::string message = fmt::format("unknown {} '{}'", kind, name);
  near.resize(std::min(near.size(), kMostToList));
  if (!near.empty()) {
    message += fmt::format("; did you mean {}?", listOf(near));
  } else if (!known.empty() && known.size() <= kMostToList) {
    message += fmt::format("; expected {}", listOf(known));
  }
  return Error(message);
}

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

std::string csvLine(std::span<const std::string> cells) {
  std::string line;
  for (const std::string& cell : cells) {
    // Some spreadsheets split at semicolons and tabs too.
    const bool needsQuotes = cell.find_first_of(",;\t\"\r\n") != std::string::npos;
    if (&cell != cells.data()) line += ',';
    if (needsQuotes) line += '"';
    if (looksLikeFormula(cell)) line += '\'';
    for (const char c : cell) line.append(c == '"' ? 2 : 1, c);
    if (needsQuotes) line += '"';
  }
  return line + '\n';
}

}  // namespace tilesim
