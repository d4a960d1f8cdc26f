#pragma once

#include <cstdint>
#include <optional>

#include "tilesim/golden/chip.hpp"
#include "tilesim/golden/generic_format.hpp"
#include "tilesim/golden/layout.hpp"

namespace tilesim::golden {

enum class RoundMode : std::uint8_t { RN, RU, RD, RZ, RA, SR, SX, RO };

enum class FewBitScheme : std::uint8_t { Truncate, HalfStep, NearestEven };

enum class Density : std::uint8_t {
  Uniform,
  Normal,
  TruncatedNormal,
  Laplace,
  TruncatedLaplace,
  Logistic,
  TruncatedLogistic,
  LogitNormal,
  TruncatedLogitNormal,
  Bernoulli,
};

struct Noise {
  Density density = Density::Uniform;
  double offset = 0;
  double scale = 0;
  double min = 0;
  double max = 0;
  double truncationProbability = 0;
};

struct Rounding {
  RoundMode mode = RoundMode::RN;
  bool saturate = false;
  int randomBits = 23;  // For SX, as are the next two.
  FewBitScheme scheme = FewBitScheme::Truncate;
  std::optional<Noise> noise;
};

/// What x becomes if its magnitude is rounded down, or else up: overflow, flushing and all.
double roundedResult(const GenericFormat& format, const Rounding& rounding, double x, bool up);

/// The chance that the magnitude is rounded up. It is exact but for the continuous densities,
/// where it is that of the ideal law.
double upProbability(const GenericFormat& format, const Rounding& rounding, double x);

/// From float or half to float or half. A NaN keeps its sign. Any `randomBits`, a uint32 for each
/// element, stand in for the draws of SR and SX.
Array quantise(Chip& chip, const Layout& layout, const Array& input, const GenericFormat& format,
               const Rounding& rounding, Type type, const Array* randomBits = nullptr);

}  // namespace tilesim::golden
