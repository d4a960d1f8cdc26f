#pragma once

#include <optional>

#include "tilesim/codelets/quantise.hpp"

namespace tilesim {

struct AccumulateVariant {
  Type terms = Type::Float;  // Or half.
  bool dot = false;          // Each term is first multiplied by a factor.
  /// From floats to floats, and not RZ by magic. Without it, the tile's own unit rounds to half.
  std::optional<QuantiseVariant> rounding;
};

/// Its file, accumulate.S, describes the fields.
Codelet accumulateCodelet(const AccumulateVariant& variant);

}  // namespace tilesim
