#pragma once

#include <span>
#include <string_view>

#include "assembler/emitter.hpp"

namespace tilesim::assembly {

/// A directive that does not change which statements are read.
struct Directive {
  std::string_view name;
  void (*run)(std::string_view operands, Emitter& emitter, Scope& scope);
};

std::span<const Directive> directives();

/// `name` is in lower case.
const Directive* findDirective(std::string_view name);

}  // namespace tilesim::assembly
