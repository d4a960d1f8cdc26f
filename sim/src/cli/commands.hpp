#pragma once

#include "cli/arguments.hpp"

namespace tilesim::cli {

enum class ExitStatus : int {
  Done = 0,
  Failed = 1,  // A mismatch, a difference, a finding, a failed point or a simulated fault.
  BadInput = 2,
};

// Each takes the words after its own name.
ExitStatus runCommand(Words words, const Caller& caller);
ExitStatus execCommand(Words words, const Caller& caller);
ExitStatus verifyCommand(Words words, const Caller& caller);
ExitStatus sweepCommand(Words words, const Caller& caller);
ExitStatus diffCommand(Words words, const Caller& caller);
ExitStatus asmCommand(Words words, const Caller& caller);
ExitStatus infoCommand(Words words, const Caller& caller);

/// Prints the text, and so ends a command.
ExitStatus done(std::string_view text);

}  // namespace tilesim::cli
