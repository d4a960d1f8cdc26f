#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "assembler/diagnostics.hpp"

namespace tilesim::assembly {

/// Trimmed, never empty, and without comments.
struct Statement {
  enum class Kind : std::uint8_t {
    Label,  // The text ends with the colon.
    OpenBundle,
    CloseBundle,
    Command,  // An instruction, a directive or a use of a macro.
  };
  Kind kind;
  std::string text;
  SourceLocation location;
};

/// Counts what one source expands to, so that an endless expansion stops at a limit.
class Budget {
 public:
  void spendStatement();
  void spendText(std::size_t bytes);
  void spendInclude();

 private:
  std::size_t statements_ = 0;
  std::size_t bytes_ = 0;
  std::size_t includes_ = 0;
};

/// The statements of a file, located as its line markers say.
std::vector<Statement> readStatements(const Source& source, Diagnostics& diagnostics,
                                      Budget& budget);

/// Appends the statements of one line that has no comments.
void splitLine(std::string_view line, SourceLocation location, Budget& budget,
               std::vector<Statement>& statements);

}  // namespace tilesim::assembly
