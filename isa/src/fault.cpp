#include "tilesim/isa/fault.hpp"

#include <array>

#include <fmt/core.h>

#include "tilesim/isa/registers.hpp"
#include "tilesim/isa/rounding.hpp"

namespace tilesim {
namespace {

struct CauseRow {
  std::string_view type;
  std::string_view text;  // The detail fills the braces.
};

// In the order of the enumeration.
constexpr auto kCauses = std::to_array<CauseRow>({
    {"NONE", "no fault"},
    {"PBRK0", "trap {}"},
    {"FP", "a floating-point trap is enabled for"},
    {"CONFLICT",
     "address {:#x} is in the same memory element as another access of the instruction"},
    {"CONFLICT", "address {:#x} is in a memory element that code is being fetched from"},
    {"INVALID_ADDR", "address {:#x} is not mapped"},
    {"INVALID_ADDR", "address {:#x} is not aligned to the size of the access"},
    {"INVALID_ADDR", "address {:#x} is not in interleaved memory, which this access needs"},
    {"INVALID_PC", "address {:#x} is misaligned or not executable"},
    {"INVALID_OP", "{:#x} is misaligned, or not executable, as an operand of a launch"},
    {"INVALID_OP", "the repeat body at {:#x} is not 8-byte aligned, or not executable"},
    {"INVALID_OP", "this context has no CSR {:#x}"},
    {"INVALID_OP", "sync zone {} is not modelled"},
    {"INVALID_OP", "the instruction writes a register twice"},
    {"INVALID_INSTR", "no instruction starts here"},
    {"INVALID_INSTR", "these two instructions cannot be bundled"},
    {"INVALID_INSTR", "this context cannot execute the instruction"},
    {"INVALID_INSTR", "a repeat body holds only bundles, with no branch or CSR access"},
    {"INVALID_INSTR", "a worker is still active"},
    {"CYCLE_LIMIT", "the step reached its limit of cycles; does the codelet never exit?"},
    {"INVALID_OP", "weight word {} is above 63, or is odd in a load of two"},
});
static_assert(kCauses.size() == static_cast<std::size_t>(FaultCause::BadWeightIndex) + 1);

const CauseRow& rowOf(Fault fault) { return kCauses.at(static_cast<std::size_t>(fault.cause)); }

}  // namespace

std::string_view exceptionType(Fault fault) {
  if (fault.cause == FaultCause::Trap && fault.detail % 2 == 1) return "PBRK1";
  return rowOf(fault).type;
}

std::string describe(Fault fault) {
  std::string text = fmt::format(fmt::runtime(rowOf(fault).text), fault.detail);
  if (fault.cause == FaultCause::FloatingPoint) {
    if (fault.detail & kInvalid) text += " INV";
    if (fault.detail & kDivideByZero) text += " DIV0";
    if (fault.detail & kOverflow) text += " OFLO";
  }
  for (const csr::Name& known : csr::names()) {
    if (fault.cause == FaultCause::UnknownCsr && known.index == fault.detail &&
        known.generations != generation::kAll) {
      text += fmt::format("; only {} of {} has ${}",
                          known.onlyIn == ContextKind::Worker ? "a worker" : "the supervisor",
                          describe(known.generations), known.name);
    }
  }
  return text;
}

}  // namespace tilesim
