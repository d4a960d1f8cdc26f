#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tilesim/isa/error.hpp"
#include "tilesim/isa/program.hpp"

namespace tilesim {

struct Source;

/// Finds the file that `.include "name"` asks for, in the file called `includer`.
using IncludeFinder =
    std::function<std::optional<Source>(std::string_view name, std::string_view includer)>;

/// One assembly file. Its labels are its own unless it declares them `.globl`.
struct Source {
  std::string name;
  std::string text;
  SymbolTable symbols;  // Defined before the first line.
  /// For this file and those that it includes. It is asked before that of the options.
  IncludeFinder include;
};

struct AssemblyOptions {
  /// Defined in every source.
  SymbolTable symbols;
  IncludeFinder include;
  /// Each of these is linked, after the sources, only if it defines a symbol that they lack.
  std::vector<Source> library = {};
};

/// Its message starts with the file and line: "update.S:12: ...".
class AssemblyError : public Error {
 public:
  using Error::Error;
};

/// Assembles the sources and links them, in order, into one program.
Program assemble(std::span<const Source> sources, const AssemblyOptions& options = {});

}  // namespace tilesim
