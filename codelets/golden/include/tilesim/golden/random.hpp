#pragma once

#include <numbers>
#include <optional>

#include "tilesim/golden/array.hpp"
#include "tilesim/golden/chip.hpp"
#include "tilesim/golden/layout.hpp"

// With a seed, an operation runs from that seed and then puts every generator back as it was.
// Without one, it draws from the generators as they are and leaves them advanced.
//
// `layout` is that of the reference tensor. Results made from nothing but a layout have rank 1.
namespace tilesim::golden {

/// Float, half or int32, on the closed interval.
Array uniform(Chip& chip, const std::optional<Seed>& seed, const Layout& layout, Type type,
              double min, double max);

/// Float, half or int32. The final cast is outside the seed's reach: to half, under stochastic
/// rounding, it advances the generators even when a seed is given.
Array logUniform(Chip& chip, const std::optional<Seed>& seed, const Layout& layout, Type type,
                 double min, double max, double base = std::numbers::e);

/// Float, half or int32.
Array bernoulli(Chip& chip, const std::optional<Seed>& seed, const Layout& layout, Type type,
                double probability);

/// Float or half.
Array normal(Chip& chip, const std::optional<Seed>& seed, const Layout& layout, Type type,
             double mean, double stddev);

/// Float or half, within `alpha` deviations of the mean.
Array truncatedNormal(Chip& chip, const std::optional<Seed>& seed, const Layout& layout, Type type,
                      double mean, double stddev, double alpha);

/// Float or half. Where the input and the output live does not affect the values.
Array dropout(Chip& chip, const std::optional<Seed>& seed, const Layout& layout, const Array& input,
              double keep, double scale);

/// Float or half. The mask broadcasts to the input. When `keep` is 1 there is no mask, and the
/// operation is one multiplication of the input by `scale`.
Array shapedDropout(Chip& chip, const std::optional<Seed>& seed, const Layout& maskLayout,
                    const Shape& maskShape, const Layout& inputLayout, const Array& input,
                    double keep, double scale);

}  // namespace tilesim::golden
