#pragma once

#include <deque>

#include "assembler/object.hpp"

namespace tilesim::assembly {

/// Places the sections, resolves the symbols between objects, and picks and checks each
/// instruction.
Program link(std::deque<Object>& objects, const Diagnostics& diagnostics);

}  // namespace tilesim::assembly
