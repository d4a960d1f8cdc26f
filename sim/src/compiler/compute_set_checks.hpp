#pragma once

#include "graph/graph_data.hpp"

namespace tilesim {

/// Throws unless every vertex has a tile, and something for each of its fields.
void checkComplete(const GraphData& graph, const VertexSet& set);

/// Throws if an element is written twice, or written by one vertex and read by another.
/// The set must be complete.
void checkIndependent(const GraphData& graph, const VertexSet& set);

}  // namespace tilesim
