#pragma once

#include <iosfwd>
#include <memory>

#include "tilesim/traces/trace.hpp"

namespace tilesim {

/// Writes a VCD file of the signals of some tiles, which must be among
/// `SimulationOptions::clocked`. It shows tile 0 by default. The stream must outlive the trace.
std::unique_ptr<Trace> makeWaveform(std::ostream& out, const TraceFilter& filter = {});

}  // namespace tilesim
