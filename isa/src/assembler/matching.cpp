#include "assembler/matching.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "assembler/pseudo_instructions.hpp"
#include "assembler/text.hpp"

namespace tilesim::assembly {
namespace {

using Kind = OperandShape::Kind;

constexpr std::uint32_t kLow20Bits = (1U << 20) - 1;

bool isRegister(const OperandShape& shape) {
  return shape.kind == Kind::MainRegister || shape.kind == Kind::AuxRegister;
}

/// Registers have 32 bits, so 0xFFFFFFFF and -1 are one value.
bool takesImmediate(const OperandShape& shape, std::int64_t number) {
  if (!fitsIn(32, number)) return false;
  const auto word = static_cast<std::uint32_t>(number);
  switch (shape.kind) {
    case Kind::Unsigned: return word >> shape.size == 0;
    case Kind::Signed: return (word + (1U << (shape.size - 1))) >> shape.size == 0;
    case Kind::High12: return (word & kLow20Bits) == 0;
    case Kind::Label: return word < kAddressLimit;
    default: return false;
  }
}

/// An operand whose value is known.
struct Actual {
  Operand registers;
  std::int64_t number = 0;
  std::string_view suffix;
};

std::string textOf(const Actual& actual) {
  if (!actual.registers.isRegister()) return std::to_string(actual.number);
  const auto& [first, count, broadcast] = actual.registers;
  const char* lanes = broadcast == Broadcast::None  ? ""
                      : broadcast == Broadcast::Low ? ":B"
                                                    : ":BU";
  return reg::nameOf(static_cast<Register>(first), count) + lanes + std::string(actual.suffix);
}

/// An indexed load or store has data, base, delta and offset. Its short form leaves out the delta.
constexpr std::size_t kDelta = 2;

bool isIndexed(const Opcode& opcode, const Form& form) {
  return (opcode.mnemonic.starts_with("ld") || opcode.mnemonic.starts_with("st")) &&
         form.size() == 4 &&
         std::ranges::all_of(form, &std::string_view::empty, &OperandForm::suffix);
}

/// The chip's own assembler reads only the number of a delta register, and real kernels have
/// $azero there.
void tolerateAuxZeroDelta(const Opcode& opcode, std::span<Actual> actuals) {
  const Form& form = formsOf(opcode).front();
  if (actuals.size() != form.size() || !isIndexed(opcode, form)) return;
  if (Operand& delta = actuals[kDelta].registers; delta.value == reg::kAZero)
    delta.value = reg::kMZero;
}

/// The last operand of `run` counts words from the start of memory, and may be given as an address.
void convertVertexAddress(const Opcode& opcode, std::span<Actual> actuals) {
  if (opcode.mnemonic != "run" || actuals.empty()) return;
  std::int64_t& address = actuals.back().number;
  if (std::cmp_less(address, kMemoryBase) || std::cmp_greater_equal(address, kAddressLimit)) return;
  constexpr std::int64_t kReach = kMemoryBase + (4 << 16);
  if (address % 4 != 0 || address >= kReach) {
    fail("the address in a 'run' must be a multiple of 4 below 0x{:X}, not 0x{:X}", kReach,
         address);
  }
  address = (address - kMemoryBase) / 4;
}

class Matcher {
 public:
  Matcher(const WrittenInstruction& written, const Symbols& symbols) : written_(written) {
    actuals_.reserve(kMaxOperands);
    for (const auto& [registers, immediate, suffix] : written.operands) {
      actuals_.push_back(
          {registers, registers.isRegister() ? 0 : symbols.numberOf(immediate), suffix});
    }
    const Opcode& opcode = *rowsOf(written.mnemonic).front();
    tolerateAuxZeroDelta(opcode, actuals_);
    convertVertexAddress(opcode, actuals_);
  }

  Instruction match() const {
    std::optional<std::size_t> furthestMisfit;
    for (const Opcode* opcode : rowsOf(written_.mnemonic)) {
      for (const Form& form : formsOf(*opcode)) {
        const bool isShort = actuals_.size() + 1 == form.size() && isIndexed(*opcode, form);
        if (actuals_.size() != form.size() && !isShort) continue;
        const std::size_t misfit = firstMisfit(form);
        if (misfit == actuals_.size()) return instruction(*opcode, form);
        furthestMisfit = std::max(furthestMisfit.value_or(0), misfit);
      }
    }
    failToMatch(furthestMisfit);
  }

 private:
  /// Where the form has the operand that was written `i`th.
  std::size_t position(std::size_t i, const Form& form) const {
    return i < kDelta ? i : i + form.size() - actuals_.size();
  }

  bool allows(const OperandShape& shape) const {
    return !written_.forcedImmediate || isRegister(shape) || shape.kind == written_.forcedImmediate;
  }

  std::size_t firstMisfit(const Form& form) const {
    for (std::size_t i = 0; i < actuals_.size(); ++i) {
      const Actual& actual = actuals_[i];
      const OperandForm& operand = form[position(i, form)];
      const auto fits = [&](const OperandShape& shape) {
        return actual.registers.isRegister()
                   ? takesRegisters(shape, actual.registers)
                   : allows(shape) && takesImmediate(shape, actual.number);
      };
      if (actual.suffix != operand.suffix || std::ranges::none_of(operand.shapes, fits)) return i;
    }
    return actuals_.size();
  }

  Instruction instruction(const Opcode& opcode, const Form& form) const {
    Instruction result{&opcode, &form, {}, written_.origin.location};
    if (actuals_.size() < form.size()) result.operands[kDelta] = {reg::kMZero, 1};
    for (std::size_t i = 0; i < actuals_.size(); ++i) {
      const Actual& actual = actuals_[i];
      result.operands.at(position(i, form)) =
          actual.registers.isRegister() ? actual.registers
                                        : Operand{static_cast<std::uint32_t>(actual.number)};
    }
    return result;
  }

  std::string usageOf(const Opcode& opcode, const Form& form) const {
    std::string usage = fmt::format("\n    {}", opcode.mnemonic);
    for (std::size_t i = 0; i < form.size(); ++i) {
      std::string shapes;
      for (const OperandShape& shape : form[i].shapes) {
        if (allows(shape)) shapes += (shapes.empty() ? "" : " | ") + describe(shape);
      }
      shapes += form[i].suffix;
      if (i + 1 < form.size()) shapes += ',';
      usage += i == kDelta && isIndexed(opcode, form) ? " [" + shapes + ']' : ' ' + shapes;
    }
    return usage;
  }

  [[noreturn]] void failToMatch(std::optional<std::size_t> misfit) const {
    std::string name = fmt::format("'{}'", written_.mnemonic);
    if (!written_.pseudo.empty())
      name += fmt::format(" (which this '{}' becomes)", written_.pseudo);
    std::string forms;
    for (const Opcode* opcode : rowsOf(written_.mnemonic)) {
      for (const Form& form : formsOf(*opcode)) forms += usageOf(*opcode, form);
    }
    forms += usageOfPseudo(written_.mnemonic);
    if (!misfit) {
      fail("{} does not take {}; its forms are:{}", name, countOf(actuals_.size(), "operand"),
           forms);
    }
    fail("operand {} of {} cannot be {}; its forms are:{}", *misfit + 1, name,
         textOf(actuals_[*misfit]), forms);
  }

  const WrittenInstruction& written_;
  std::vector<Actual> actuals_;
};

}  // namespace

std::span<const Opcode* const> rowsOf(std::string_view mnemonic) {
  static const auto kIndex = [] {
    std::unordered_map<std::string_view, std::vector<const Opcode*>> index;
    for (const Opcode& opcode : instructionTable()) index[opcode.mnemonic].push_back(&opcode);
    return index;
  }();
  const auto found = kIndex.find(mnemonic);
  if (found == kIndex.end()) return {};
  return found->second;
}

Instruction match(const WrittenInstruction& written, const Symbols& symbols) {
  return Matcher(written, symbols).match();
}

std::string describe(const OperandShape& shape) {
  const std::int64_t values = std::int64_t{1} << shape.size;
  switch (shape.kind) {
    case Kind::Unsigned: return fmt::format("0..{}", values - 1);
    case Kind::Signed: return fmt::format("{}..{}", -values / 2, values / 2 - 1);
    case Kind::High12: return "0xNNN00000";
    case Kind::Label: return "label";
    default: break;
  }
  const std::string first = shape.kind == Kind::MainRegister ? "$mN" : "$aN";
  if (shape.broadcast != Broadcast::None)
    return first + (shape.broadcast == Broadcast::Low ? ":B" : ":BU");
  return shape.size > 1 ? fmt::format("{}:N+{}", first, shape.size - 1) : first;
}

bool takesRegisters(const OperandShape& shape, const Operand& operand) {
  const Kind file = operand.value < reg::a(0) ? Kind::MainRegister : Kind::AuxRegister;
  return shape.kind == file && shape.size == operand.registers &&
         shape.broadcast == operand.broadcast;
}

}  // namespace tilesim::assembly
