#include <fmt/core.h>

#include "tilesim/isa/instruction.hpp"

namespace tilesim {
namespace {

bool isNoOperation(const Instruction& instruction, Register sink) {
  return instruction.opcode->mnemonic == "setzi" && instruction.operands[0].value == sink &&
         instruction.operands[1].value == 0;
}

std::string_view broadcastSuffix(const Instruction& instruction, Broadcast broadcast) {
  if (broadcast == Broadcast::None) return "";
  if (broadcast == Broadcast::Upper) return ":BU";
  return instruction.opcode->mnemonic.starts_with("f32") ? ":B" : ":BL";
}

/// The name of a CSR operand, unless the instruction does not tell which context's it is.
std::optional<std::string_view> csrName(std::string_view mnemonic, std::uint32_t operand) {
  if (mnemonic != "uget" && mnemonic != "uput") return std::nullopt;
  for (const csr::Name& known : csr::names()) {
    if (known.index == csr::kUpper + operand) return known.name;
  }
  return std::nullopt;
}

std::string operandText(const Instruction& instruction, const Operand& operand) {
  if (operand.isRegister()) {
    return reg::nameOf(static_cast<Register>(operand.value), operand.registers) +
           std::string(broadcastSuffix(instruction, operand.broadcast));
  }
  if (const auto name = csrName(instruction.opcode->mnemonic, operand.value)) {
    return fmt::format("${}", *name);
  }
  // No signed immediate has more than 16 bits, so anything larger is an address or a bit pattern.
  const auto value = static_cast<std::int32_t>(operand.value);
  return value >= -32768 && value < 4096 ? std::to_string(value)
                                         : fmt::format("{:#x}", operand.value);
}

}  // namespace

std::string disassemble(const Instruction& instruction) {
  if (isNoOperation(instruction, reg::m(14))) return "nop";
  if (isNoOperation(instruction, reg::a(13))) return "fnop";
  std::string text(instruction.opcode->mnemonic);
  for (std::size_t i = 0; i < instruction.form->size(); ++i) {
    text += i == 0 ? " " : ", ";
    text += operandText(instruction, instruction.operands[i]);
    text += (*instruction.form)[i].suffix;
  }
  return text;
}

std::string disassemble(const Bundle& bundle) {
  if (!bundle.isDual()) return disassemble(bundle.first());
  return fmt::format("{{ {}; {} }}", disassemble(*bundle.main), disassemble(*bundle.aux));
}

}  // namespace tilesim
