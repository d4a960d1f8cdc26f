#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "compiler/footprints.hpp"
#include "compiler/memory_plan.hpp"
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
  /// It is sent to every tile.
  std::optional<Place> predicate;
  std::optional<program::CrossReplicaCopy> link;

  bool isEmpty() const { return sends.empty() && vertexTables.empty() && !predicate && !link; }
};

}  // namespace tilesim
