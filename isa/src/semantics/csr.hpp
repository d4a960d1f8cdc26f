#pragma once

#include "semantics/row.hpp"

namespace tilesim::semantics {

inline constexpr auto getLower = [](auto& e) { e.write(0, e.readCsr(e.immediate(1))); };

inline constexpr auto putLower = [](Execution& e) {
  e.fault(e.tile().writeCsr(e.immediate(0), e.word(1)));
};

constexpr bool isGeneratorWord(unsigned index) { return index - csr::kPrng < 4; }

/// In the order of their CSRs.
auto generatorWords(const auto& e) {
  const auto [s0, s1] = e.generator();
  return std::array{lowWord(s0), highWord(s0), lowWord(s1), highWord(s1)};
}

/// Whether the tile is too old to have this upper CSR.
bool lacks(const auto& e, unsigned index) {
  return e.generation() == Generation::Ipu2 && index >= csr::kFpFormats;
}

inline constexpr auto getUpper = [](auto& e) {
  const unsigned index = csr::kUpper + e.immediate(1);
  if (lacks(e, index)) return e.fault({FaultCause::UnknownCsr, index});
  if (isGeneratorWord(index)) return e.write(0, generatorWords(e)[index - csr::kPrng]);
  switch (index) {
    case csr::kFpStatus: return e.write(0, e.get(reg::kFpStatus));
    case csr::kFpControl: return e.write(0, e.get(reg::kFpControl));
    case csr::kTas: return e.write(0, e.get(reg::kTas));
    case csr::kFpFormats: return e.write(0, e.get(reg::kFpFormats));
    case csr::kFpScale: return e.write(0, e.get(reg::kFpScale));
    case csr::kFpClear:
    case csr::kPrngSeed: return e.write(0, 0U);
    default: return e.fault({FaultCause::UnknownCsr, index});
  }
};

void clearFloatState(auto& e, auto which) {
  e.setIf((which & kFpFlagBits) != 0, reg::kFpStatus, e.get(reg::kFpStatus) & ~which);
  for (unsigned i = 0; i < reg::kAccumulators; ++i) {
    e.setIf((which & kFpZeroAccumulators) != 0, reg::accumulator(i), 0U);
  }
}

void seedGenerator(auto& e, auto seed) {
  const auto s0 = pairOf(seed, ~seed);
  e.setGenerator(s0, s0 << 13 | s0 >> 51);
}

inline constexpr auto putUpper = [](auto& e) {
  const unsigned index = csr::kUpper + e.immediate(0);
  if (lacks(e, index)) return e.fault({FaultCause::UnknownCsr, index});
  const auto value = e.word(1);
  if (isGeneratorWord(index)) {
    auto words = generatorWords(e);
    words[index - csr::kPrng] = value;
    return e.setGenerator(pairOf(words[0], words[1]), pairOf(words[2], words[3]));
  }
  switch (index) {
    case csr::kFpStatus: return;  // Read-only.
    case csr::kFpClear: return clearFloatState(e, value);
    case csr::kFpControl: return e.set(reg::kFpControl, value & kFpControlBits);
    case csr::kPrngSeed: return seedGenerator(e, value);
    case csr::kTas: return e.set(reg::kTas, value);
    case csr::kFpFormats:  // The weights' format is the supervisor's to set.
      return e.set(reg::kFpFormats,
                   (e.get(reg::kFpFormats) & kFpWeightFormat) | (value & kFpOperandFormat));
    case csr::kFpScale: return e.set(reg::kFpScale, value & kFpScaleBits);
    default: return e.fault({FaultCause::UnknownCsr, index});
  }
};

// clang-format off
template <typename B>
inline constexpr auto kCsrRows = std::to_array<Row<B>>({
    {"get",  "=m, z8", Main, getLower, "Read a lower CSR", kNotInRepeat, LatencyClass::Get},
    {"put",  "z8, m",  Main, putLower, "Write a lower CSR", kNotInRepeat | kSerialising},
    {"uget", "=a, z8", Aux,  getUpper, "Read an upper CSR", kNotInRepeat},
    {"uput", "z8, a",  Aux,  putUpper, "Write an upper CSR", kNotInRepeat | kSetsMode},
});
// clang-format on

}  // namespace tilesim::semantics
