#pragma once

#include <span>
#include <string>
#include <string_view>

#include "assembler/object.hpp"

namespace tilesim::assembly {

/// The rows of the instruction table with this mnemonic, which is in lower case.
std::span<const Opcode* const> rowsOf(std::string_view mnemonic);

/// Picks the row and form that take the operands. Fails with the forms that there are.
Instruction match(const WrittenInstruction& written, const Symbols& symbols);

/// For messages: "$aN:N+1", or "0..4095".
std::string describe(const OperandShape& shape);

/// True for registers of the right file, number and broadcast.
bool takesRegisters(const OperandShape& shape, const Operand& operand);

}  // namespace tilesim::assembly
