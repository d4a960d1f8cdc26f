#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "compiler/preprocessor.hpp"
#include "support/text.hpp"

namespace tilesim {
namespace {

constexpr std::size_t kMostSuggestions = 5;

using Replacement = std::pair<std::string_view, std::string_view>;

/// At each position, the first replacement that matches applies.
template <std::size_t N>
std::string rewrite(std::string_view text, const std::array<Replacement, N>& replacements) {
  std::string result;
  while (!text.empty()) {
    const auto match = std::ranges::find_if(
        replacements, [&](const Replacement& one) { return text.starts_with(one.first); });
    result += match == replacements.end() ? text.substr(0, 1) : match->second;
    text.remove_prefix(match == replacements.end() ? 1 : match->first.size());
  }
  return result;
}

/// Keeps a space only where it parts two words, as in "unsigned int".
std::string withoutSpareSpaces(std::string_view name) {
  const auto isWordEnd = [](char c) {
    return c != ' ' && c != ',' && c != '<' && c != '>' && c != ':';
  };
  std::string result;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const bool partsWords = !result.empty() && isWordEnd(result.back()) && i + 1 < name.size() &&
                            isWordEnd(name[i + 1]);
    if (name[i] != ' ' || partsWords) result += name[i];
  }
  return result;
}

std::string symbolOf(std::string_view name) {
  constexpr auto kMangling = std::to_array<Replacement>(
      {{"::", "__"}, {"<", "___"}, {"_", "___"}, {",", "_"}, {" ", "_"}, {">", ""}});
  return std::string(kVertexPrefix) + rewrite(withoutSpareSpaces(name), kMangling);
}

bool isCode(const Program& program, std::int64_t address) {
  return std::ranges::binary_search(program.bundles, address, {},
                                    [](const Bundle& one) { return std::int64_t{one.address}; });
}

std::set<std::string> codeLabels(const Program& program) {
  std::set<std::string> names;
  for (const SymbolTable& labels : program.labels) {
    for (const auto& [name, address] : labels) {
      if (isCode(program, address)) names.insert(name);
    }
  }
  return names;
}

/// The labels that are meant as entries: those of vertices, or else the global ones, or else all.
Names likelyEntries(const Program& program, const std::set<std::string>& labels) {
  Names vertices;
  Names globals;
  for (const std::string& label : labels) {
    if (label.starts_with(kVertexPrefix)) vertices.push_back(label);
    if (program.globals.contains(label)) globals.push_back(label);
  }
  if (!vertices.empty()) return vertices;
  return globals.empty() ? Names(labels.begin(), labels.end()) : globals;
}

/// In lower case, sorted.
Names wordsOf(std::string_view name) {
  Names words(1);
  for (const char c : lowerCase(name)) {
    if (isWordCharacter(c) && c != '_') {
      words.back() += c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  std::erase(words, "");
  std::ranges::sort(words);
  return words;
}

/// A file can have hundreds of variants, with long names that differ in one template argument. So
/// they rank by the words that they share with `name`, and then by how far they start like it.
Names nearestTo(std::string_view name, const Names& names) {
  const Names wanted = wordsOf(name);
  std::set<std::tuple<std::ptrdiff_t, std::ptrdiff_t, std::string>> ranked;
  for (const std::string& other : names) {
    Names shared;
    std::ranges::set_intersection(wanted, wordsOf(other), std::back_inserter(shared));
    ranked.emplace(-std::ssize(shared), name.begin() - std::ranges::mismatch(name, other).in1,
                   other);
  }
  Names nearest = namesOf(ranked, [](const auto& one) { return std::get<std::string>(one); });
  nearest.resize(std::min(nearest.size(), kMostSuggestions));
  return nearest;
}

}  // namespace

std::string findEntry(const Program& program, std::string_view name) {
  const std::set<std::string> labels = codeLabels(program);
  if (labels.empty()) throw Error("the files have no labelled code to run");
  for (const std::string& label :
       {std::string(name), symbolOf(name), std::string(kVertexPrefix) += name}) {
    if (labels.contains(label)) return label;
  }

  const Names entries = likelyEntries(program, labels);
  if (name.empty() && entries.size() == 1) return entries.front();
  const Names known = name.starts_with(kVertexPrefix) ? entries : namesOf(entries, entryNameOf);
  const std::string nearest = listOf(nearestTo(name, known));
  if (name.empty()) {
    throw Error(fmt::format("the files have {} entries, so one must be named, such as {}",
                            known.size(), nearest));
  }
  if (known.size() <= kMostSuggestions) throw unknownName("entry", name, known);
  throw Error(
      fmt::format("unknown entry '{}'; did you mean {}? The files have {} entries, which "
                  "'tilesim asm' lists",
                  name, nearest, known.size()));
}

// The mangling loses information, so this is a guess: but one that leads back to the same symbol.
std::string entryNameOf(std::string_view label) {
  if (!label.starts_with(kVertexPrefix)) return std::string(label);
  constexpr auto kUnmangling = std::to_array<Replacement>({{"___", "<"},
                                                           {"__", "::"},
                                                           {"signed_char", "signed char"},
                                                           {"signed_short", "signed short"},
                                                           {"signed_int", "signed int"},
                                                           {"signed_long_long", "signed long long"},
                                                           {"signed_long", "signed long"},
                                                           {"long_long", "long long"},
                                                           {"_", ","}});
  std::string name = rewrite(label.substr(kVertexPrefix.size()), kUnmangling);
  name.append(std::ranges::count(name, '<'), '>');
  return name;
}

}  // namespace tilesim
