#pragma once

#include <map>
#include <string>
#include <vector>

namespace tilesim {

using Record = std::map<std::string, std::string>;

/// The rows of RFC 4180 text, by the names in its first line.
inline std::vector<Record> parseCsv(const std::string& text) {
  std::vector<std::vector<std::string>> lines = {{""}};
  bool isQuoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"' && !(isQuoted && text[i + 1] == '"')) {
      isQuoted = !isQuoted;
    } else if (text[i] == ',' && !isQuoted) {
      lines.back().emplace_back();
    } else if (text[i] == '\n' && !isQuoted) {
      lines.push_back({""});
    } else {
      lines.back().back() += text[i] == '"' ? text[++i] : text[i];
    }
  }
  std::vector<Record> records;
  for (std::size_t row = 1; row + 1 < lines.size(); ++row) {
    Record& record = records.emplace_back();
    for (std::size_t i = 0; i < lines[row].size(); ++i) record[lines[0].at(i)] = lines[row][i];
  }
  return records;
}

}  // namespace tilesim
