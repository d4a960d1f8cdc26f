#pragma once

#include <functional>

#include "cli/commands.hpp"
#include "run/debug/debugger.hpp"

namespace tilesim::cli {

/// Takes commands until `quit` or the end of the input: at a prompt if standard input is a
/// terminal, and otherwise as a script. `atEnd` is called whenever the job has run to its end, or
/// to a fault.
ExitStatus runCommandLoop(debug::Debugger& debugger, const std::function<void()>& atEnd);

}  // namespace tilesim::cli
