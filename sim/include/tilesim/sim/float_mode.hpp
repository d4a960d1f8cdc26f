#pragma once

#include <string>

#include "tilesim/sim/graph.hpp"
#include "tilesim/sim/program.hpp"

namespace tilesim {

/// How a tile computes in floating point. On a new chip everything is off.
struct FloatMode {
  /// For half results. Each rounding then draws from the worker's generator.
  bool stochasticRounding = false;
  /// A half or quarter result that overflows is NaN, and not the largest value.
  bool nanOnOverflow = false;

  /// These exceptions end the run with a `TileFault`.
  bool trapInvalid = false;
  bool trapDivideByZero = false;
  bool trapOverflow = false;

  bool operator==(const FloatMode&) const = default;
};

/// Adds a step that puts every tile in that mode, for all later steps and runs.
void setFloatMode(Graph& graph, const FloatMode& mode, program::Sequence& program,
                  std::string name = "setFloatMode");

}  // namespace tilesim
