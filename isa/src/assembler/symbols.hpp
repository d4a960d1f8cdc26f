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
/// or else the next one, or else another source's global.
class Symbols {
 public:
  struct Symbol {
    std::optional<Expression> definition;
    PendingTerm* forwardUse = nullptr;
    Origin origin;
    bool isLabel = false;
    bool isGlobal = false;
  };
  using Table = std::map<std::string, Symbol, std::less<>>;

  explicit Symbols(const Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  /// `name` may be a number, which "1b" and "1f" then refer to.
  void defineLabel(std::string_view name, Value address, const Origin& origin);
  void assign(std::string_view name, const Expression& value, const Origin& origin);
  void declareGlobal(std::string_view name) { entry(name).second.isGlobal = true; }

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
