#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "compiler/footprints.hpp"
#include "compiler/static_data.hpp"
#include "compiler/variable_places.hpp"
#include "tilesim/codelets/code_image.hpp"
#include "tilesim/isa/aliases.hpp"
#include "tilesim/model/schedule.hpp"
#include "tilesim/sim/program.hpp"

namespace tilesim {

class Engine;

/// All that a chip needs to run some programs of a graph, and that the host needs to reach its
/// data.
struct Executable {
  static std::shared_ptr<const Executable> of(const Engine& engine);

  std::shared_ptr<const Program> code;
  /// The code up to here is the dispatch loop.
  Address lastDispatchAddress;
  TileParameters tile;
  std::vector<TileBytes> initialBytes;
  /// Its order is empty. Each run puts that of one of the `programs` there.
  Schedule schedule;
  std::map<SuperstepId, program::CrossReplicaCopy> links;
  std::vector<std::vector<ScheduleItem>> programs;
  /// The addresses of large blocks that most tiles have.
  std::vector<Interval> denseRanges;
  std::vector<std::uint32_t> bytesUsed;
  VariablePlaces variables;
  Footprints footprints;
  Addresses addresses;
  // For a map of a tile's memory.
  std::vector<Block> blocks;
  std::vector<std::uint32_t> bufferBytes;
};

Executable compile(const GraphData& graph, std::span<const program::Program> programs);

/// Those of the code that `compile` makes for the graph.
AliasTable findAliases(const Graph& graph);

}  // namespace tilesim
