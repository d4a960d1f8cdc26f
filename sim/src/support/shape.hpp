#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tilesim/isa/error.hpp"
#include "tilesim/isa/type.hpp"

namespace tilesim {

using Shape = std::vector<std::size_t>;

/// "[2, 3]"
std::string describeShape(const Shape& shape);

/// Throws if there are more elements or dimensions than a view may have.
std::size_t countElements(const Shape& shape);

}  // namespace tilesim
