#pragma once

#include <cstdint>
#include <string_view>

#include "assembler/scope.hpp"

namespace tilesim::assembly {

Expression parseExpression(std::string_view text, const Scope& scope);

/// For directives, which cannot wait for later definitions.
inline std::int64_t parseConstant(std::string_view text, const Scope& scope) {
  return scope.symbols.numberOf(parseExpression(text, scope));
}

/// The same, for an operand that may be left out.
inline std::int64_t parseConstant(std::string_view text, const Scope& scope,
                                  std::int64_t otherwise) {
  return text.empty() ? otherwise : parseConstant(text, scope);
}

}  // namespace tilesim::assembly
