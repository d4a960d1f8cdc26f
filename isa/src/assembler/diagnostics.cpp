#include "assembler/diagnostics.hpp"

#include <algorithm>

#include "assembler/text.hpp"

namespace tilesim::assembly {
namespace {

/// The insertions, deletions, changes and swaps that make `a` into `b`, or `limit` if that is less.
unsigned editDistance(std::string_view a, std::string_view b, unsigned limit) {
  const auto [restOfA, restOfB] = std::ranges::mismatch(a, b);
  a = {restOfA, a.end()};
  b = {restOfB, b.end()};
  if (a.empty() || b.empty()) {
    return static_cast<unsigned>(std::min<std::size_t>(a.size() + b.size(), limit));
  }
  if (limit <= 1) return limit;
  unsigned rest = limit - 1;
  rest = editDistance(a.substr(1), b.substr(1), rest);
  rest = editDistance(a.substr(1), b, rest);
  rest = editDistance(a, b.substr(1), rest);
  if (a.size() > 1 && b.size() > 1 && a[0] == b[1] && a[1] == b[0]) {
    rest = editDistance(a.substr(2), b.substr(2), rest);
  }
  return rest + 1;
}

}  // namespace

std::uint32_t Diagnostics::fileIndex(const std::string& name) {
  const auto [entry, isNew] = fileIndices_.try_emplace(name, files_.size());
  if (isNew) files_.push_back(name);
  return entry->second;
}

std::string Diagnostics::describe(SourceLocation location) const {
  return fmt::format("{}:{}", printable(files_.at(location.file)), location.line);
}

AssemblyError Diagnostics::error(const Origin& origin, std::string_view message) const {
  constexpr unsigned kInnermostShown = 8;
  std::string text = fmt::format("{}: {}", describe(origin.location), message);
  unsigned depth = 0;
  for (const Expansion* use = origin.expansion; use != nullptr; use = use->caller.expansion) {
    const bool isOutermost = use->caller.expansion == nullptr;
    if (++depth > kInnermostShown && !isOutermost) continue;
    if (depth > kInnermostShown + 1)
      text += fmt::format("\n  ... {} more", depth - kInnermostShown - 1);
    text += fmt::format("\n  in {}, from {}", use->what, describe(use->caller.location));
  }
  return AssemblyError(text);
}

Suggestion::Suggestion(std::string_view typed)
    : typed_(lowerCase(typed)),
      distance_(typed.size() < 3   ? 1
                : typed.size() < 6 ? 2
                                   : 3) {}

void Suggestion::consider(std::string_view name) {
  const unsigned distance = editDistance(typed_, lowerCase(name), distance_);
  if (distance == distance_) return;
  distance_ = distance;
  best_ = name;
}

std::string Suggestion::text(std::string_view prefix) const {
  return best_.empty() ? "" : fmt::format("; did you mean {}?", quote(std::string(prefix) + best_));
}

}  // namespace tilesim::assembly
