#include "tilesim/traces/source_text.hpp"

#include <algorithm>
#include <sstream>

#include "tilesim/isa/byte_order_mark.hpp"

namespace tilesim {
namespace {

std::string withoutTabs(std::string_view line) {
  constexpr std::size_t kTabStop = 8;
  std::string text;
  for (const char c : line) {
    c == '\t' ? text.append(kTabStop - text.size() % kTabStop, ' ') : text += c;
  }
  return text;
}

/// Control characters part words as spaces do.
void appendWords(std::string& text, std::string_view line) {
  bool startsWord = true;
  for (const char c : line.substr(0, line.find("//"))) {
    const bool isSpace = static_cast<unsigned char>(c) <= ' ' || c == '\x7F';
    if (!isSpace && startsWord && !text.empty()) text += ' ';
    if (!isSpace) text += c;
    startsWord = isSpace;
  }
}

bool areHalvesTogether(const Bundle& bundle) {
  constexpr std::uint32_t kFurthestApart = 3;
  if (!bundle.isDual()) return true;
  const auto [first, last] = std::minmax(bundle.main->location.line, bundle.aux->location.line);
  return bundle.main->location.file == bundle.aux->location.file && last - first <= kFurthestApart;
}

}  // namespace

std::pair<SourceLocation, SourceLocation> linesOf(const Bundle& bundle) {
  const SourceLocation& first = bundle.first().location;
  if (!bundle.isDual() || !areHalvesTogether(bundle)) return {first, first};
  const auto [low, high] =
      std::ranges::minmax(first, bundle.aux->location, {}, &SourceLocation::line);
  return {low, high};
}

std::vector<std::string> sourceLines(std::string_view text) {
  std::vector<std::string> lines;
  std::istringstream stream{std::string(withoutByteOrderMark(text))};
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(line.substr(0, line.find_last_not_of(" \t\r") + 1));
  }
  return lines;
}

SourceText::SourceText(const Program& program, const SourceFinder& find) {
  for (const std::string& name : program.files) {
    std::vector<std::string>& lines = files_.emplace_back(sourceLines(find(name).value_or("")));
    std::ranges::transform(lines, lines.begin(), withoutTabs);
  }
}

std::optional<std::string_view> SourceText::line(SourceLocation location) const {
  if (location.line == 0 || location.line > lineCount(location.file)) return std::nullopt;
  return files_[location.file][location.line - 1];
}

bool SourceText::spellsOut(const Bundle& bundle) const {
  const auto isPlain = [this](SourceLocation location) {
    return line(location).value_or("\\").find('\\') == std::string_view::npos;
  };
  const auto [first, last] = linesOf(bundle);
  return areHalvesTogether(bundle) && isPlain(first) && isPlain(last);
}

std::string SourceText::textOf(const Bundle& bundle) const {
  if (!spellsOut(bundle)) return disassemble(bundle);
  const auto [first, last] = linesOf(bundle);
  std::string text;
  appendWords(text, *line(first));
  if (last.line != first.line) appendWords(text, *line(last));
  return text;
}

}  // namespace tilesim
