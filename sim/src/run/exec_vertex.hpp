#pragma once

#include <span>
#include <vector>

#include "run/placed_buffers.hpp"

// From the state as the user wrote it to a codelet's fields, and to a vertex's connections.
namespace tilesim {

/// A field is named after its buffer where it can be, and otherwise by its place: "field3".
std::vector<Field> declareFields(std::span<const StateField> state, const PlacedBuffers& buffers);

/// `fields` are those that were declared for `state`.
void bindFields(Graph& graph, VertexRef vertex, unsigned tile, std::span<const Field> fields,
                std::span<const StateField> state, const PlacedBuffers& buffers);

}  // namespace tilesim
