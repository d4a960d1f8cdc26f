#pragma once

#include "tilesim/isa/type.hpp"

// The values of float and half, for the host's arithmetic. The chip's float has no subnormals.
namespace tilesim {

/// The largest finite value. It takes int32 too.
double largestOf(Type type);

/// Ties go to even, and overflow to infinity.
double nearestIn(Type type, double value);

/// The largest finite value that is not above `value`, or else minus infinity. For int32, the
/// largest integer of any size.
double floorIn(Type type, double value);

/// A closed interval.
struct Bounds {
  double min;
  double max;

  /// Inverted if it holds no value of the type.
  Bounds inwardTo(Type type) const { return {-floorIn(type, -min), floorIn(type, max)}; }
};

/// x + y without error: the nearest double, and what that lacks.
struct ExactSum {
  ExactSum(double x, double y);

  bool operator<=(double bound) const { return nearest < bound || (nearest == bound && rest <= 0); }
  bool operator>=(double bound) const { return nearest > bound || (nearest == bound && rest >= 0); }

  /// A double that `floorIn` takes to the same value as the sum.
  double forFloor() const;

  double nearest;
  double rest;
};

}  // namespace tilesim
