#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tilesim/codelets/codelet.hpp"
#include "tilesim/model/target.hpp"

namespace tilesim::test {

/// A built-in codelet with one instruction changed.
struct Mutant {
  Codelet codelet;
  /// "Dropout<half>: add $m0, $m0, -2 (1) => nop", for the first instruction that reads so.
  std::string name;
  std::string place;  // "grains.inc:93"
};

/// The codelet, as its own disassembly for that target. A mutant differs from this in one place.
Codelet flattened(const Codelet& codelet, const Target& target);

/// One mutant for each instruction in the built-in sources, or for a seeded one in `oneIn` of them.
/// The instruction is removed, becomes the next with the same operands, or has one operand moved
/// on by one. Where several codelets share it, the mutant is in one of them. All of them assemble.
/// No mutant is in two sets, so an instruction with few possible changes is in only the first few.
std::vector<Mutant> builtinMutants(const Target& target, std::uint32_t oneIn, unsigned set);

}  // namespace tilesim::test
