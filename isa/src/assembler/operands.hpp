#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "assembler/object.hpp"

namespace tilesim::assembly {

/// Each is an expression, or a register with any suffix.
std::vector<WrittenOperand> parseOperands(std::span<const std::string_view> texts,
                                          const Scope& scope);

}  // namespace tilesim::assembly
