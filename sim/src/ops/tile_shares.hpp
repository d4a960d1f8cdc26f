#pragma once

#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

#include "tilesim/sim/graph.hpp"

namespace tilesim {

/// The tiles that hold something of a mapping, in rising order.
std::vector<unsigned> tilesOf(const TileMapping& mapping);

/// What the vertices of an operation that works element by element are connected to.
struct SharedOut {
  /// Each tile that holds some of its elements gets one vertex, for those, in memory order.
  Connection output;
  /// Of as many elements. A vertex gets those with the same flat indices.
  std::vector<Connection> inputs;
  /// Every vertex gets all of these.
  std::vector<Connection> parameters;
};

/// `codeletFor` is given the number of elements in a tile's share.
std::vector<VertexRef> addVertexPerTile(
    Graph& graph, ComputeSet computeSet, const SharedOut& fields,
    const std::function<std::string_view(std::size_t)>& codeletFor);

}  // namespace tilesim
