#pragma once

#include <map>
#include <string>
#include <string_view>

#include "assembler/statements.hpp"
#include "assembler/symbols.hpp"

namespace tilesim::assembly {

/// What the mode directives have set.
struct Mode {
  ContextKind context = ContextKind::Worker;
  bool checksBundles = true;
  bool checksContext = true;
  bool checksOperands = true;
  bool checksRepeats = true;
  bool optimises = false;
};

constexpr std::string_view directiveFor(ContextKind context) {
  return context == ContextKind::Worker ? ".worker" : ".supervisor";
}

/// All that gives the text of the current statement its meaning.
struct Scope {
  Symbols& symbols;
  Budget& budget;
  /// What `.eqv` has defined: expressions that are worked out anew at each use.
  std::map<std::string, std::string, std::less<>> formulas;
  std::map<std::string, Operand, std::less<>> aliases;
  Mode mode;
  Value here;  // Written as a dot.
  Origin origin;
};

}  // namespace tilesim::assembly
