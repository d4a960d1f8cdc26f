#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/footprints.hpp"
#include "compiler/memory_plan.hpp"
#include "compiler/moves.hpp"
#include "compiler/static_data.hpp"
#include "compiler/variable_places.hpp"
#include "graph/graph_data.hpp"
#include "tilesim/codelets/code_image.hpp"
#include "tilesim/sim/program.hpp"

namespace tilesim {

/// What the steps of one compilation share.
struct Compilation {
  explicit Compilation(const GraphData& source);

  /// The copy codelet follows the graph's own in `code`.
  std::size_t copyCodelet() const { return graph.codelets.size(); }

  const GraphData& graph;
  TileParameters tile;
  CodeImage code;
  std::vector<StateLayout> layouts;  // Of the graph's codelets.
  MemoryPlan memory;
  StaticData data;
  VariablePlaces variables;
  Footprints footprints;
};

/// Whole words, from one tile to another.
struct Send {
  Place source;
  Place destination;
  std::size_t words;
};

/// A `Superstep` without its addresses.
struct PlannedStep {
  std::vector<Send> sends;
  std::string exchangeName;
  std::vector<Place> vertexTables;  // By rising tile.
  std::string computeName;
  /// The bool that a branch or loop tests, which is sent to every tile.
  std::optional<Place> predicate;
  std::optional<program::CrossReplicaCopy> link;

  bool isEmpty() const { return sends.empty() && vertexTables.empty() && !predicate && !link; }
};

/// A vertex, as the supervisor sees it.
struct Launch {
  VertexKind kind;
  Address entry;
  Place state;
  /// Single-worker vertices run together only with others of the same wave.
  unsigned wave = 0;
  std::optional<Fallback> fallback;
  std::size_t vertex = 0;  // Its index in the graph.
};

/// Writes the table that runs these vertices of one tile. Single-worker vertices go first, by wave;
/// otherwise the older vertex does.
Place addVertexTable(Compilation& compilation, BlockId block, std::span<Launch> launches);

/// Plans the exchange and then the copy vertices that carry out the moves, which must not write
/// what any of them reads or writes.
PlannedStep planTransfer(Compilation& compilation, const std::vector<Move>& moves,
                         std::string exchangeName, std::string computeName);

// These check a program step and plan its supersteps, some of which may be empty.

std::vector<PlannedStep> planComputeSet(Compilation& compilation, const VertexSet& computeSet);

PlannedStep planCopy(Compilation& compilation, const program::Copy& copy);

/// The steps of some programs, and the orders in which they run.
struct PlannedPrograms {
  std::vector<PlannedStep> steps;
  std::vector<std::vector<ScheduleItem>> routines;
  std::vector<std::vector<ScheduleItem>> programs;
};

/// A compute set or the body of a call is planned once, however often it runs.
PlannedPrograms planPrograms(Compilation& compilation, std::span<const program::Program> programs);

}  // namespace tilesim
