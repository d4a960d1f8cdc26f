#pragma once

#include <span>

#include "tilesim/isa/instruction.hpp"

namespace tilesim {

// The instruction table, in parts. Each row sits in one file with its behaviour.
std::span<const Opcode> integerInstructions();
std::span<const Opcode> permuteInstructions();
std::span<const Opcode> memoryInstructions();
std::span<const Opcode> controlInstructions();
std::span<const Opcode> csrInstructions();
std::span<const Opcode> arithmeticInstructions();
std::span<const Opcode> comparisonInstructions();
std::span<const Opcode> conversionInstructions();
std::span<const Opcode> functionInstructions();
std::span<const Opcode> randomInstructions();
std::span<const Opcode> accumulatorInstructions();

}  // namespace tilesim
