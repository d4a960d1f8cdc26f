#include "sim/verify/mutants.hpp"

#include <algorithm>
#include <map>
#include <random>

#include <fmt/core.h>

#include "tilesim/codelets/builtins.hpp"
#include "tilesim/codelets/code_image.hpp"

namespace tilesim::test {
namespace {

using Slot = std::optional<Instruction> Bundle::*;

struct Change {
  const Codelet* codelet;
  const Program* program;
  std::size_t bundle;
  Slot slot;
  Instruction replacement;
  unsigned occurrence;  // Among the codelet's instructions of the same text, from 1.
};

/// The same on any host, unlike std::hash.
std::uint32_t lotOf(const std::string& text) {
  std::seed_seq seed(text.begin(), text.end());
  std::uint32_t lot = 0;
  seed.generate(&lot, &lot + 1);
  return lot;
}

Program programOf(const Codelet& codelet, const Target& target) {
  return assembleAlone(codelet, {target.workers, target.memoryBytes});
}

const Instruction& noOperation(Pipe pipe) {
  static const Bundle both =
      assemble(std::vector<Source>{{"idle.S", "{ nop; fnop }"}}).bundles.front();
  return pipe == Pipe::Main ? *both.main : *both.aux;
}

/// A branch target, or the address at which a supervisor will launch its workers.
bool isLabel(const Program& program, const Instruction& instruction, std::size_t index) {
  const Operand& operand = instruction.operands[index];
  if (instruction.opcode->mnemonic == "setzi" && !operand.isRegister()) {
    return operand.value >= kMemoryBase && operand.value < program.bundles.back().end();
  }
  return (*instruction.form)[index].shapes.front().kind == OperandShape::Kind::Label;
}

/// Addresses in the code count from a label, since the code will move.
std::string movableText(const Program& program, const Instruction& instruction) {
  std::string text = disassemble(instruction);
  const std::size_t operands = instruction.form->size();
  if (operands == 0 || !isLabel(program, instruction, operands - 1)) return text;
  return fmt::format("{} .Lstart + {}", text.substr(0, text.rfind(' ')),
                     instruction.operands[operands - 1].value - kMemoryBase);
}

/// In a supervisor vertex, any label but an entry starts code for the workers.
bool isForSupervisor(const Codelet& codelet, const std::string& label) {
  return codelet.kind == VertexKind::SupervisorVertex &&
         (label == codelet.entry ||
          (codelet.separation && label == codelet.separation->fallbackEntry));
}

Codelet withCode(Codelet codelet, const Program& program) {
  std::multimap<std::int64_t, std::string> labels;
  for (const auto& [name, address] : program.labels.front()) labels.emplace(address, name);
  std::string text = ".align 8\n.Lstart:\n";
  for (const Bundle& bundle : program.bundles) {
    for (auto [label, end] = labels.equal_range(bundle.address); label != end; ++label) {
      text += isForSupervisor(codelet, label->second) ? ".supervisor\n" : ".worker\n";
      text += label->second + ":\n";
    }
    text += bundle.isDual() ? fmt::format("{{ {}; {} }}\n", movableText(program, *bundle.main),
                                          movableText(program, *bundle.aux))
                            : movableText(program, bundle.first()) + '\n';
  }
  codelet.source = {"flat.S", text};
  return codelet;
}

/// The next of the table's rows that take the same operands on the same chips, going round.
const Opcode* siblingOf(const Opcode* opcode) {
  const std::span<const Opcode> table = instructionTable();
  for (std::size_t i = opcode - table.data() + 1;; ++i) {
    const Opcode& row = table[i % table.size()];
    const bool isThere = (opcode->generations & ~row.generations) == 0;
    if (isThere && row.pipe == opcode->pipe && row.syntax == opcode->syntax) return &row;
  }
}

Instruction withNextOperand(const Program& program, Instruction instruction, std::size_t index) {
  constexpr unsigned kOrdinaryMainRegisters = 12;
  constexpr unsigned kOrdinaryAuxRegisters = 8;
  Operand& operand = instruction.operands[index];
  if (!operand.isRegister()) {
    operand.value += isLabel(program, instruction, index) ? kInstructionBytes : 1;
  } else if (operand.value < reg::a(0)) {
    operand.value = (operand.value + operand.registers) % kOrdinaryMainRegisters;
  } else {
    operand.value = reg::a((operand.value - reg::a(0) + operand.registers) % kOrdinaryAuxRegisters);
  }
  return instruction;
}

std::vector<Instruction> replacementsFor(const Program& program, const Instruction& instruction) {
  const Instruction& idle = noOperation(instruction.opcode->pipe);
  if (disassemble(instruction) == disassemble(idle)) return {};
  std::vector<Instruction> all = {idle};
  if (const Opcode* sibling = siblingOf(instruction.opcode); sibling != instruction.opcode) {
    all.emplace_back(instruction).opcode = sibling;
  }
  for (std::size_t i = 0; i < instruction.form->size(); ++i) {
    all.push_back(withNextOperand(program, instruction, i));
  }
  return all;
}

const Instruction& originalOf(const Change& change) {
  return *(change.program->bundles[change.bundle].*change.slot);
}

std::string nameOf(const Change& change) {
  return fmt::format("{}: {} ({}) => {}", change.codelet->name, disassemble(originalOf(change)),
                     change.occurrence, disassemble(change.replacement));
}

std::optional<Mutant> ifItAssembles(const Change& change, const Target& target) {
  Program program = *change.program;
  program.bundles[change.bundle].*change.slot = change.replacement;
  Mutant mutant{withCode(*change.codelet, program), nameOf(change),
                program.describe(originalOf(change).location)};
  try {
    programOf(mutant.codelet, target);
  } catch (const AssemblyError&) {
    return std::nullopt;
  }
  return mutant;
}

/// For each instruction of the sources, all the changes to it, in the order of their lots.
using Candidates = std::map<std::string, std::multimap<std::uint32_t, Change>>;

void addCandidates(Candidates& candidates, const Codelet& codelet, const Program& program) {
  std::map<std::string, unsigned> occurrences;
  for (std::size_t i = 0; i < program.bundles.size(); ++i) {
    for (const Slot slot : {&Bundle::main, &Bundle::aux}) {
      const std::optional<Instruction>& instruction = program.bundles[i].*slot;
      if (!instruction) continue;
      const std::string site = fmt::format("{} {}", program.describe(instruction->location),
                                           instruction->opcode->mnemonic);
      const unsigned occurrence = ++occurrences[disassemble(*instruction)];
      for (const Instruction& replacement : replacementsFor(program, *instruction)) {
        const Change change{&codelet, &program, i, slot, replacement, occurrence};
        candidates[site].emplace(lotOf(nameOf(change)), change);
      }
    }
  }
}

}  // namespace

Codelet flattened(const Codelet& codelet, const Target& target) {
  return withCode(codelet, programOf(codelet, target));
}

std::vector<Mutant> builtinMutants(const Target& target, std::uint32_t oneIn, unsigned set) {
  std::vector<Program> programs;
  programs.reserve(builtinCodelets().size());
  Candidates candidates;
  for (const Codelet& codelet : builtinCodelets()) {
    const Program& program = programs.emplace_back(programOf(codelet, target));
    // If this did not assemble, no mutant would, and the codelet would be left out unnoticed.
    programOf(withCode(codelet, program), target);
    addCandidates(candidates, codelet, program);
  }

  std::vector<Mutant> mutants;
  for (const auto& [site, changes] : candidates) {
    if (changes.begin()->first % oneIn != 0) continue;
    unsigned earlier = 0;
    for (const auto& [lot, change] : changes) {
      std::optional<Mutant> mutant = ifItAssembles(change, target);
      if (mutant && earlier++ == set) {
        mutants.push_back(std::move(*mutant));
        break;
      }
    }
  }
  return mutants;
}

}  // namespace tilesim::test
