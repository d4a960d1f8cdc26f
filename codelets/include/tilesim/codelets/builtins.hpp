#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "tilesim/codelets/codelet.hpp"

namespace tilesim {

/// Every codelet that comes with the library, sorted by name.
std::span<const Codelet> builtinCodelets();

/// Throws an `Error` if none has that name.
const Codelet& builtinCodelet(std::string_view name);

/// One of the library's assembly files, such as "copy.S", with the symbols that select a variant.
Source builtinSource(std::string_view file, SymbolTable symbols = {});
std::optional<Source> findBuiltinSource(std::string_view file);

/// Our versions of the Poplar SDK's headers for assembly, such as "poplar/TileConstants.hpp".
std::vector<Source> sdkHeaders();

}  // namespace tilesim
