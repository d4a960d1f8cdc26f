#include "assembler/expression.hpp"

#include <array>

#include "assembler/diagnostics.hpp"
#include "assembler/limits.hpp"

namespace tilesim::assembly {
namespace {

using Number = std::int64_t;

// Unsigned arithmetic wraps where signed arithmetic would overflow.
constexpr std::uint64_t bits(Number n) { return static_cast<std::uint64_t>(n); }
constexpr Number number(std::uint64_t n) { return static_cast<Number>(n); }

constexpr Number add(Number x, Number y) { return number(bits(x) + bits(y)); }
constexpr Number subtract(Number x, Number y) { return number(bits(x) - bits(y)); }
constexpr Number multiply(Number x, Number y) { return number(bits(x) * bits(y)); }
constexpr Number shiftLeft(Number x, Number y) { return bits(y) < 64 ? number(bits(x) << y) : 0; }
constexpr Number shiftRight(Number x, Number y) { return bits(y) < 64 ? number(bits(x) >> y) : 0; }

Number divide(Number x, Number y) {
  if (y == 0) fail("division by zero");
  return y == -1 ? subtract(0, x) : x / y;
}

Number modulo(Number x, Number y) { return subtract(x, multiply(divide(x, y), y)); }

/// As in the GNU assembler, a true comparison is all ones.
constexpr Number truth(bool holds) { return holds ? -1 : 0; }

// Longer tokens come first, so that the first match is the right one.
constexpr auto kOperators = std::to_array<BinaryOperator>({
    {"||", 1, [](Number x, Number y) { return Number{x != 0 || y != 0}; }},
    {"&&", 2, [](Number x, Number y) { return Number{x != 0 && y != 0}; }},
    {"==", 3, [](Number x, Number y) { return truth(x == y); }},
    {"!=", 3, [](Number x, Number y) { return truth(x != y); }},
    {"<>", 3, [](Number x, Number y) { return truth(x != y); }},
    {"<=", 3, [](Number x, Number y) { return truth(x <= y); }},
    {">=", 3, [](Number x, Number y) { return truth(x >= y); }},
    {"!!", 5, [](Number x, Number y) { return x ^ y; }},
    {"<<", 6, shiftLeft},
    {">>", 6, shiftRight},
    {"<", 3, [](Number x, Number y) { return truth(x < y); }},
    {">", 3, [](Number x, Number y) { return truth(x > y); }},
    {"+", 4, add},
    {"-", 4, subtract},
    {"|", 5, [](Number x, Number y) { return x | y; }},
    {"&", 5, [](Number x, Number y) { return x & y; }},
    {"^", 5, [](Number x, Number y) { return x ^ y; }},
    {"!", 5, [](Number x, Number y) { return x | ~y; }},
    {"*", 6, multiply},
    {"/", 6, divide},
    {"%", 6, modulo},
});

Value placed(Value value) {
  if (value.section == nullptr || !*value.section) return value;
  return {add(value.number, **value.section)};
}

Evaluation evaluate(const Expression& expression, unsigned depth);

Evaluation evaluate(const PendingTerm& term, unsigned depth) {
  if (term.result) return evaluate(*term.result, depth);
  if (term.operation == nullptr) return {std::nullopt, term.symbol};
  const Evaluation left = evaluate(term.left, depth);
  if (!left.value) return left;
  const Evaluation right = evaluate(term.right, depth);
  if (!right.value) return right;
  return {apply(*term.operation, *left.value, *right.value)};
}

Evaluation evaluate(const Expression& expression, unsigned depth) {
  if (expression.pending == nullptr) return {placed(expression.value)};
  if (depth == kMaxExpressionDepth) {
    fail("a symbol is defined in terms of itself, or the expression is deeper than the limit of {}",
         kMaxExpressionDepth);
  }
  const Evaluation evaluation = evaluate(*expression.pending, depth + 1);
  // Terms are shared, so without this a chain of definitions could take exponential time.
  if (evaluation.value) expression.pending->result = Expression{*evaluation.value};
  return evaluation;
}

}  // namespace

const BinaryOperator* operatorAt(std::string_view text) {
  if (text.empty()) return nullptr;
  for (const BinaryOperator& candidate : kOperators) {
    if (text[0] == candidate.token[0] && text.starts_with(candidate.token)) return &candidate;
  }
  return nullptr;
}

std::optional<Value> apply(const BinaryOperator& operation, Value left, Value right) {
  const bool isSum = operation.token == "+";
  const bool isDifference = operation.token == "-";
  const auto result = [&](const SectionStart* section) {
    return Value{operation.apply(left.number, right.number), section};
  };
  if (left.section == right.section && (left.section == nullptr || isDifference))
    return result(nullptr);
  if (right.section == nullptr && (isSum || isDifference)) return result(left.section);
  if (left.section == nullptr && isSum) return result(right.section);
  return std::nullopt;
}

Evaluation evaluate(const Expression& expression) { return evaluate(expression, 0); }

}  // namespace tilesim::assembly
