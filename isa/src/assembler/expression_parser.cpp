#include "assembler/expression_parser.hpp"

#include <algorithm>

#include "assembler/limits.hpp"
#include "assembler/literals.hpp"
#include "assembler/register_names.hpp"
#include "assembler/text.hpp"

namespace tilesim::assembly {
namespace {

constexpr HalfBits kHalfSign = 0x8000;

/// "1f" or "1b"
bool isNumericLabel(std::string_view token) {
  return (token.back() == 'f' || token.back() == 'b') &&
         std::all_of(token.begin(), token.end() - 1, isDigit);
}

Expression constant(std::int64_t number) { return {Value{number}}; }

class Parser {
 public:
  Parser(std::string_view text, const Scope& scope) : cursor_(text), scope_(scope) {}

  Expression parse() {
    const Expression result = binary(0, 0);
    if (!cursor_.atEnd()) fail("expected an operator or a comma before {}", quote(cursor_.rest()));
    return result;
  }

 private:
  /// Takes the operators that bind tighter than `precedence`.
  Expression binary(unsigned precedence, unsigned depth) {
    Expression left = unary(depth);
    while (const BinaryOperator* operation = operatorAt(cursor_.rest())) {
      if (operation->precedence <= precedence) break;
      cursor_.accept(operation->token);
      left = scope_.symbols.combine(*operation, left, binary(operation->precedence, depth));
    }
    return left;
  }

  Expression unary(unsigned depth) {
    if (depth > kMaxExpressionDepth) {
      fail("the expression is deeper than the limit of {}", kMaxExpressionDepth);
    }
    if (cursor_.startsWith(isNameCharacter)) return atom(cursor_.take(tokenLength(cursor_.rest())));
    if (cursor_.accept("(")) return parenthesised(depth + 1);
    if (cursor_.accept("-")) return negated(depth + 1);
    if (cursor_.accept("+")) return unary(depth + 1);
    if (cursor_.accept("~")) return combine(-1, "^", unary(depth + 1));
    if (cursor_.accept("!")) return combine(1, "&", combine(0, "==", unary(depth + 1)));
    if (cursor_.accept("$"))
      return constant(csrOperand(cursor_.takeWhile(isWordCharacter), scope_));
    if (cursor_.atEnd()) fail("a value is missing");
    fail("expected a value, not {}", quote(cursor_.rest()));
  }

  Expression parenthesised(unsigned depth) {
    const Expression inside = binary(0, depth);
    if (!cursor_.accept(")")) fail("a ')' is missing");
    return inside;
  }

  Expression negated(unsigned depth) {
    const std::string_view token = cursor_.rest().substr(0, tokenLength(cursor_.rest()));
    const std::optional<HalfBits> half = halfLiteral(token);
    if (!half) return combine(0, "-", unary(depth));
    cursor_.accept(token);
    return constant(*half | kHalfSign);
  }

  Expression atom(std::string_view token) const {
    if (token == ".") return {scope_.here};
    if (const std::optional<HalfBits> half = halfLiteral(token)) return constant(*half);
    if (!isDigit(token.front()) || isNumericLabel(token)) return scope_.symbols.use(token);
    return constant(parseInteger(token));
  }

  Expression combine(std::int64_t left, std::string_view token, const Expression& right) const {
    return scope_.symbols.combine(*operatorAt(token), constant(left), right);
  }

  Cursor cursor_;
  const Scope& scope_;
};

}  // namespace

Expression parseExpression(std::string_view text, const Scope& scope) {
  return Parser(text, scope).parse();
}

}  // namespace tilesim::assembly
