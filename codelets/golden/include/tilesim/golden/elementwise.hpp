#pragma once

#include <cstdint>

#include "tilesim/golden/array.hpp"
#include "tilesim/golden/chip.hpp"
#include "tilesim/golden/layout.hpp"

// `layout` is that of the result. It decides which worker rounds which element, so it matters only
// to half results under stochastic rounding. Operands broadcast as in NumPy.
namespace tilesim::golden {

/// The host converts `value` once, by IEEE rules, so subnormals and infinities survive. A quarter
/// value instead travels as a float and is cast on the tile. A long double holds any 64-bit
/// integer.
Array fill(const Chip& chip, Type type, const Shape& shape, long double value,
           std::uint8_t metadata = 0);

/// Reals become integers by truncating and clamping, NaN giving 0, and integers narrow by
/// wrapping. A quarter result, described by `metadata`, overflows as a half does.
Array cast(Chip& chip, const Layout& layout, const Array& source, Type type,
           std::uint8_t metadata = 0);

/// Float, half or int32, which wraps.
Array add(Chip& chip, const Layout& layout, const Array& x, const Array& y);
Array subtract(Chip& chip, const Layout& layout, const Array& x, const Array& y);
Array multiply(Chip& chip, const Layout& layout, const Array& x, const Array& y);

/// Float or half. Halves are divided as floats, and then rounded.
Array divide(Chip& chip, const Layout& layout, const Array& x, const Array& y);
/// Int32, towards zero. Dividing by zero gives zero.
Array quotient(const Chip& chip, const Array& x, const Array& y);

/// Float, half or int32. A NaN in either gives NaN, and -0 is below +0.
Array maximum(const Chip& chip, const Array& x, const Array& y);
Array minimum(const Chip& chip, const Array& x, const Array& y);

/// Float, half or int32, to bool.
Array equal(const Chip& chip, const Array& x, const Array& y);
Array less(const Chip& chip, const Array& x, const Array& y);
Array less(const Array& x, const Array& y);

/// Over the dimensions that are marked, in the library's order of additions.
Array sum(Chip& chip, const Layout& layout, const Array& x, const std::vector<bool>& isSummed);

/// The largest over those dimensions. Halves are compared as floats, and cast back.
Array reduceMax(Chip& chip, const Layout& layout, const Array& x,
                const std::vector<bool>& isReduced);

/// Axis i of the result is axis `axes[i]` of x.
Array transpose(const Chip& chip, const Array& x, const std::vector<unsigned>& axes);

/// Float, half or int32.
Array negate(const Chip& chip, const Array& x);
Array relu(const Chip& chip, const Array& x);

/// Float or half, correctly rounded.
Array exp(const Chip& chip, const Array& x);
Array log(const Chip& chip, const Array& x);
Array sigmoid(const Chip& chip, const Array& x);
Array tanh(const Chip& chip, const Array& x);
/// Float or half. A half's root is taken as a float, and then rounded.
Array sqrt(Chip& chip, const Layout& layout, const Array& x);

/// The bits of x where the condition is true, and elsewhere those of y.
Array where(const Chip& chip, const Array& condition, const Array& x, const Array& y);

/// Float, half or int32: `high` where x is above it, and elsewhere the larger of x and `low`.
Array clamp(const Chip& chip, const Array& x, const Array& low, const Array& high);
Array clamp(const Array& x, const Array& low, const Array& high);

}  // namespace tilesim::golden
