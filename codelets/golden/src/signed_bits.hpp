#pragma once

#include <cmath>

#include "format.hpp"

// Casts to other formats work on bits, so they see what arithmetic would lose: float subnormals,
// and the sign of a NaN.
namespace tilesim::golden {

inline std::uint64_t signBitOf(const Array& array) {
  return std::uint64_t{1} << (8 * sizeOf(array.type()) - 1);
}

inline double rawValue(const Array& array, std::size_t index) {
  const std::uint64_t bits = array.bits(index);
  const double value = formatOf(array.type()).decode(static_cast<std::uint32_t>(bits));
  return std::copysign(value, (bits & signBitOf(array)) != 0 ? -1 : 1);
}

inline void setRawValue(Array& array, std::size_t index, double value) {
  array.setValue(index, std::abs(value));
  if (std::signbit(value)) array.setBits(index, array.bits(index) | signBitOf(array));
}

}  // namespace tilesim::golden
