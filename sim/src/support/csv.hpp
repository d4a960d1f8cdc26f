#pragma once

#include <span>
#include <string>

namespace tilesim {

/// One record, with its line end. A cell that a spreadsheet would take for a formula gets an
/// apostrophe before it.
std::string csvLine(std::span<const std::string> cells);

}  // namespace tilesim
