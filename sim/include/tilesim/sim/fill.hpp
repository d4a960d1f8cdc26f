#pragma once

#include <span>
#include <string>

#include "tilesim/sim/graph.hpp"
#include "tilesim/sim/program.hpp"

// Sets elements of any type to one value, and changes no byte beside them. The host converts the
// value once, and refuses one that an integer type cannot hold exactly. A quarter value travels as
// a float, and the tile encodes it as the tensor's metadata says at that time.
namespace tilesim {

/// Adds a step in which each tile fills the elements that it holds.
void fill(Graph& graph, const Tensor& tensor, program::Sequence& program, Scalar value,
          const std::string& name = "fill");

/// Adds vertices on one tile for these intervals of flat indices, wherever the elements are.
void fill(Graph& graph, const Tensor& tensor, std::span<const Interval> intervals, unsigned tile,
          ComputeSet computeSet, Scalar value);

/// The same for the whole tensor, including the elements on other tiles.
void fill(Graph& graph, const Tensor& tensor, unsigned tile, ComputeSet computeSet, Scalar value);

/// The same for each tile's intervals.
void fill(Graph& graph, const Tensor& tensor, const TileMapping& mapping, ComputeSet computeSet,
          Scalar value);

}  // namespace tilesim
