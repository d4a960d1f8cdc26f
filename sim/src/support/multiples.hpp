#pragma once

#include <cstddef>

namespace tilesim {

constexpr std::size_t ceilDiv(std::size_t value, std::size_t divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

constexpr std::size_t roundUp(std::size_t value, std::size_t multiple) {
  return ceilDiv(value, multiple) * multiple;
}

}  // namespace tilesim
