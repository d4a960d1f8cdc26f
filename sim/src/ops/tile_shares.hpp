#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tilesim/sim/graph.hpp"

namespace tilesim {

/// The tiles that hold something of a mapping, in rising order.
std::vector<unsigned> tilesOf(const TileMapping& mapping);

/// The tensors of a step that works element by element.
struct SharedOut {
  Connection output;
  /// Each has as many elements as the output. A vertex gets those with the same flat indices.
  std::vector<Connection> inputs;
  /// Every vertex gets all of these.
  std::vector<Connection> parameters;
};

/// Adds a vertex on each tile of the mapping, for those elements in that order. `codeletFor` is
/// given their number.
std::vector<VertexRef> addVertexPerTile(
    Graph& graph, ComputeSet computeSet, const TileMapping& mapping, const SharedOut& fields,
    const std::function<std::string_view(std::size_t)>& codeletFor);

// An operation that needs a temporary works through each tile's share a chunk at a time, so that
// its inputs and outputs can fill most of the chip.

/// How much of a tile an operation's temporaries may take.
inline std::size_t temporaryBytes(const Target& target) { return target.memoryBytes / 12; }

/// Cuts each tile's share into chunks of `length` elements, and a last one of fewer than
/// `length + least`. That has at least `least`, unless it is the only one. All tiles end together,
/// in the last mapping.
std::vector<TileMapping> splitIntoChunks(TileMapping mapping, std::size_t length,
                                         std::size_t least);

/// The chunks for a step into `result`, in memory order. It needs `bufferBytes` for each element,
/// and a copy of each input that lies elsewhere. The workers get the same elements as they would
/// without chunks, and so draw the same bits for them.
std::vector<TileMapping> chunksFor(const Graph& graph, const Tensor& result,
                                   std::span<const Tensor> inputs, std::size_t bufferBytes = 0);

/// A view shaped like `result`, in which all the chunks of a tile use the same memory.
Tensor addChunkBuffer(Graph& graph, Type type, const Tensor& result,
                      std::span<const TileMapping> chunks, const std::string& name);

}  // namespace tilesim
