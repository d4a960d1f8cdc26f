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

// Each has a file of its own.
std::span<const Directive> dataDirectives();
std::span<const Directive> sectionDirectives();

/// `name` is in lower case.
const Directive* findDirective(std::string_view name);
void considerDirectives(Suggestion& suggestion);

/// `name = value`, where the name may be the dot.
void assign(std::string_view name, std::string_view value, Emitter& emitter, Scope& scope);
/// `name == value`, which is worked out anew at each use.
void defineFormula(std::string_view name, std::string_view value, Scope& scope);

}  // namespace tilesim::assembly
