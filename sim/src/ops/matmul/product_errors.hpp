#pragma once

#include "ops/matmul/plan.hpp"
#include "ops/rounding_errors.hpp"

namespace tilesim {

/// Compares a result with the product of x and y in float64. Each holds the same number of
/// replicas' elements in turn. Of a large product, only evenly spaced rows are measured.
RoundingReport reportProduct(const MatmulShape& shape, const Numbers& x, const Numbers& y,
                             const HostArray& result, Type partials);

}  // namespace tilesim
