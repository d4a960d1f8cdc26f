#include "assembler/conditionals.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "assembler/expression_parser.hpp"
#include "assembler/text.hpp"

namespace tilesim::assembly {
namespace {

template <typename Compare>
bool comparedWithZero(std::string_view text, const Scope& scope) {
  return Compare()(parseConstant(text, scope), 0);
}

bool isDefined(std::string_view text, const Scope& scope) {
  return scope.symbols.isDefined(parseName(text));
}

bool isBlank(std::string_view text, const Scope&) { return text.empty(); }

bool isSameText(std::string_view text, const Scope&) {
  const std::vector<std::string_view> pieces = splitAtCommas(text);
  if (pieces.size() < 2) fail("expected two texts with a comma between them, not {}", quote(text));
  return pieces[0] == std::string_view(pieces[1].begin(), pieces.back().end());
}

bool isSameString(std::string_view text, const Scope&) {
  const auto [first, second] = splitOperands<2>(text, R"("text", "text")", 2);
  return parseString(first) == parseString(second);
}

struct Test {
  std::string_view directive;
  bool (*function)(std::string_view, const Scope&);
  bool takenWhen;
};

constexpr auto kTests = std::to_array<Test>({
    {".if", comparedWithZero<std::equal_to<>>, false},
    {".ifne", comparedWithZero<std::equal_to<>>, false},
    {".ifeq", comparedWithZero<std::equal_to<>>, true},
    {".iflt", comparedWithZero<std::less<>>, true},
    {".ifge", comparedWithZero<std::less<>>, false},
    {".ifgt", comparedWithZero<std::greater<>>, true},
    {".ifle", comparedWithZero<std::greater<>>, false},
    {".ifdef", isDefined, true},
    {".ifndef", isDefined, false},
    {".ifnotdef", isDefined, false},
    {".ifb", isBlank, true},
    {".ifnb", isBlank, false},
    {".ifc", isSameText, true},
    {".ifnc", isSameText, false},
    {".ifeqs", isSameString, true},
    {".ifnes", isSameString, false},
});

}  // namespace

bool Conditionals::handle(std::string_view directive, std::string_view operands,
                          const Scope& scope) {
  if (!directive.starts_with('.')) return false;
  if (const auto* test = std::ranges::find(kTests, directive, &Test::directive);
      test != kTests.end()) {
    const bool isTaken = !isSkipping() && test->function(operands, scope) == test->takenWhen;
    open_.push_back({scope.origin, isTaken, isTaken || isSkipping()});
    return true;
  }
  if (directive == ".elsec") directive = ".else";
  if (directive == ".endc") directive = ".endif";
  if (directive != ".elseif" && directive != ".else" && directive != ".endif") return false;
  if (open_.empty()) fail("'{}' has no '.if' before it", directive);
  if (directive != ".elseif") Cursor(operands).expectEnd();
  if (directive == ".endif") {
    open_.pop_back();
    return true;
  }
  Conditional& conditional = open_.back();
  if (conditional.hasElse) fail("'{}' cannot follow '.else'", directive);
  conditional.hasElse = directive == ".else";
  conditional.isActive =
      !conditional.isSettled && (conditional.hasElse || parseConstant(operands, scope) != 0);
  conditional.isSettled |= conditional.isActive;
  return true;
}

}  // namespace tilesim::assembly
