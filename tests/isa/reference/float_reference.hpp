#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "tilesim/isa/effects.hpp"
#include "tilesim/isa/instruction.hpp"

// What each floating-point instruction must do, written from the chip's manual. It shares no
// arithmetic with the simulator.
namespace tilesim::test {

using Registers = std::array<std::uint32_t, reg::kCount>;

/// What the instruction finds around its worker.
struct Surroundings {
  Generation generation = Generation::Ipu2;
  std::array<std::uint32_t, kTileRegisters> shared{};
};

struct Outcome {
  Registers registers;  // $FP_STS among them.
  bool draws = false;
  Fault fault;
};

/// Nothing, for an instruction that it does not know. `draw` is what the generator gives next.
std::optional<Outcome> referenceFor(const Instruction& instruction, const Registers& before,
                                    const Draw& draw, const Surroundings& tile);

}  // namespace tilesim::test
