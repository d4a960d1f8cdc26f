#pragma once

#include <algorithm>
#include <functional>

namespace tilesim {

/// The ideal distribution that some numbers imitate.
struct Law {
  /// The probability of a value below x.
  std::function<double(double x)> below;
  /// The distance between neighbouring values, if they are known to come in steps.
  double step = 0;
};

inline Law evenLaw(double low, double high) {
  return {[=](double x) { return std::clamp((x - low) / (high - low), 0.0, 1.0); }};
}

}  // namespace tilesim
