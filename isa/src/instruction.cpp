#include "tilesim/isa/instruction.hpp"

#include <bit>

#include "tilesim/isa/execute.hpp"

namespace tilesim {
namespace {

constexpr RegisterSet kAuxRegisters = 0xFFFF0000;

RegisterSet registersOf(const Instruction& instruction, std::size_t index) {
  const Operand& operand = instruction.operands[index];
  if (index == 0 && instruction.opcode->has(trait::kKeepsFirst)) return 0b1110U << operand.value;
  return operand.isRegister() ? ((1U << operand.registers) - 1) << operand.value : 0;
}

RegisterSet registersWhere(const Instruction& instruction, bool OperandForm::* role) {
  RegisterSet set = 0;
  for (std::size_t i = 0; i < instruction.form->size(); ++i) {
    if ((*instruction.form)[i].*role) set |= registersOf(instruction, i);
  }
  return set;
}

bool writesARegisterTwice(const Instruction& instruction) {
  int writes = 0;
  for (std::size_t i = 0; i < instruction.form->size(); ++i) {
    if ((*instruction.form)[i].written) writes += std::popcount(registersOf(instruction, i));
  }
  return writes != std::popcount(instruction.writes());
}

Fault checkOne(const Instruction& instruction, ContextKind context, bool inRepeatBody) {
  if (!instruction.isLegalIn(context)) return {FaultCause::WrongContext};
  if (inRepeatBody && instruction.opcode->has(trait::kNotInRepeat)) {
    return {FaultCause::IllegalInRepeat};
  }
  if (writesARegisterTwice(instruction)) return {FaultCause::RegisterWrittenTwice};
  return {};
}

}  // namespace

RegisterSet Instruction::reads() const { return registersWhere(*this, &OperandForm::read); }

RegisterSet Instruction::writes() const { return registersWhere(*this, &OperandForm::written); }

bool Instruction::isLegalIn(ContextKind context) const {
  if (context == ContextKind::Worker) return !opcode->has(trait::kSupervisorOnly);
  return opcode->pipe == Pipe::Main && !opcode->has(trait::kWorkerOnly) &&
         ((reads() | writes()) & kAuxRegisters) == 0;
}

Fault checkIssue(const Bundle& bundle, ContextKind context, bool inRepeatBody) {
  if (!bundle.isDual()) {
    if (inRepeatBody) return {FaultCause::IllegalInRepeat};
    return checkOne(bundle.first(), context, inRepeatBody);
  }
  if (bundle.main->opcode->has(trait::kNeverBundled) ||
      (bundle.main->writes() & bundle.aux->writes()) != 0) {
    return {FaultCause::BadBundle};
  }
  if (const Fault fault = checkOne(*bundle.main, context, inRepeatBody)) return fault;
  return checkOne(*bundle.aux, context, inRepeatBody);
}

}  // namespace tilesim
