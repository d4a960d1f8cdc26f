#pragma once

#include <optional>

#include "tilesim/sim/tensor.hpp"

namespace tilesim {

/// The shape that both broadcast to by NumPy's rules, if there is one.
std::optional<Shape> commonShape(Shape first, Shape second);

}  // namespace tilesim
