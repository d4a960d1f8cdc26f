#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "assembler/diagnostics.hpp"
#include "assembler/expression.hpp"

namespace tilesim::assembly {

/// The symbols of one source, and the terms that wait for them. A use takes the latest definition,
/// or else the next one, or else another source's global. That of a weak symbol waits for linking.
class Symbols {
 public:
  /// Who sees a symbol. Of several sources' definitions, the one that is last here is taken.
  enum class Binding : std::uint8_t { Local, Weak, Common, Global };

  struct Symbol {
    std::optional<Expression> definition;
    PendingTerm* forwardUse = nullptr;
    Origin origin;
    bool isLabel = false;
    bool isFinal = false;            // It cannot be defined again.
    std::optional<Binding> binding;  // As declared.
    std::int64_t commonBytes = 0;

    bool isShared() const { return binding > Binding::Local; }
    bool isWanted() const { return forwardUse != nullptr && !canBeOverridden(); }
    bool canBeOverridden() const { return binding == Binding::Weak || binding == Binding::Common; }
  };
  using Table = std::map<std::string, Symbol, std::less<>>;

  explicit Symbols(const Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  /// `name` may be a number, which "1b" and "1f" then refer to.
  void defineLabel(std::string_view name, Value address, const Origin& origin);
  void assign(std::string_view name, const Expression& value, const Origin& origin);
  /// The same, for a symbol that has no other definition, before or after.
  void define(std::string_view name, const Expression& value, const Origin& origin);
  void declare(std::string_view name, Binding binding);
  /// Unless it is local, the sources that define it share the largest one.
  void declareCommon(std::string_view name, std::int64_t bytes);

  bool isDefined(std::string_view name) const;
  const Table& table() const { return table_; }

  Expression use(std::string_view name);
  Expression combine(const BinaryOperator& operation, const Expression& left,
                     const Expression& right);

  /// Gives the symbols that are still undefined their definitions from other sources.
  void link(const Table& globals);

  /// Fails, with the reason, unless the expression has a value by now.
  std::int64_t numberOf(const Expression& expression) const;

 private:
  Table::value_type& entry(std::string_view name);
  Expression defer(const PendingTerm& term);
  [[noreturn]] void failUndefined(std::string_view name) const;

  const Diagnostics& diagnostics_;
  Table table_;
  std::deque<PendingTerm> terms_;
  const Table* globals_ = nullptr;  // Once linked.
};

}  // namespace tilesim::assembly
