#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "assembler/statements.hpp"

namespace tilesim::assembly {

struct Parameter {
  std::string name;
  std::string defaultValue;
  bool isRequired = false;
  bool takesRest = false;
};

struct Macro {
  std::string name;
  std::vector<Parameter> parameters;
  std::vector<Statement> body;
};

/// What replaces one `\name`.
struct Binding {
  std::string_view name;
  std::string_view value;
};

/// `header` is what follows `.macro`.
Macro parseMacro(std::string_view header, std::span<const Statement> body);

/// Splits at commas, and at the spaces that are not in parentheses or beside an operator.
/// A quoted argument loses its quotes.
std::vector<std::string_view> splitArguments(std::string_view text);

/// Each character, except quotes and the spaces outside them.
std::vector<std::string_view> splitCharacters(std::string_view text);

std::vector<Binding> bindArguments(const Macro& macro, std::string_view text);

/// The statements that `body` becomes. `number` replaces `\@`.
std::vector<Statement> substitute(std::span<const Statement> body,
                                  std::span<const Binding> bindings, std::size_t number,
                                  Budget& budget);

}  // namespace tilesim::assembly
