#pragma once

#include <span>

#include "assembler/object.hpp"

/// What the chip would fault on, and can be seen without running. Each check obeys the `Mode`.
namespace tilesim::assembly {

void checkInstruction(const Instruction& instruction, const Mode& mode);

/// The two instructions are in the order that they were written.
void checkBundle(const Instruction& first, const Instruction& second, const Mode& mode);

/// `bundles` are those that the section's own became, in the same order.
void checkRepeats(const Section& section, std::span<const Bundle> bundles,
                  const Diagnostics& diagnostics);

}  // namespace tilesim::assembly
