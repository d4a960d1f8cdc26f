#pragma once

#include <array>

#include "semantics/scalar_lanes.hpp"
#include "tilesim/isa/execute.hpp"

namespace tilesim {

/// What the chip makes of a NaN, an infinity or an overflow.
struct FloatResult {
  float value;
  FpFlags flags = 0;
  FpFlags lateFlags = 0;  // A trap on these is taken only after the results are written.
};

/// A load or a store that an instruction is about to make.
template <typename Word>
struct DataAccess {
  Word address;
  std::uint8_t bytes;
  bool interleavedOnly = false;
};

/// One bundle in flight on one tile, as a behaviour sees it. Operands are numbered as written.
/// Register writes wait in the `Effects` until the bundle is through, since a fault cancels them.
class Execution {
 public:
  using Word = semantics::Word;
  using Float = float;

  Execution(const Bundle& bundle, const ExecutionContext& context, Effects& effects)
      : bundle_(bundle), context_(context), effects_(effects) {}

  void run(const Instruction& instruction) {
    instruction_ = &instruction;
    instruction.opcode->behaviour(*this);
  }
  void commit() {
    if ((flags_ | lateFlags_) != 0 || effects_.fault) [[unlikely]]
      raiseFlagsAndFaults();
    for (const auto [r, value] : effects_.registers) context_.registers[r] = value;
    for (const auto [r, value] : effects_.tileRegisters) context_.tileRegisters[indexOf(r)] = value;
  }

  Generation generation() const { return context_.generation; }

  // Operands.

  Word immediate(unsigned index) const { return operand(index).value; }
  Broadcast broadcast(unsigned index) const { return operand(index).broadcast; }
  /// One register of a register operand.
  Word word(unsigned index, unsigned part = 0) const { return get(registerOf(index, part)); }
  Word wordOrImmediate(unsigned index) const {
    return operand(index).isRegister() ? word(index) : immediate(index);
  }
  /// A register that must be the same in all the tiles that execute together.
  Word uniformWord(unsigned index) const { return word(index); }

  void write(unsigned index, Word value, unsigned part = 0) { set(registerOf(index, part), value); }
  void writeIf(bool condition, unsigned index, Word value) {
    if (condition) write(index, value);
  }

  // The registers that no operand names: the context's, and those that the tile's contexts share.

  Word get(Register r) const { return context_.registers[r]; }
  void set(Register r, Word value) {
    if (reg::isWritable(r)) effects_.registers.push({r, value});
  }
  void setIf(bool condition, Register r, Word value) {
    if (condition) set(r, value);
  }
  Word get(TileRegister r) const { return context_.tileRegisters[indexOf(r)]; }
  void set(TileRegister r, Word value) { effects_.tileRegisters.push({r, value}); }

  // Rare values. Lock step hands back the lanes that have them.

  /// `ordinary`, or where the case is rare, the `FloatResult` of `exact(arguments...)`.
  float unlessRare(bool isRare, float ordinary, auto exact, auto... arguments) {
    if (!isRare) [[likely]] {
      return ordinary;
    }
    const FloatResult result = exact(arguments...);
    flags_ |= result.flags;
    lateFlags_ |= result.lateFlags;
    return result.value;
  }
  /// The same where a NaN or an infinity is the rare case, and would go on to make a later value
  /// rare too. Lock step need not look for it here.
  float intermediate(float value, auto exact, auto... arguments) {
    return unlessRare(semantics::isNanOrInfinite(value), value, exact, arguments...);
  }
  void raiseIf(bool condition, FpFlags flags) { flags_ |= condition ? flags : 0; }
  /// For a case that might raise a flag after a draw, when it is too late to hand a lane back.
  static void expectNone(bool /*isRare*/) {}

  /// For a function that has no vector form.
  static float map(float (*function)(float), float x) { return function(x); }

  // Memory.

  /// An access that has been checked.
  struct Port {
    DataAccess<Word> access;
    bool isAddressValid;
  };
  /// Faults unless the instruction can make all these accesses at once. Loads then give zeros, but
  /// a store to a valid address still lands.
  template <std::same_as<DataAccess<Word>>... Accesses>
  std::array<Port, sizeof...(Accesses)> claim(Accesses... accesses) {
    const std::array ports{Port{accesses, checkAddress(accesses)}...};
    const bool mayClash =
        ports.size() > 1 || ports[0].access.address < endOfElement(context_.fetchLast);
    if (mayClash && !effects_.fault) checkClashes(ports);
    return ports;
  }
  /// The words at the port. Less than a word is zero-extended.
  template <unsigned Count>
  std::array<Word, Count> load(const Port& port) {
    std::array<Word, Count> words{};
    if (effects_.fault) return words;
    const auto [address, bytes, interleavedOnly] = port.access;
    for (unsigned i = 0; i < Count; ++i) words[i] = memoryAt(address + 4 * i);
    if (bytes < 4) words[0] = words[0] >> 8 * (address % 4) & ((1U << 8 * bytes) - 1);
    record(port, false, words);
    return words;
  }
  template <std::size_t Count>
  void store(const Port& port, const std::array<Word, Count>& words) {
    if (!port.isAddressValid) return;
    for (unsigned i = 0; i < Count; ++i) memoryAt(port.access.address + 4 * i) = words[i];
    record(port, true, words);
  }

  // Units.

  /// The instruction makes direct use of that many of the bits.
  Draw draw(unsigned bitsUsed) {
    effects_.directBits = bitsUsed;
    return *(effects_.draw = context_.datapath.draw());
  }
  GeneratorState generator() const { return context_.datapath.generator(); }
  void setGenerator(semantics::Pair s0, semantics::Pair s1) {
    context_.datapath.setGenerator({s0, s1});
    effects_.generator = {s0, s1};
  }
  template <unsigned LaneBits>
  std::array<Word, 2> mask(const std::array<Word, 2>& value, Word probability) {
    const MaskRequest request{semantics::pairOf(value[0], value[1]), LaneBits, probability};
    const semantics::Pair kept = context_.datapath.mask(request, draw(0));
    return {semantics::lowWord(kept), semantics::highWord(kept)};
  }
  /// As $FP_CTL and the row's traits say.
  bool roundsStochastically() const {
    return (instruction_->opcode->traitsOn(generation()) & trait::kRounds) != 0 &&
           (get(reg::kFpControl) & kFpStochasticRounding) != 0;
  }
  /// Each half in the low bits of a word.
  template <std::size_t Count>
  std::array<Word, Count> roundToHalves(const std::array<float, Count>& values) {
    RoundingRequest request{.lanes = Count};
    std::ranges::copy(values, request.values.begin());
    const semantics::Pair halves = round(request);
    std::array<Word, Count> words{};
    for (unsigned lane = 0; lane < Count; ++lane) words[lane] = halves >> 16 * lane & 0xFFFF;
    return words;
  }
  /// The terms of the units in use, each on its way into a `total`. A set's weights start at its
  /// column. The input is 64 bits for both sets, or a float for each.
  template <MatrixInput Type>
  std::array<float, kMatrixUnits> multiply(MatrixShape shape, std::array<unsigned, 2> columns,
                                           std::array<Word, 2> input) {
    return multiply(shape, columns, input);
  }

  // Control.

  Address nextAddress() const { return bundle_.end(); }
  bool isExecutable(Address address) const { return context_.memoryMap.isExecutable(address); }
  void continueWith(Flow flow) { effects_.flow = flow; }
  void branch(bool isTaken, Flow taken, Flow otherwise = {}) {
    continueWith(isTaken ? taken : otherwise);
  }
  void exit(bool status) {
    tile().recordExit(status);
    continueWith({Flow::Kind::Exit});
  }
  void fault(Fault fault) { effects_.fault = fault; }

  /// A lower CSR. It faults if the context has no such register.
  Word readCsr(unsigned index);
  /// Only a behaviour that runs tile by tile has this.
  TileServices& tile() const { return context_.tile; }

 private:
  const Operand& operand(unsigned index) const { return instruction_->operands[index]; }
  Register registerOf(unsigned index, unsigned part) const {
    return static_cast<Register>(operand(index).value + part);
  }

  void raiseFlagsAndFaults();

  Word& memoryAt(Address address) const { return context_.memory[(address - kMemoryBase) / 4]; }
  /// The first bad address of an instruction is its fault.
  bool checkAddress(DataAccess<Word> access) {
    const FaultCause cause = faultOf(access);
    if (cause != FaultCause::None && !effects_.fault) [[unlikely]]
      fault({cause, access.address});
    return cause == FaultCause::None;
  }
  FaultCause faultOf(DataAccess<Word> access) const {
    if (!context_.memoryMap.contains(access.address, 1)) return FaultCause::UnmappedAddress;
    if ((access.address & (access.bytes - 1)) != 0) return FaultCause::MisalignedAddress;
    if (access.interleavedOnly && access.address < kInterleavedBase)
      return FaultCause::NotInterleaved;
    return FaultCause::None;
  }
  void checkClashes(std::span<const Port> ports);
  bool clashesWithFetch(Address address) const;
  template <std::size_t Count>
  void record(const Port& port, bool isStore, const std::array<Word, Count>& words) {
    const auto word = [&](std::size_t i) { return i < Count ? words[i] : 0; };
    effects_.memory.push(
        {port.access.address,
         port.access.bytes,
         isStore,
         {semantics::pairOf(word(0), word(1)), semantics::pairOf(word(2), word(3))}});
  }

  semantics::Pair round(RoundingRequest& request);
  std::array<float, kMatrixUnits> multiply(MatrixShape shape, std::array<unsigned, 2> columns,
                                           std::array<Word, 2> input);

  const Bundle& bundle_;
  const ExecutionContext& context_;
  Effects& effects_;
  const Instruction* instruction_ = nullptr;
  FpFlags flags_ = 0;
  FpFlags lateFlags_ = 0;
};

}  // namespace tilesim
