#pragma once

#include <cstddef>
#include <string>

#include "tilesim/sim/tensor.hpp"

namespace tilesim {

/// "[2, 3]"
std::string describeShape(const Shape& shape);

/// Throws if there are more elements or dimensions than a view may have.
std::size_t countElements(const Shape& shape);

}  // namespace tilesim
