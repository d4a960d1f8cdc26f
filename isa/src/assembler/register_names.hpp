#pragma once

#include <optional>
#include <string_view>

#include "assembler/scope.hpp"
#include "assembler/text.hpp"
#include "tilesim/isa/aliases.hpp"

namespace tilesim::assembly {

/// One that needs no alias. The name has no dollar sign.
std::optional<Operand> builtInRegister(std::string_view name);

/// Applies what follows a colon: a broadcast, or the last register of a pair or quad.
Operand qualified(Operand operand, std::string_view qualifier);

/// Takes a register, pair or quad, with any broadcast. Leaves the cursor alone if there is none.
std::optional<Operand> takeRegister(Cursor& cursor, const Scope& scope);

/// The number that "$name" stands for where it is not a register: the low byte of a CSR's index.
unsigned csrOperand(std::string_view name, const Scope& scope);

/// `.alias name, $m3`
AliasTable::Definition defineAlias(std::string_view name, std::string_view target, Scope& scope);

}  // namespace tilesim::assembly
