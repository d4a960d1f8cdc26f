#pragma once

#include <cstddef>
#include <span>
#include <variant>
#include <vector>

#include "tilesim/sim/tensor.hpp"

// The ways to see elements in another order, on the tiles and on the host.
namespace tilesim::ir {

/// Axis i of the result is axis `axes[i]` of the source.
struct Transpose {
  std::vector<unsigned> axes;
};

/// Broadcasts the source to this shape.
struct Expand {
  Shape shape;
};

/// These parts of an axis, one after another.
struct Take {
  unsigned axis;
  std::vector<Interval> parts;

  /// Adds one index, to the last part if it follows on.
  void append(std::size_t index);
};

/// The only one that has several sources.
struct Concat {
  unsigned axis;
};

using Arrangement = std::variant<Transpose, Expand, Take, Concat>;

/// Refuses sources that do not go together.
Shape arrangedShape(const Arrangement& arrangement, std::span<const Shape> sources);

/// Whether it has one source, and names none of its elements twice.
bool isOneToOne(const Arrangement& arrangement);

/// The result must not be empty.
Tensor arrange(const Arrangement& arrangement, std::span<const Tensor> sources);

/// The same on the host. It shares no code with the tensors' views, so it can check them.
void arrange(const Arrangement& arrangement, std::span<const Shape> shapes,
             std::span<const std::span<const std::byte>> sources, std::span<std::byte> result);

}  // namespace tilesim::ir
