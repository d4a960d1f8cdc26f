#pragma once

#include "cli/arguments.hpp"

namespace tilesim::cli {

enum class ExitStatus : int {
  Done = 0,
  Failed = 1,  // A mismatch, or a simulated fault.
  BadInput = 2,
};

// Each takes the words after its own name.
ExitStatus runCommand(Words words);
ExitStatus execCommand(Words words);
ExitStatus verifyCommand(Words words);
ExitStatus asmCommand(Words words);
ExitStatus infoCommand(Words words);

/// Prints the text, and so ends a command.
ExitStatus done(std::string_view text);

}  // namespace tilesim::cli
