#pragma once

#include <random>

#include "support/host_array.hpp"

namespace tilesim {

/// Random elements, many of them the special values and the borderline cases of their type.
HostArray awkwardValues(Type type, const Shape& shape, std::mt19937_64& random);

}  // namespace tilesim
