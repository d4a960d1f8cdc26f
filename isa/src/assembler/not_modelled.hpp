#pragma once

#include <string_view>

namespace tilesim::assembly {

/// Fails if `name` is an instruction or a "$register" that only the real chip has.
void refuseIfNotModelled(std::string_view name);

/// The same for an instruction that we have, written with an $a destination that we lack.
void refuseIfAuxFormNotModelled(std::string_view mnemonic);

}  // namespace tilesim::assembly
