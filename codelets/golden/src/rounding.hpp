#pragma once

#include "format.hpp"
#include "tilesim/golden/chip.hpp"

// How the chip rounds. Numbers travel as doubles, which hold every float, half and quarter.
namespace tilesim::golden {

/// A float subnormal counts as zero of the same sign, going into an operation and coming out.
double flushSubnormal(double value);

/// Nearest even. Overflow gives infinity, and a subnormal result is flushed.
template <typename Real>
double toFloat(Real value) {
  return flushSubnormal(static_cast<float>(value));
}

/// To half or quarter, nearest even. Overflow gives the largest value or NaN, and infinity NaN.
double narrow(const Format& format, double value, bool nanOnOverflow);

/// To half by way of float, adding the lane's part of `draw` to the bits that are dropped.
double narrowStochastically(double value, const Draw& draw, unsigned lane,
                            const Parameters& parameters);

}  // namespace tilesim::golden
