#include "lanes/vector_code.hpp"

namespace tilesim {
namespace {

RegisterSet registersIn(const Operand& operand) {
  return operand.isRegister() ? ((1U << operand.registers) - 1) << operand.value : 0;
}

/// Whether it is a `nop` or an `fnop`: it only computes a result from a constant, and drops that.
bool doesNothing(const Instruction& instruction) {
  const Operand& result = instruction.operands[0];
  return instruction.opcode->traits == 0 && instruction.reads() == 0 && result.isRegister() &&
         !reg::isWritable(static_cast<Register>(result.value));
}

KernelOperands prepareOperands(const Instruction& instruction, const Decoded& decoded) {
  KernelOperands prepared{.next = decoded.next, .mayRound = decoded.usage.has(trait::kRounds)};
  for (std::size_t i = 0; i < instruction.form->size(); ++i) {
    const Operand& operand = instruction.operands[i];
    const bool isKept =
        operand.isRegister() && reg::isWritable(static_cast<Register>(operand.value));
    prepared.operands[i] = {
        operand.isRegister() ? operand.value * kLanes : operand.value,
        static_cast<std::uint16_t>((isKept ? operand.value : kDiscardRows) * kLanes),
        operand.isRegister(), operand.broadcast};
    prepared.isStream |= !(*instruction.form)[i].suffix.empty();
  }
  return prepared;
}

/// Points the aux half at copies of the operands that the main half would overwrite.
void saveOperands(const Instruction& main, Instruction& aux, VectorBundle& result) {
  Register spare = kSavedOperandRows;
  for (std::size_t i = 0; i < aux.form->size(); ++i) {
    Operand& operand = aux.operands[i];
    if (!(*aux.form)[i].read || (registersIn(operand) & main.writes()) == 0) continue;
    result.saved.push({spare, static_cast<Register>(operand.value), operand.registers});
    operand.value = spare;
    spare += operand.registers;
  }
}

VectorBundle vectorise(const Decoded& decoded, const KernelSet& kernels) {
  const Bundle& bundle = *decoded.bundle;
  VectorBundle result{.hasKernels = true};
  const auto prepare = [&](const Instruction& instruction) -> VectorInstruction {
    const Kernel kernel = kernels.rows[instruction.opcode - instructionTable().data()];
    result.hasKernels &= kernel != nullptr;
    return {kernel, prepareOperands(instruction, decoded)};
  };
  if (bundle.main && !doesNothing(*bundle.main)) result.main = prepare(*bundle.main);
  if (bundle.aux && !doesNothing(*bundle.aux)) {
    result.auxAlone = {bundle.address, std::nullopt, bundle.aux};
    if (bundle.main) saveOperands(*bundle.main, *result.auxAlone.aux, result);
    result.aux = prepare(*result.auxAlone.aux);
    result.auxTraits = bundle.aux->opcode->traits;
  }
  return result;
}

}  // namespace

VectorCode::VectorCode(const Code& decoded, const KernelSet& set) : code(&decoded), kernels(&set) {
  bundles.reserve(decoded.all().size());
  for (const Decoded& entry : decoded.all()) {
    bundles.push_back(entry.bundle != nullptr ? vectorise(entry, set) : VectorBundle{});
  }
}

}  // namespace tilesim
