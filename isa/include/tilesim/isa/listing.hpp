#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "tilesim/isa/program.hpp"

namespace tilesim {

/// The times of a worker's instructions, in slots. A `Target` has both.
struct SlotCosts {
  std::array<std::uint32_t, kLatencyClasses> slots;  // Indexed by `LatencyClass`.
  /// Extra, for a branch to a bundle that is not 8-byte aligned.
  std::uint32_t misalignedBranchSlots = 0;
};

/// The body of an `rpt`, or the code from the target of a backward branch up to and with the
/// branch.
struct CodeLoop {
  Address begin = 0;
  Address end = 0;
  /// Of one pass that issues each bundle once, whatever branches or loops are inside.
  std::uint64_t slots = 0;

  bool operator==(const CodeLoop&) const = default;
};

/// In the order of their ends, so an inner loop comes before the loop around it.
std::vector<CodeLoop> findLoops(const Program& program, const SlotCosts& costs);

/// The program as text: labels, each bundle with its address and source line, loops and data.
std::string listing(const Program& program, const SlotCosts& costs);

}  // namespace tilesim
