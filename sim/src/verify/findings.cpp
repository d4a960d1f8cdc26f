#include "verify/findings.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "support/parse.hpp"
#include "support/text.hpp"

namespace tilesim {
namespace {

// In the order of the enumeration.
constexpr auto kKindNames = std::to_array<std::string_view>(
    {"write race", "read race", "stray store", "stray load", "unwritten output", "zero generator",
     "unset value", "failed exit", "early sync"});

std::string hyphenated(std::string_view name) {
  std::string word(name);
  std::ranges::replace(word, ' ', '-');
  return word;
}

}  // namespace

std::string_view nameOf(Finding::Kind kind) {
  return kKindNames.at(static_cast<std::size_t>(kind));
}

IgnoredFinding::IgnoredFinding(std::string_view typed) : text(trim(typed)) {
  const std::size_t at = text.find('@');
  const std::string_view& name =
      findNamed("finding", hyphenated(trim(text.substr(0, at))), kKindNames, hyphenated);
  kind = static_cast<Finding::Kind>(&name - kKindNames.data());
  if (at == std::string::npos) return;
  const std::string_view place = trim(std::string_view(text).substr(at + 1));
  const std::size_t colon = place.rfind(':');
  file = place.substr(0, colon);
  if (colon != std::string_view::npos) line = parseUnsigned(place.substr(colon + 1), 1);
  if (file.empty()) throw Error(fmt::format("'{}' must have FILE:LINE after the '@'", text));
}

bool IgnoredFinding::covers(const Finding& finding) const {
  const auto isAt = [&](const std::string& source) {
    const std::string path = '/' + source.substr(0, line ? source.size() : source.rfind(':'));
    const std::string place = line ? fmt::format("{}:{}", file, *line) : file;
    return path.ends_with('/' + place);
  };
  return finding.kind == kind &&
         (file.empty() || isAt(finding.source) || isAt(finding.otherSource));
}

bool isIgnored(const Finding& finding, std::span<const IgnoredFinding> ignored) {
  return std::ranges::any_of(ignored, [&](const auto& each) { return each.covers(finding); });
}

bool isBadEnding(Finding::Kind kind) {
  return kind == Finding::Kind::FailedExit || kind == Finding::Kind::EarlySync;
}

}  // namespace tilesim
