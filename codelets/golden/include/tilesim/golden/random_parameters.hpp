#pragma once

#include <cstdint>
#include <optional>

#include "tilesim/golden/array.hpp"

// What the host works out before a random operation runs. "Float" here is the chip's, which has
// no subnormals.
namespace tilesim::golden {

/// For float and half, a sample is u * scale + offset with u in [-1/2, 1/2], and both numbers are
/// exact in the type. For int32, it is one of the `scale` integers that start at `offset`.
struct UniformParameters {
  double scale = 0;
  double offset = 0;
};

/// Keeps every sample within [min, max], however the tile rounds.
UniformParameters uniformParameters(Type type, double min, double max);

/// A sample is exp(x * lnBase) clamped to [min, max], for a float x that is uniform on
/// [logMin, logMax]. All five are floats.
struct LogUniformParameters {
  double logMin = 0;
  double logMax = 0;
  std::optional<double> lnBase;  // Nothing to multiply by when the base is e.
  double min = 0;
  double max = 0;
};

LogUniformParameters logUniformParameters(Type type, double min, double max, double base);

/// The threshold that every 16-bit field lies below.
inline constexpr std::uint32_t kKeepAll = 65536;

/// A lane is kept when its random 16-bit field lies below this.
std::uint32_t maskThreshold(double probability);

/// The nearest finite value of the type.
double dropoutScale(Type type, double scale);

/// How often truncatedNormal may redraw a grain after its first attempt.
std::uint32_t truncatedNormalRetries(double alpha);

}  // namespace tilesim::golden
