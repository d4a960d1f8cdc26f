#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "tilesim/sim/graph.hpp"
#include "tilesim/sim/program.hpp"

// Matrix products on the matrix unit. docs/reference/matmul.md gives the order of the additions.
namespace tilesim {

struct MatmulOptions {
  /// The type of the running sums: float or half. Floats take only float. The default is float, but
  /// half for quarters, whose unit has no other: to give them float, they are first cast to half,
  /// scale and all, and lose what half cannot hold.
  std::optional<Type> partials;
  /// Cuts each sum into this many parts, or as nearly as whole blocks of 32 bytes allow. That fixes
  /// the order of the additions, whatever the chip's memory. By default the planner chooses.
  std::optional<std::size_t> parts;
};

/// NumPy's `matmul` of two floats, two halves or, on the ipu21, two quarters, whose scales must add
/// up to between -32 and 31. The operands may lie anywhere; steps of the program rearrange them.
/// The result is a new variable, which is half for quarters. It is mapped linearly, but a large one
/// may stay on the tiles that summed it.
Tensor matmul(Graph& graph, const Tensor& x, const Tensor& y, program::Sequence& program,
              const MatmulOptions& options = {}, const std::string& name = "matmul");

enum class MatmulSide : std::uint8_t { X, Y };

/// A new, mapped variable for one side of that product, in a layout that needs no rearranging. It
/// is mapped linearly instead if it is broadcast, or if that layout would be mostly padding.
Tensor addMatmulInput(Graph& graph, MatmulSide side, Type type, const Shape& x, const Shape& y,
                      const MatmulOptions& options = {}, const std::string& name = "operand");

}  // namespace tilesim
