#pragma once

#include <initializer_list>

#include "tilesim/isa/execute.hpp"

namespace tilesim {

using Word = std::uint32_t;
using Pair = std::uint64_t;

/// One bundle in flight, as a behaviour sees it. Operands are numbered as written. Reads see the
/// registers as they were before the bundle: writes wait in the `Effects` until it is through.
class Execution {
 public:
  Execution(const Bundle& bundle, const ExecutionContext& context, Effects& effects)
      : bundle_(bundle), context_(context), effects_(effects) {}

  void run(const Instruction& instruction) {
    instruction_ = &instruction;
    instruction.opcode->behaviour(*this);
  }
  void commit();

  const Opcode& opcode() const { return *instruction_->opcode; }
  const Operand& operand(unsigned index) const { return instruction_->operands[index]; }

  // Registers.

  Word get(Register r) const { return context_.registers[r]; }
  void set(Register r, Word value) {
    if (reg::isWritable(r)) effects_.registers.push({r, value});
  }

  /// An immediate, or one register of a register operand.
  Word word(unsigned index, unsigned part = 0) const {
    const Operand& source = operand(index);
    return source.isRegister() ? get(static_cast<Register>(source.value + part)) : source.value;
  }
  Pair pair(unsigned index, unsigned part = 0) const {
    return word(index, 2 * part) | Pair{word(index, 2 * part + 1)} << 32;
  }

  void writeWord(unsigned index, Word value, unsigned part = 0) {
    set(static_cast<Register>(operand(index).value + part), value);
  }
  void writePair(unsigned index, Pair value, unsigned part = 0) {
    writeWord(index, static_cast<Word>(value), 2 * part);
    writeWord(index, static_cast<Word>(value >> 32), 2 * part + 1);
  }
  /// Operand 0 takes as many of the bits as it holds: one register or two.
  void writeResult(Pair value) {
    operand(0).registers == 1 ? writeWord(0, static_cast<Word>(value)) : writePair(0, value);
  }

  // Memory.

  struct Access {
    Address address;
    std::uint8_t bytes;
    bool interleavedOnly = false;
  };
  /// Faults unless the instruction can make all these accesses at once.
  bool claim(std::initializer_list<Access> accesses);
  /// Zero-extended. The access must have been claimed.
  std::array<Pair, 2> load(Access access);
  void store(Access access, Pair value);

  // Units.

  Draw draw() { return *(effects_.draw = context_.datapath.draw()); }
  Pair mask(const MaskRequest& request) { return context_.datapath.mask(request, draw()); }
  /// Rounds as $FP_CTL and the instruction's traits say, and raises the flags.
  Pair roundToHalves(const std::array<float, 4>& values, unsigned lanes);
  GeneratorState generator() const { return context_.datapath.generator(); }
  void setGenerator(GeneratorState state) {
    context_.datapath.setGenerator(state);
    effects_.generator = state;
  }

  // Control.

  TileServices& tile() const { return context_.tile; }
  Address nextAddress() const { return bundle_.end(); }
  bool isExecutable(Address address) const { return context_.memoryMap.isExecutable(address); }
  void continueWith(Flow flow) { effects_.flow = flow; }

  void raise(FpFlags flags) { flags_ |= flags; }
  /// A trap on these is taken only after the results are written.
  void raiseLate(FpFlags flags) { lateFlags_ |= flags; }
  void fault(Fault fault) { effects_.fault = fault; }

 private:
  Fault checkAddress(Access access) const;
  bool clashesWithFetch(Address address) const;

  const Bundle& bundle_;
  const ExecutionContext& context_;
  Effects& effects_;
  const Instruction* instruction_ = nullptr;
  FpFlags flags_ = 0;
  FpFlags lateFlags_ = 0;
};

}  // namespace tilesim
