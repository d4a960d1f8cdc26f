#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "assembler/object.hpp"

/// Mnemonics are given in lower case.
namespace tilesim::assembly {

/// True for real instructions and pseudo-instructions.
bool isMnemonic(std::string_view name);
void considerMnemonics(Suggestion& suggestion);

/// The real instructions that a statement stands for: one, or for `ldconst` perhaps two.
std::vector<WrittenInstruction> parseInstruction(std::string_view mnemonic,
                                                 std::string_view operands, const Scope& scope);

/// For messages: each form of the pseudo-instruction, on a new line.
std::string usageOfPseudo(std::string_view mnemonic);

}  // namespace tilesim::assembly
