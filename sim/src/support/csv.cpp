#include "support/csv.hpp"

#include <charconv>
#include <cmath>

#include "support/parse.hpp"

namespace tilesim {
namespace {

bool looksLikeFormula(std::string_view cell) {
  double number = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), number);
  const bool isNumber = error == std::errc() && end == cell.data() + cell.size();
  return trim(cell).find_first_of("=+-@") == 0 && !(isNumber && std::isfinite(number));
}

}  // namespace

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
