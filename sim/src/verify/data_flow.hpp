#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <vector>

#include "tilesim/isa/instruction.hpp"

namespace tilesim {

/// A word that a bundle takes or gives: a `Register`, or one of these.
using Slot = std::uint8_t;
namespace slot {
/// Up to four, in the order of the bundle's accesses. Less than a word is in the low bits.
inline constexpr Slot kLoaded = reg::kCount;
inline constexpr Slot kStored = kLoaded + 4;  // Up to two.
/// All else that an operand can decide: an address, a branch, a launch, an exit or a CSR.
inline constexpr Slot kControl = kStored + 2;
inline constexpr unsigned kCount = kControl + 1;
}  // namespace slot

using SlotSet = std::bitset<slot::kCount>;

inline constexpr std::uint32_t kAllBits = ~0U;

/// Which bits of one word can change which bits of another.
struct Path {
  Slot from;
  Slot to;
  Pipe pipe;
  /// Another register is a mask, and so decides which of the bits get through.
  bool isMasked = false;
  /// It is a register that keeps its value unless a condition holds.
  bool isConditional = false;
  std::uint32_t sources = 0;  // The bits that change anything,
  std::uint32_t results = 0;  // and all that they change.
  std::array<std::uint32_t, 32> resultsOfBit{};

  std::uint32_t carry(std::uint32_t bits) const;
};

/// How values move through one bundle. Both halves read before either writes.
struct DataFlow {
  /// Nothing describes an instruction but its behaviour, so this runs it on trial values, and sees
  /// what each bit changes. The process remembers what it has found.
  explicit DataFlow(const Bundle& bundle);

  SlotSet reads;
  SlotSet writes;
  /// By falling `to`, so those that leave the registers come first.
  std::vector<Path> paths;
  /// The same as `writes`, as a list.
  std::vector<Slot> results;
};

inline bool writesCsr(const Instruction& instruction, unsigned index) {
  return instruction.opcode->has(trait::kSetsMode) &&
         csr::kUpper + instruction.operands[0].value == index;
}

/// No path shows what that does, since the value says whether the accumulators are cleared.
inline bool writesFpClear(const Bundle& bundle) {
  return bundle.aux && writesCsr(*bundle.aux, csr::kFpClear);
}

}  // namespace tilesim
