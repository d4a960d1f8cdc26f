#pragma once

#include "tilesim/sim/tensor.hpp"

namespace tilesim {

/// Whether the view names an element more than once.
bool containsAliases(const Tensor& tensor);

/// Whether they have an element in common. `written` must not contain aliases.
bool overlap(const Tensor& written, const Tensor& read);

/// Whether the view names just one element, however many times.
bool isScalar(const Tensor& tensor);

}  // namespace tilesim
