#include "assembler/checks.hpp"

#include <bit>

#include "assembler/repeat.hpp"

namespace tilesim::assembly {
namespace {

void checkOperands(const Instruction& instruction) {
  RegisterSet written = 0;
  for (std::size_t i = 0; i < instruction.form->size(); ++i) {
    const OperandForm& form = (*instruction.form)[i];
    const Operand& operand = instruction.operands.at(i);
    if (form.shapes.front().kind == OperandShape::Kind::Label &&
        operand.value % kInstructionBytes != 0) {
      fail("the target 0x{:X} is not a multiple of {}", operand.value, kInstructionBytes);
    }
    for (unsigned n = 0; form.written && n < operand.registers; ++n) {
      const auto r = static_cast<Register>(operand.value + n);
      if ((written >> r & 1) != 0) {
        fail("'{}' would write {} twice", instruction.opcode->mnemonic, reg::nameOf(r));
      }
      written |= 1U << r;
    }
  }
}

void checkRepeatPlacement(const Section& section, const Bundle& repeat, Address end) {
  if (section.alignment < kBundleBytes) {
    fail("the body of an 'rpt' must be 8-byte aligned, so its section needs an '.align 8'");
  }
  if (repeat.end() % kBundleBytes != 0) {
    fail("the body of this 'rpt' is not 8-byte aligned; {}",
         repeat.isDual() ? "put a 'nop' before the bundle, or take the 'rpt' out of it"
                         : "put a 'nop' before it, or bundle it with 'fnop'");
  }
  if (end > *section.start + section.size)
    fail("the body of this 'rpt' runs past the end of its section");
}

void checkRepeated(const Bundle& bundle, SourceLocation repeat, const Diagnostics& diagnostics) {
  if (!bundle.isDual()) {
    fail("the body of the 'rpt' at {} can hold only bundles; pair this instruction with '{}'",
         diagnostics.describe(repeat), bundle.main ? "fnop" : "nop");
  }
  for (const Opcode* opcode : {bundle.main->opcode, bundle.aux->opcode}) {
    if (opcode->has(trait::kNotInRepeat))
      fail("'{}' cannot be in the body of the 'rpt' at {}", opcode->mnemonic,
           diagnostics.describe(repeat));
  }
}

}  // namespace

void checkInstruction(const Instruction& instruction, const Mode& mode) {
  if (mode.checksOperands) checkOperands(instruction);
  if (mode.checksContext && !instruction.isLegalIn(mode.context)) {
    fail("'{}' cannot run in {} code", disassemble(instruction), directiveFor(mode.context));
  }
}

void checkBundle(const Instruction& first, const Instruction& second, const Mode& mode) {
  if (first.opcode->pipe == second.opcode->pipe) {
    fail("a bundle holds a main instruction and an aux one, but '{}' and '{}' are both {}",
         disassemble(first), disassemble(second),
         first.opcode->pipe == Pipe::Main ? "main" : "aux");
  }
  if (!mode.checksBundles) return;
  if (first.opcode->pipe == Pipe::Aux && !mode.optimises) {
    fail("the main instruction, '{}', must come first in its bundle", disassemble(second));
  }
  for (const Opcode* opcode : {first.opcode, second.opcode}) {
    if (opcode->has(trait::kNeverBundled)) fail("'{}' cannot be in a bundle", opcode->mnemonic);
  }
  if (const RegisterSet both = first.writes() & second.writes(); both != 0 && mode.checksOperands) {
    fail("both halves of this bundle write {}",
         reg::nameOf(static_cast<Register>(std::countr_zero(both))));
  }
}

void checkRepeats(const Section& section, std::span<const Bundle> bundles,
                  const Diagnostics& diagnostics) {
  const auto written = [&](std::size_t i) -> const WrittenInstruction& {
    return section.bundles[i].instructions.front();
  };
  for (std::size_t i = 0; i < bundles.size(); ++i) {
    const std::optional<Address> end = repeatEnd(bundles[i]);
    if (!end || !written(i).mode.checksRepeats) continue;
    diagnostics.at(written(i).origin, [&] { checkRepeatPlacement(section, bundles[i], *end); });
    std::size_t j = i + 1;
    for (; j < bundles.size() && bundles[j].address < *end; ++j) {
      diagnostics.at(written(j).origin,
                     [&] { checkRepeated(bundles[j], bundles[i].main->location, diagnostics); });
    }
    if (bundles[i].end() + (j - i - 1) * kBundleBytes != *end) {
      throw diagnostics.error(written(i).origin, "the body of this 'rpt' holds data");
    }
  }
}

}  // namespace tilesim::assembly
