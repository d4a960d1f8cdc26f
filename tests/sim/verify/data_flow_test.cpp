#include "verify/data_flow.hpp"

#include <gtest/gtest.h>

namespace tilesim {
namespace {

/// With registers that do not overlap, where there are enough of them.
Instruction exampleOf(const Opcode& opcode, const Form& form) {
  Instruction instruction{&opcode, &form};
  std::array<unsigned, 2> next{};
  for (std::size_t i = 0; i < form.size(); ++i) {
    const OperandShape shape = form[i].shapes.front();
    if (shape.kind > OperandShape::Kind::AuxRegister) continue;
    const bool isAux = shape.kind == OperandShape::Kind::AuxRegister;
    unsigned& free = next[isAux ? 1 : 0];
    const unsigned first = (free + shape.size - 1) / shape.size * shape.size;
    free = first + shape.size;
    instruction.operands[i] = {isAux ? reg::a(first % 8) : reg::m(first), shape.size};
  }
  return instruction;
}

TEST(DataFlow, IsFoundForEveryOperandOfEveryInstruction) {
  for (const Opcode& opcode : instructionTable()) {
    for (const Form& form : formsOf(opcode)) {
      Instruction instruction = exampleOf(opcode, form);
      // A selector of zero would leave the strides unused.
      if (opcode.mnemonic.ends_with("pace")) instruction.operands[form.size() - 1].value = 1;
      Bundle bundle;
      (opcode.pipe == Pipe::Main ? bundle.main : bundle.aux) = instruction;
      const DataFlow flow(bundle);
      for (std::size_t i = 0; i < form.size(); ++i) {
        const Operand& operand = instruction.operands[i];
        if (!operand.isRegister()) continue;
        const SlotSet named = SlotSet((1U << operand.registers) - 1) << operand.value;
        EXPECT_TRUE(!form[i].read || (flow.reads & named).any())
            << disassemble(instruction) << ", " << i;
        EXPECT_TRUE(!form[i].written || (flow.writes & named).any())
            << disassemble(instruction) << ", " << i;
      }
    }
  }
}

}  // namespace
}  // namespace tilesim
