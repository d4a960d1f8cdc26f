#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tilesim/isa/matrix.hpp"
#include "tilesim/isa/memory_map.hpp"
#include "tilesim/isa/registers.hpp"

namespace tilesim {

class Execution;

inline constexpr unsigned kMaxOperands = 5;
inline constexpr unsigned kInstructionBytes = 4;

enum class Pipe : std::uint8_t { Main, Aux };

/// Instructions that take the same time. The target says how long that is.
enum class LatencyClass : std::uint8_t {
  Single,
  Get,
  HalfFunction,
  Divide,
  Exponential,
  InverseRoot,
  Root,
  Sigmoid,
  Logarithm,
};
inline constexpr unsigned kLatencyClasses = 9;

/// Where an instruction may stand, and what it does besides computing. A bit set.
using Traits = std::uint16_t;
namespace trait {
inline constexpr Traits kWorkerOnly = 1;  // Implied by the aux pipe and by any $a operand.
inline constexpr Traits kSupervisorOnly = 2;
inline constexpr Traits kNeverBundled = 4;
inline constexpr Traits kNotInRepeat = 8;
inline constexpr Traits kSetsFlags = 16;
inline constexpr Traits kDraws = 32;
inline constexpr Traits kRounds = 64;            // Draws, when stochastic rounding is on.
inline constexpr Traits kSerialising = 128;      // The supervisor waits for it to finish.
inline constexpr Traits kWaitsForWorkers = 256;  // It issues only once no worker is active.
inline constexpr Traits kRepeats = 512;          // Its operand 1 gives the size of a repeat body.
inline constexpr Traits kMasks = 1024;           // It uses the rmask unit.
inline constexpr Traits kSetsAccumulators = 2048;
inline constexpr Traits kSetsMode = 4096;       // It may write $FP_CTL.
inline constexpr Traits kSetsTileState = 8192;  // It writes what the workers of a tile all read.
inline constexpr Traits kKeepsFirst = 16384;    // It leaves the first register of its quad alone.
}  // namespace trait

/// The size of the body that an `rpt` with this last operand repeats.
constexpr std::uint32_t repeatBodyBytes(std::uint32_t operand) {
  return 2 * kInstructionBytes * (operand + 1);
}

enum class Broadcast : std::uint8_t {
  None,
  Low,    // :B or :BL, which are one code: the f32, or the low f16.
  Upper,  // :BU
};

/// One way to write an operand.
struct OperandShape {
  enum class Kind : std::uint8_t {
    MainRegister,  // m, or the pair M
    AuxRegister,   // a, the pair A or the quad Q
    Unsigned,      // zN
    Signed,        // sN
    High12,        // hi12: a 32-bit constant whose low 20 bits are zero
    Label,         // label: a byte address below 2^21
  };
  Kind kind;
  std::uint8_t size = 0;  // Registers, or bits of an immediate.
  Broadcast broadcast = Broadcast::None;
};

struct OperandForm {
  std::vector<OperandShape> shapes;  // Any one of them.
  bool read = true;
  bool written = false;
  std::string_view suffix;  // "+=", "++", ">>" or "@" on a register that it updates.
};

using Form = std::vector<OperandForm>;

/// A row of the instruction table. A mnemonic that both pipes have has a row for each.
struct Opcode {
  std::string_view mnemonic;
  /// Forms are separated by ';', operands by ',' and an operand's shapes by '|'. A leading '='
  /// marks an operand that is only written, and '&' one that is read and written.
  std::string_view syntax;
  Pipe pipe;
  void (*behaviour)(Execution&);
  std::string_view summary;
  Traits traits = 0;
  LatencyClass latency = LatencyClass::Single;
  Generations generations = generation::kAll;
  MatrixShape matrix = {};  // With all its engines.

  constexpr bool has(Traits any) const { return (traits & any) != 0; }
  constexpr bool isOn(Generation tile) const { return (generations & setOf(tile)) != 0; }
  /// The ipu21's matrix unit always rounds to nearest.
  constexpr Traits traitsOn(Generation tile) const {
    const bool neverDraws = tile == Generation::Ipu21 && matrix.sets != 0;
    return neverDraws ? traits & ~trait::kRounds : traits;
  }
};

std::span<const Opcode> instructionTable();

/// The parsed `syntax` of a row of the table.
std::span<const Form> formsOf(const Opcode& opcode);

struct Operand {
  std::uint32_t value = 0;     // The first `Register`, or the immediate, sign-extended.
  std::uint8_t registers = 0;  // Zero for an immediate.
  Broadcast broadcast = Broadcast::None;

  constexpr bool isRegister() const { return registers != 0; }
};

struct SourceLocation {
  std::uint32_t file = 0;  // An index into the program's files.
  std::uint32_t line = 0;
};

/// A set of the 32 registers that operands can name, as bits.
using RegisterSet = std::uint32_t;

/// A decoded instruction. There is no binary encoding.
struct Instruction {
  const Opcode* opcode = nullptr;
  const Form* form = nullptr;
  std::array<Operand, kMaxOperands> operands{};
  SourceLocation location;

  RegisterSet reads() const;
  /// Includes registers that drop what is written to them.
  RegisterSet writes() const;
  bool isLegalIn(ContextKind context) const;
  MatrixShape matrixShape() const { return opcode->matrix.withFlags(operands[3].value); }
};

/// What a context issues in one slot: an instruction of either pipe, or one of each.
struct Bundle {
  Address address = 0;
  std::optional<Instruction> main;
  std::optional<Instruction> aux;

  bool isDual() const { return main && aux; }
  Address end() const { return address + (isDual() ? 2 : 1) * kInstructionBytes; }
  const Instruction& first() const { return main ? *main : *aux; }
};

/// Text that assembles to the same instruction.
std::string disassemble(const Instruction& instruction);
std::string disassemble(const Bundle& bundle);

}  // namespace tilesim
