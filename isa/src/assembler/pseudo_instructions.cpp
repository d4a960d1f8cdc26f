#include "assembler/pseudo_instructions.hpp"

#include <algorithm>
#include <array>

#include "assembler/matching.hpp"
#include "assembler/operands.hpp"
#include "assembler/text.hpp"

namespace tilesim::assembly {
namespace {

using Kind = OperandShape::Kind;

struct Pseudo {
  std::string_view mnemonic;
  std::string_view form;  // A letter for each operand: m, a, the pair A or the immediate k.
  std::string_view replacement;
  std::optional<Kind> forcedImmediate;
};

constexpr auto kPseudos = std::to_array<Pseudo>({
    {"nop", "", "setzi $m14, 0"},
    {"fnop", "", "setzi $a13, 0"},
    {"mov", "mm", "or {0}, {1}, 0"},
    {"mov", "aa", "or {0}, {1}, 0"},
    {"mov", "AA", "or64 {0}, {1}, $azeros"},
    {"mov", "ma", "atom {0}, {1}"},
    {"zero", "m", "or {0}, $mzero, $mzero"},
    {"zero", "a", "or {0}, $azero, $azero"},
    {"zero", "A", "or64 {0}, $azeros, $azeros"},
    {"ldconst", "mk", "setzi {0}, {1}"},
    {"ldconst", "ak", "setzi {0}, {1}"},
    {"sub", "mmk", "add {0}, {1}, -({2})", Kind::Signed},
    {"swap16", "mm", "roll16 {0}, {1}, {1}"},
    {"swap16", "aa", "roll16 {0}, {1}, {1}"},
    {"get", "ak", "uget {0}, {1}"},
    {"put", "ka", "uput {0}, {1}"},
    {"adds", "mmk", "add {0}, {1}, {2}", Kind::Signed},
    {"addz", "mmk", "add {0}, {1}, {2}", Kind::Unsigned},
    {"subs", "mkm", "sub {0}, {1}, {2}", Kind::Signed},
    {"subz", "mkm", "sub {0}, {1}, {2}", Kind::Unsigned},
    {"mins", "mmk", "min {0}, {1}, {2}", Kind::Signed},
    {"minz", "mmk", "min {0}, {1}, {2}", Kind::Unsigned},
    {"maxs", "mmk", "max {0}, {1}, {2}", Kind::Signed},
    {"maxz", "mmk", "max {0}, {1}, {2}", Kind::Unsigned},
    {"cmpeqs", "mmk", "cmpeq {0}, {1}, {2}", Kind::Signed},
    {"cmpeqz", "mmk", "cmpeq {0}, {1}, {2}", Kind::Unsigned},
});

OperandShape registerShape(char letter) {
  return {letter == 'm' ? Kind::MainRegister : Kind::AuxRegister,
          static_cast<std::uint8_t>(letter == 'A' ? 2 : 1)};
}

bool fits(char letter, const WrittenOperand& operand) {
  if (letter == 'k') return !operand.registers.isRegister();
  return takesRegisters(registerShape(letter), operand.registers) && operand.suffix.empty();
}

WrittenInstruction real(std::string_view mnemonic, std::vector<WrittenOperand> operands,
                        const Scope& scope) {
  const std::span<const Opcode* const> rows = rowsOf(mnemonic);
  if (rows.empty())
    fail("'{}' does not take these operands; its forms are:{}", mnemonic, usageOfPseudo(mnemonic));
  return {.mnemonic = rows.front()->mnemonic,
          .operands = std::move(operands),
          .mode = scope.mode,
          .origin = scope.origin};
}

WrittenInstruction replace(const Pseudo& pseudo, std::string_view replacement,
                           std::vector<std::string_view> operands, const Scope& scope) {
  operands.resize(3);
  const std::string text =
      fmt::format(fmt::runtime(replacement), operands[0], operands[1], operands[2]);
  Cursor cursor(text);
  const std::string_view mnemonic = cursor.takeWhile(isWordCharacter);
  WrittenInstruction instruction =
      real(mnemonic, parseOperands(splitAtCommas(cursor.rest()), scope), scope);
  instruction.pseudo = pseudo.mnemonic;
  instruction.forcedImmediate = pseudo.forcedImmediate;
  return instruction;
}

/// A value that is not known yet is taken to be an address, and those fit in one `setzi`.
bool needsUpperBits(const Expression& constant) {
  const std::optional<Value> value = evaluate(constant).value;
  if (!value || value->section != nullptr) return false;
  if (!fitsIn(32, value->number)) fail("{} does not fit in 32 bits", value->number);
  return value->number >> 20 != 0;
}

}  // namespace

bool isMnemonic(std::string_view name) {
  return !rowsOf(name).empty() ||
         std::ranges::find(kPseudos, name, &Pseudo::mnemonic) != kPseudos.end();
}

void considerMnemonics(Suggestion& suggestion) {
  for (const Opcode& opcode : instructionTable()) suggestion.consider(opcode.mnemonic);
  for (const Pseudo& pseudo : kPseudos) suggestion.consider(pseudo.mnemonic);
}

std::vector<WrittenInstruction> parseInstruction(std::string_view mnemonic,
                                                 std::string_view operands, const Scope& scope) {
  const std::vector<std::string_view> texts = splitAtCommas(operands);
  std::vector<WrittenOperand> parsed = parseOperands(texts, scope);
  const auto* pseudo = std::ranges::find_if(kPseudos, [&](const Pseudo& candidate) {
    return candidate.mnemonic == mnemonic && std::ranges::equal(candidate.form, parsed, fits);
  });
  std::vector<WrittenInstruction> instructions;
  if (pseudo == kPseudos.end()) {
    instructions.push_back(real(mnemonic, std::move(parsed), scope));
  } else if (mnemonic == "ldconst" && needsUpperBits(parsed[1].immediate)) {
    instructions.push_back(replace(*pseudo, "setzi {0}, ({1}) & 0xFFFFF", texts, scope));
    instructions.push_back(replace(*pseudo, "or {0}, {0}, ({1}) & 0xFFF00000", texts, scope));
  } else {
    instructions.push_back(replace(*pseudo, pseudo->replacement, texts, scope));
  }
  return instructions;
}

std::string usageOfPseudo(std::string_view mnemonic) {
  std::string usage;
  for (const Pseudo& pseudo : kPseudos) {
    if (pseudo.mnemonic != mnemonic) continue;
    usage += fmt::format("\n    {}", mnemonic);
    for (std::size_t i = 0; i < pseudo.form.size(); ++i) {
      const char letter = pseudo.form[i];
      usage += (i == 0 ? " " : ", ") + (letter == 'k' ? "number" : describe(registerShape(letter)));
    }
  }
  return usage;
}

}  // namespace tilesim::assembly
