#include <algorithm>
#include <array>
#include <deque>
#include <sstream>

#include <fmt/format.h>

#include "report/comparison.hpp"
#include "support/names.hpp"
#include "support/table.hpp"

namespace tilesim {
namespace {

constexpr std::size_t kLinesOfContext = 3;
constexpr std::array kLogFields = {"cycle", "tile", "context", "PC", "instruction", "effects"};

std::array<std::string, kLogFields.size()> fieldsOf(const std::string& line) {
  std::array<std::string, kLogFields.size()> fields;
  std::istringstream text(line);
  text >> fields[0] >> fields[1] >> fields[2] >> fields[3];
  std::getline(text, fields[4], '|');
  std::getline(text, fields[5]);
  return fields;
}

std::string describeDivergence(const LineReader& a, const LineReader& b) {
  if (!a.peek() || !b.peek()) return fmt::format(", where {} ends", (a.peek() ? b : a).name());
  if (a.peek()->starts_with('#') || b.peek()->starts_with('#')) return "";
  const auto first = fieldsOf(*a.peek());
  const auto second = fieldsOf(*b.peek());
  Names differing;
  for (std::size_t i = 0; i < kLogFields.size(); ++i) {
    if (first[i] != second[i]) differing.emplace_back(kLogFields[i]);
  }
  if (differing.empty()) return "";
  return fmt::format(" (cycle {}, tile {}, context {}), in the {}", first[0], first[1], first[2],
                     listOf(differing, "and"));
}

}  // namespace

Comparison compareLogs(LineReader& first, LineReader& second) {
  std::deque<std::string> context;
  for (; first.peek() == second.peek(); first.advance(), second.advance()) {
    if (!first.peek()) {
      return {false, fmt::format("The logs are the same, in all {} lines.\n", first.number() - 1)};
    }
    context.push_back(*first.peek());
    if (context.size() > kLinesOfContext) context.pop_front();
  }
  std::string text = fmt::format("The logs first differ at line {}{}:\n", first.number(),
                                 harmless(describeDivergence(first, second)));
  for (const std::string& line : context) text += fmt::format("  {}\n", harmless(line));
  if (first.peek()) text += fmt::format("A {}\n", harmless(*first.peek()));
  if (second.peek()) text += fmt::format("B {}\n", harmless(*second.peek()));
  return {true, text};
}

}  // namespace tilesim
