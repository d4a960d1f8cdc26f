#include "behaviours/execution.hpp"
#include "behaviours/groups.hpp"

namespace tilesim {
namespace {

void getLower(Execution& e) {
  const std::optional<Word> value = e.tile().readCsr(e.word(1));
  if (!value) return e.fault({FaultCause::UnknownCsr, e.word(1)});
  e.writeWord(0, *value);
}

void putLower(Execution& e) { e.fault(e.tile().writeCsr(e.word(0), e.word(1))); }

bool isGeneratorWord(unsigned index) { return index >= csr::kPrng && index < csr::kPrng + 4; }

void getUpper(Execution& e) {
  const unsigned index = csr::kUpper + e.word(1);
  if (isGeneratorWord(index)) return e.writeWord(0, e.generator().word(index - csr::kPrng));
  switch (index) {
    case csr::kFpStatus: return e.writeWord(0, e.get(reg::kFpStatus));
    case csr::kFpControl: return e.writeWord(0, e.get(reg::kFpControl));
    case csr::kTas: return e.writeWord(0, e.get(reg::kTas));
    case csr::kFpClear:
    case csr::kPrngSeed: return e.writeWord(0, 0);
    default: return e.fault({FaultCause::UnknownCsr, index});
  }
}

void clearFloatState(Execution& e, Word which) {
  if (which & kFpFlagBits) e.set(reg::kFpStatus, e.get(reg::kFpStatus) & ~which);
  if (which & kFpZeroAccumulators) {
    for (unsigned i = 0; i < reg::kAccumulators; ++i) e.set(reg::accumulator(i), 0);
  }
}

GeneratorState expandSeed(Word seed) {
  const Pair s0 = seed | Pair{~seed} << 32;
  return {s0, std::rotl(s0, 13)};
}

void putUpper(Execution& e) {
  const unsigned index = csr::kUpper + e.word(0);
  const Word value = e.word(1);
  if (isGeneratorWord(index)) {
    GeneratorState state = e.generator();
    state.setWord(index - csr::kPrng, value);
    return e.setGenerator(state);
  }
  switch (index) {
    case csr::kFpStatus: return;  // Read-only.
    case csr::kFpClear: return clearFloatState(e, value);
    case csr::kFpControl: return e.set(reg::kFpControl, value & kFpControlBits);
    case csr::kPrngSeed: return e.setGenerator(expandSeed(value));
    case csr::kTas: return e.set(reg::kTas, value);
    default: return e.fault({FaultCause::UnknownCsr, index});
  }
}

using enum Pipe;
using namespace trait;

// clang-format off
constexpr auto kCsrRows = std::to_array<Opcode>({
  {"get",  "=m, z8", Main, getLower, "Read a lower CSR",   kNotInRepeat, LatencyClass::Get},
  {"put",  "z8, m",  Main, putLower, "Write a lower CSR",  kNotInRepeat | kSerialising},
  {"uget", "=a, z8", Aux,  getUpper, "Read an upper CSR",  kNotInRepeat},
  {"uput", "z8, a",  Aux,  putUpper, "Write an upper CSR", kNotInRepeat},
});
// clang-format on

}  // namespace

std::span<const Opcode> csrInstructions() { return kCsrRows; }

}  // namespace tilesim
