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

constexpr BinaryOperator kScaleDown = {"@s", 0, [](std::int64_t address, std::int64_t shift) {
                                         if (shift > 20 || address % (1 << shift) != 0)
                                           fail("the address 0x{:X} is not a multiple of 2^{}",
                                                address, shift);
                                         return address >> shift;
                                       }};

constexpr BinaryOperator kFitField = {"@", 0, [](std::int64_t number, std::int64_t bits) {
                                        if (number < 0 || (bits < 63 && number >> bits != 0))
                                          fail("{} does not fit in {} bits", number, bits);
                                        return number;
                                      }};

class Parser {
 public:
  Parser(std::string_view text, const Scope& scope) : cursor_(text), scope_(scope) {}

  Expression parse(unsigned depth) {
    Expression result = binary(0, depth);
    if (cursor_.accept("@")) result = packed(result);
    if (!cursor_.atEnd()) fail("expected an operator or a comma before {}", quote(cursor_.rest()));
    return result;
  }

 private:
  /// The chip's own assembler packs an address into a field: @abs19@s2 is a quarter of it, in 19
  /// bits, and @relative@16@s2 counts from the start of memory.
  Expression packed(Expression address) {
    if (cursor_.accept("relative@")) {
      address = scope_.symbols.combine(*operatorAt("-"), address, constant(kMemoryBase));
    } else if (!cursor_.accept("abs")) {
      fail("expected @abs or @relative, not {}", quote(cursor_.rest()));
    }
    const auto takeCount = [&] {
      return constant(static_cast<std::int64_t>(parseInteger(cursor_.takeWhile(isDigit), 8)));
    };
    const Expression bits = takeCount();
    if (cursor_.accept("@s")) address = scope_.symbols.combine(kScaleDown, address, takeCount());
    return scope_.symbols.combine(kFitField, address, bits);
  }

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
    if (cursor_.startsWith(isSymbolCharacter))
      return atom(cursor_.take(tokenLength(cursor_.rest())), depth);
    if (cursor_.rest().starts_with('"'))
      return symbol(parseName(cursor_.take(quotedLength(cursor_.rest()))), depth);
    if (cursor_.accept("(")) return enclosed(")", depth + 1);
    if (cursor_.accept("[")) return enclosed("]", depth + 1);
    if (cursor_.accept("-")) return negated(depth + 1);
    if (cursor_.accept("+")) return unary(depth + 1);
    if (cursor_.accept("~")) return combine(-1, "^", unary(depth + 1));
    if (cursor_.accept("!")) return combine(1, "&", combine(0, "==", unary(depth + 1)));
    if (cursor_.atEnd()) fail("a value is missing");
    fail("expected a value, not {}", quote(cursor_.rest()));
  }

  Expression enclosed(std::string_view closing, unsigned depth) {
    const Expression inside = binary(0, depth);
    if (!cursor_.accept(closing)) fail("a '{}' is missing", closing);
    return inside;
  }

  Expression negated(unsigned depth) {
    const std::string_view token = cursor_.rest().substr(0, tokenLength(cursor_.rest()));
    const std::optional<HalfBits> half = halfLiteral(token);
    if (!half) return combine(0, "-", unary(depth));
    cursor_.accept(token);
    return constant(*half | kHalfSign);
  }

  Expression atom(std::string_view token, unsigned depth) {
    if (token == ".") return {scope_.here};
    if (const std::optional<HalfBits> half = halfLiteral(token)) return constant(*half);
    if (token.starts_with('$') && !scope_.symbols.isDefined(token)) {
      // The preprocessor may leave a space before a name that it has replaced.
      const std::string_view name =
          token == "$" ? cursor_.takeWhile(isWordCharacter) : token.substr(1);
      return constant(csrOperand(name, scope_));
    }
    if (!isDigit(token.front()) || isNumericLabel(token)) return symbol(token, depth);
    return constant(static_cast<std::int64_t>(parseInteger(token, 64)));
  }

  Expression symbol(std::string_view name, unsigned depth) const {
    const auto formula = scope_.formulas.find(name);
    if (formula == scope_.formulas.end()) return scope_.symbols.use(name);
    scope_.budget.spendText(formula->second.size());
    return Parser(formula->second, scope_).parse(depth + 1);
  }

  Expression combine(std::int64_t left, std::string_view token, const Expression& right) const {
    return scope_.symbols.combine(*operatorAt(token), constant(left), right);
  }

  Cursor cursor_;
  const Scope& scope_;
};

}  // namespace

Expression parseExpression(std::string_view text, const Scope& scope) {
  return Parser(text, scope).parse(0);
}

}  // namespace tilesim::assembly
