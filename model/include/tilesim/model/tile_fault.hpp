#pragma once

#include <string>

#include "tilesim/isa/error.hpp"
#include "tilesim/isa/fault.hpp"
#include "tilesim/isa/memory_map.hpp"
#include "tilesim/model/ids.hpp"

namespace tilesim {

/// Why a tile halted, and where.
struct FaultReport {
  Fault fault;
  TileId tile;
  ContextId context;
  Cycles cycle;
  Address pc;
  std::string source;  // "file:line", or empty where there is no instruction.
  std::string instruction;

  bool operator==(const FaultReport&) const = default;
};

/// One line that names the tile, context, cycle, source line and cause.
std::string describe(const FaultReport& report);

/// Ends a run in which a tile halted. It reports the lowest-numbered one.
class TileFault : public Error {
 public:
  TileFault(const FaultReport& report, const std::string& step);
  /// The same, on one chip of several.
  TileFault(const TileFault& fault, unsigned replica);

  const FaultReport& report() const { return report_; }

 private:
  FaultReport report_;
};

/// Ends a run that was stopped through `SimulationOptions::stop`.
class Interrupted : public Error {
 public:
  Interrupted() : Error("the simulation was interrupted") {}
};

}  // namespace tilesim
