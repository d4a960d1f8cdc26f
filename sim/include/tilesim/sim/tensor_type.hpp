#pragma once

#include "tilesim/sim/tensor.hpp"

namespace tilesim {

struct TensorType {
  Type type = Type::Float;
  Shape shape;

  bool operator==(const TensorType&) const = default;
};

}  // namespace tilesim
