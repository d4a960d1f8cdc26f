#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/stepper.hpp"

namespace tilesim {

/// A 32-bit word of a tile's state, as one context sees it.
struct NamedRegister {
  enum class Kind : std::uint8_t { Own, Shared, Csr };

  std::string name;  // With its dollar sign.
  Kind kind;
  unsigned index;  // A `Register`, the `TileRegister` of a weight, or that of the CSR.

  std::uint32_t read(const Stepper& tile, ContextId context) const;
  /// Throws an `Error` if it is read-only.
  void write(Stepper& tile, ContextId context, std::uint32_t value) const;
};

/// With memory, these are all the data that a program can see. The CSRs come last.
std::vector<NamedRegister> namedRegisters(const Stepper& tile, ContextKind context);

/// Takes any letter case, with or without the dollar sign, and synonyms such as $lr.
const NamedRegister* findRegister(std::span<const NamedRegister> registers, std::string_view name);

/// As the assembler reads "m3", "lr" or "a0:1".
std::optional<Operand> parseRegisters(std::string_view name);

std::string nameOf(TileRegister r);

}  // namespace tilesim
