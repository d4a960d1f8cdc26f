#include "assembler/directives.hpp"

#include <algorithm>
#include <array>

#include "assembler/expression_parser.hpp"
#include "assembler/register_names.hpp"
#include "assembler/text.hpp"

namespace tilesim::assembly {
namespace {

void setSymbol(std::string_view text, Emitter& emitter, Scope& scope) {
  const auto [name, value] = splitOperands<2>(text, "name, value", 2);
  assign(name, value, emitter, scope);
}

void setSymbolOnce(std::string_view text, Emitter&, Scope& scope) {
  const auto [name, value] = splitOperands<2>(text, "name, value", 2);
  scope.symbols.define(parseName(name), parseExpression(value, scope), scope.origin);
}

void setFormula(std::string_view text, Emitter&, Scope& scope) {
  const auto [name, value] = splitOperands<2>(text, "name, value", 2);
  defineFormula(name, value, scope);
}

void alias(std::string_view text, Emitter& emitter, Scope& scope) {
  const auto [name, target] = splitOperands<2>(text, "name, $register", 2);
  emitter.noteAlias(defineAlias(name, target, scope));
}

template <Symbols::Binding Binding>
void declare(std::string_view text, Emitter&, Scope& scope) {
  if (text.empty()) fail("a name is missing");
  for (const std::string_view name : splitAtCommas(text)) {
    // The chip's own assembler lets a symbol type, such as @function, stand in the list.
    if (!name.starts_with('@')) scope.symbols.declare(parseName(name), Binding);
  }
}

void size(std::string_view text, Emitter&, Scope& scope) {
  parseExpression(splitOperands<2>(text, "name, size", 2)[1], scope);
}

void ignore(std::string_view, Emitter&, Scope&) {}

void error(std::string_view text, Emitter&, Scope&) {
  fail("{}", text.empty() ? "'.error' was reached" : printable(parseString(text)));
}

/// From 500 up it is only a warning.
void failWithCode(std::string_view text, Emitter&, Scope& scope) {
  if (const std::int64_t code = parseConstant(text, scope); code < 500)
    fail("'.fail {}' was reached", code);
}

template <auto Field, auto Setting>
void setMode(std::string_view text, Emitter&, Scope& scope) {
  Cursor(text).expectEnd();
  scope.mode.*Field = Setting;
}

constexpr auto kDirectives = std::to_array<Directive>({
    {".equ", setSymbol},
    {".set", setSymbol},
    {".equiv", setSymbolOnce},
    {".eqv", setFormula},
    {".alias", alias},
    {".globl", declare<Symbols::Binding::Global>},
    {".global", declare<Symbols::Binding::Global>},
    {".weak", declare<Symbols::Binding::Weak>},
    {".local", declare<Symbols::Binding::Local>},
    {".size", size},
    {".error", error},
    {".err", error},
    {".abort", error},
    {".fail", failWithCode},

    {".worker", setMode<&Mode::context, ContextKind::Worker>},
    {".supervisor", setMode<&Mode::context, ContextKind::Supervisor>},
    {".allow_optimizations", setMode<&Mode::optimises, true>},
    {".allow_invalid_bundles", setMode<&Mode::checksBundles, false>},
    {".warn_on_invalid_bundles", setMode<&Mode::checksBundles, false>},
    {".error_on_invalid_bundles", setMode<&Mode::checksBundles, true>},
    {".allow_invalid_execution_mode", setMode<&Mode::checksContext, false>},
    {".error_on_invalid_execution_mode", setMode<&Mode::checksContext, true>},
    {".allow_invalid_operands", setMode<&Mode::checksOperands, false>},
    {".error_on_invalid_operands", setMode<&Mode::checksOperands, true>},
    {".allow_invalid_repeat", setMode<&Mode::checksRepeats, false>},
    {".error_on_invalid_repeat", setMode<&Mode::checksRepeats, true>},
});

/// They describe an object file, or speak to a debugger or to the reader of a listing.
bool isIgnored(std::string_view name) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {".type",  ".extern",  ".hidden",      ".protected",  ".internal", ".file",    ".loc",
       ".ident", ".addrsig", ".addrsig_sym", ".cg_profile", ".func",     ".endfunc", ".warning",
       ".print", ".list",    ".nolist",      ".title",      ".sbttl",    ".psize",   ".eject"});
  return name.starts_with(".cfi_") || std::ranges::count(kNames, name) > 0;
}

auto allDirectives() {
  return std::array{std::span<const Directive>(kDirectives), dataDirectives(), sectionDirectives()};
}

}  // namespace

const Directive* findDirective(std::string_view name) {
  if (!name.starts_with('.')) return nullptr;
  for (const std::span<const Directive> group : allDirectives()) {
    const auto found = std::ranges::find(group, name, &Directive::name);
    if (found != group.end()) return &*found;
  }
  static constexpr Directive kIgnored = {"", ignore};
  return isIgnored(name) ? &kIgnored : nullptr;
}

void considerDirectives(Suggestion& suggestion) {
  for (const std::span<const Directive> group : allDirectives()) {
    for (const Directive& directive : group) suggestion.consider(directive.name);
  }
}

void assign(std::string_view name, std::string_view value, Emitter& emitter, Scope& scope) {
  if (name == ".") return emitter.advanceTo(parseExpression(value, scope), {});
  scope.symbols.assign(parseName(name), parseExpression(value, scope), scope.origin);
}

void defineFormula(std::string_view name, std::string_view value, Scope& scope) {
  // Earlier uses, and other files, get the value that it has here.
  scope.symbols.define(parseName(name), parseExpression(value, scope), scope.origin);
  scope.formulas.emplace(parseName(name), value);
}

}  // namespace tilesim::assembly
