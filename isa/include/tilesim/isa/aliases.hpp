#pragma once

#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tilesim/isa/assembler.hpp"

namespace tilesim {

/// What `.alias` has called registers, by the names without their dollar signs.
using Aliases = std::map<std::string, Operand, std::less<>>;

/// A program's aliases, for a debugger. A name may mean other registers further on.
struct AliasTable {
  using Definition = std::pair<std::string, Operand>;

  std::vector<Definition> definitions;
  /// For each bundle, those of its own source that came before it: [first, last).
  std::map<Address, std::pair<std::size_t, std::size_t>> inForce;

  Aliases at(Address bundle) const;
};

/// Assembles the sources as `assemble` does.
AliasTable findAliases(std::span<const Source> sources, const AssemblyOptions& options);

}  // namespace tilesim
