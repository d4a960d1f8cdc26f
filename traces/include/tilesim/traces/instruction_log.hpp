#pragma once

#include <iosfwd>
#include <memory>

#include "tilesim/traces/annotated_source.hpp"
#include "tilesim/traces/trace.hpp"

namespace tilesim {

/// Writes a line for each bundle issued, with all that it did. The text is the same however the
/// tiles were simulated. It shows tile 0 by default. The stream must outlive the trace.
std::unique_ptr<Trace> makeInstructionLog(std::ostream& out, const TraceFilter& filter = {});

/// The same for people to read, with source lines in place of addresses, and floats as numbers.
std::unique_ptr<Trace> makeReadableLog(std::ostream& out, SourceFinder find,
                                       const TraceFilter& filter = {});

}  // namespace tilesim
