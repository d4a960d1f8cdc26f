#include "assembler/operands.hpp"

#include "assembler/expression_parser.hpp"
#include "assembler/register_names.hpp"
#include "assembler/text.hpp"

namespace tilesim::assembly {
namespace {

WrittenOperand parseOperand(std::string_view text, const Scope& scope) {
  if (text.empty()) fail("an operand is missing");
  Cursor cursor(text);
  const std::optional<Operand> registers = takeRegister(cursor, scope);
  if (!registers) return {.immediate = parseExpression(text, scope)};
  WrittenOperand operand{*registers};
  for (const std::string_view suffix : {"+=", "++", ">>", "@"}) {
    if (operand.suffix.empty() && cursor.accept(suffix)) operand.suffix = suffix;
  }
  if (!cursor.atEnd()) fail("expected a comma before {}", quote(cursor.rest()));
  return operand;
}

}  // namespace

std::vector<WrittenOperand> parseOperands(std::span<const std::string_view> texts,
                                          const Scope& scope) {
  if (texts.size() > kMaxOperands) fail("no instruction takes {} operands", texts.size());
  std::vector<WrittenOperand> operands;
  operands.reserve(texts.size());
  for (const std::string_view text : texts) operands.push_back(parseOperand(text, scope));
  return operands;
}

}  // namespace tilesim::assembly
