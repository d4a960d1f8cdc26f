#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tilesim/isa/error.hpp"
#include "tilesim/isa/type.hpp"
#include "tilesim/sim/tensor.hpp"

namespace tilesim {

using Shape = std::vector<std::size_t>;

/// "[2, 3]"
std::string describeShape(const Shape& shape);

/// Throws if there are more elements or dimensions than a view may have.
std::size_t countElements(const Shape& shape);

/// The shape that both broadcast to by NumPy's rules, if there is one.
std::optional<Shape> commonShape(Shape first, Shape second);

constexpr std::size_t ceilDiv(std::size_t value, std::size_t divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

constexpr std::size_t roundUp(std::size_t value, std::size_t multiple) {
  return ceilDiv(value, multiple) * multiple;
}

}  // namespace tilesim
