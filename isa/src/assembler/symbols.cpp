#include "assembler/symbols.hpp"

#include <algorithm>
#include <utility>

#include "assembler/limits.hpp"
#include "assembler/text.hpp"

namespace tilesim::assembly {
namespace {

void resolveForwardUse(Symbols::Symbol& symbol, const Expression& value) {
  if (symbol.forwardUse != nullptr) std::exchange(symbol.forwardUse, nullptr)->result = value;
}

}  // namespace

void Symbols::defineLabel(std::string_view name, Value address, const Origin& origin) {
  if (std::ranges::all_of(name, isDigit)) {
    resolveForwardUse(entry(std::string(name) + 'f').second, {address});
    entry(std::string(name) + 'b').second.definition = {address};
    return;
  }
  name = parseName(name);
  define(name, {address}, origin);
  entry(name).second.isLabel = address.section != nullptr;
}

void Symbols::assign(std::string_view name, const Expression& value, const Origin& origin) {
  Symbol& symbol = entry(name).second;
  if (symbol.isFinal) {
    fail("{} is already defined, at {}", quote(name),
         diagnostics_.describe(symbol.origin.location));
  }
  if (!symbol.canBeOverridden()) resolveForwardUse(symbol, value);
  symbol.definition = value;
  symbol.origin = origin;
}

void Symbols::define(std::string_view name, const Expression& value, const Origin& origin) {
  Symbol& symbol = entry(name).second;
  symbol.isFinal = symbol.definition.has_value();
  assign(name, value, origin);
  symbol.isFinal = true;
}

void Symbols::declare(std::string_view name, Binding binding) {
  Symbol& symbol = entry(name).second;
  if (!symbol.canBeOverridden()) symbol.binding = binding;
}

void Symbols::declareCommon(std::string_view name, std::int64_t bytes) {
  Symbol& symbol = entry(name).second;
  if (symbol.binding != Binding::Local) declare(name, Binding::Common);
  symbol.commonBytes = bytes;
}

bool Symbols::isDefined(std::string_view name) const {
  const auto found = table_.find(name);
  return found != table_.end() && found->second.definition;
}

Expression Symbols::use(std::string_view name) {
  auto& [key, symbol] = entry(name);
  if (symbol.definition && !symbol.canBeOverridden()) return *symbol.definition;
  if (symbol.forwardUse == nullptr) symbol.forwardUse = defer({.symbol = key}).pending;
  return {.pending = symbol.forwardUse};
}

Expression Symbols::combine(const BinaryOperator& operation, const Expression& left,
                            const Expression& right) {
  if (left.pending == nullptr && right.pending == nullptr) {
    if (const auto value = apply(operation, left.value, right.value)) return {*value};
  }
  return defer({&operation, left, right});
}

void Symbols::link(const Table& globals) {
  globals_ = &globals;
  for (auto& [name, symbol] : table_) {
    if (symbol.forwardUse == nullptr) continue;
    const auto global = globals.find(name);
    if (global != globals.end()) {
      resolveForwardUse(symbol, *global->second.definition);
    } else if (symbol.binding == Binding::Weak) {
      resolveForwardUse(symbol, {});
    }
  }
}

std::int64_t Symbols::numberOf(const Expression& expression) const {
  const auto [value, undefinedSymbol] = evaluate(expression);
  if (!undefinedSymbol.empty()) failUndefined(undefinedSymbol);
  if (!value || value->section != nullptr) {
    fail(
        "this needs a number, and addresses are known only after linking; the distance between "
        "two labels of one section is known");
  }
  return value->number;
}

Symbols::Table::value_type& Symbols::entry(std::string_view name) {
  const auto next = table_.lower_bound(name);
  if (next != table_.end() && next->first == name) return *next;
  return *table_.emplace_hint(next, name, Symbol{});
}

Expression Symbols::defer(const PendingTerm& term) {
  if (terms_.size() == kMaxPendingTerms) {
    fail("more than the limit of {} terms wait for later symbols or for linking", kMaxPendingTerms);
  }
  return {.pending = &terms_.emplace_back(term)};
}

void Symbols::failUndefined(std::string_view name) const {
  const bool isLinked = globals_ != nullptr;
  const bool isNumeric = isDigit(name.front());
  if (isNumeric && (isLinked || name.back() == 'b')) {
    fail("there is no label '{}:' {} this line", name.substr(0, name.size() - 1),
         name.back() == 'b' ? "before" : "after");
  }
  if (isDefined(name)) fail("{} is weak, so its value is known only after linking", quote(name));
  Suggestion suggestion(name);
  for (const Table* table : {&table_, globals_}) {
    if (table == nullptr || isNumeric) continue;
    for (const auto& [known, symbol] : *table) {
      if (symbol.definition && !isDigit(known.front())) suggestion.consider(known);
    }
  }
  if (isLinked) fail("undefined symbol {}{}", quote(name), suggestion.text());
  fail("the symbol {} must be defined before this line{}", quote(name), suggestion.text());
}

}  // namespace tilesim::assembly
