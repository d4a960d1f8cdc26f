#pragma once

#include <span>
#include <vector>

#include "run/vertex_state.hpp"

namespace tilesim {

/// What each tile has of one buffer or struct, from tile 0. Each is of rank 1, and unbroken.
using TileParts = std::vector<Tensor>;

/// Fills in the fields of the vertices, of which the nth is on tile n, and lays out the structs on
/// those tiles. The codelet's fields are those of `declareFields`. Returns the structs' bytes.
std::vector<TileParts> bindState(Graph& graph, const Codelet& codelet,
                                 std::span<const VertexRef> vertices, const VertexState& state,
                                 std::span<const CodeletBuffer> buffers,
                                 std::span<const TileParts> parts);

}  // namespace tilesim
