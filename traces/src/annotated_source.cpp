#include "tilesim/traces/annotated_source.hpp"

#include <algorithm>
#include <tuple>

#include "tilesim/traces/source_text.hpp"

namespace tilesim {
namespace {

constexpr std::uint32_t kLeadingLines = 2;

void addLine(AnnotatedFile& file, const std::vector<std::string>& source, const ProfiledLine& ran) {
  const bool isFound = ran.line >= 1 && ran.line <= source.size();
  const std::uint32_t lastShown = file.lines.empty() ? 0 : file.lines.back().number;
  const std::uint32_t first = std::max(lastShown + 1, ran.line - std::min(ran.line, kLeadingLines));
  for (std::uint32_t number = first; isFound && number < ran.line; ++number) {
    file.lines.push_back({number, source[number - 1]});
  }
  file.lines.push_back(
      {ran.line, isFound ? source[ran.line - 1] : ran.instruction, ran.issues, ran.tileCycles});
  file.tileCycles += ran.tileCycles;
}

}  // namespace

std::vector<AnnotatedFile> annotateSource(const Profile& profile, const SourceFinder& find) {
  std::vector<AnnotatedFile> files;
  std::vector<std::string> source;
  for (const ProfiledLine& line : profile.lines) {
    if (files.empty() || files.back().name != line.file) {
      files.push_back({line.file});
      source = sourceLines(find(line.file).value_or(""));
    }
    addLine(files.back(), source, line);
  }
  std::ranges::sort(files, [](const AnnotatedFile& a, const AnnotatedFile& b) {
    return std::tie(b.tileCycles, a.name) < std::tie(a.tileCycles, b.name);
  });
  return files;
}

}  // namespace tilesim
