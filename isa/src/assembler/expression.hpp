#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "tilesim/isa/memory_map.hpp"

namespace tilesim::assembly {

/// Where a section starts, once the linker has placed it.
using SectionStart = std::optional<Address>;

/// A number, or an offset into a section.
struct Value {
  std::int64_t number = 0;
  const SectionStart* section = nullptr;
};

struct PendingTerm;

/// A value, or a term that has to wait for a later definition or for the linker.
struct Expression {
  Value value;
  PendingTerm* pending = nullptr;
};

struct BinaryOperator {
  std::string_view token;
  unsigned precedence;  // The highest binds tightest.
  std::int64_t (*apply)(std::int64_t, std::int64_t);
};

/// An operation on two expressions, or else a symbol that was used before its definition.
struct PendingTerm {
  const BinaryOperator* operation = nullptr;
  Expression left;
  Expression right;
  std::string_view symbol;
  std::optional<Expression> result;  // The symbol's definition, or the value once it is known.
};

/// The operator that starts `text`, if any.
const BinaryOperator* operatorAt(std::string_view text);

/// Nothing if the result depends on where a section is placed.
std::optional<Value> apply(const BinaryOperator& operation, Value left, Value right);

struct Evaluation {
  std::optional<Value> value;
  std::string_view undefinedSymbol;  // If that is why there is no value.
};

Evaluation evaluate(const Expression& expression);

/// True if `bits` can hold the number as signed or as unsigned.
constexpr bool fitsIn(unsigned bits, std::int64_t number) {
  return bits >= 64 ||
         (number >= -(std::int64_t{1} << (bits - 1)) && number < std::int64_t{1} << bits);
}

}  // namespace tilesim::assembly
