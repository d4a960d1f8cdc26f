#pragma once

#include <cstdint>

namespace tilesim {

/// The work of AMP and SLIC instructions.
struct MatrixActivity {
  std::uint64_t issues = 0;
  /// Each issue counts the units that it uses. A tile at its peak uses all 16 in every cycle.
  std::uint64_t unitIssues = 0;
  std::uint64_t macs = 0;

  MatrixActivity& operator+=(const MatrixActivity& other) {
    issues += other.issues;
    unitIssues += other.unitIssues;
    macs += other.macs;
    return *this;
  }
  bool operator==(const MatrixActivity&) const = default;
};

/// The work of the generator, the rmask unit, the rounding unit and the matrix unit.
struct UnitActivity {
  std::uint64_t draws = 0;
  std::uint64_t bitsMade = 0;  // 64 for each step of the generator.
  std::uint64_t bitsUsed = 0;  // Those that could change a result.

  std::uint64_t maskLanes = 0;
  std::uint64_t lanesCleared = 0;

  // Lanes on their way to half precision, and those whose magnitude rose or fell.
  std::uint64_t roundingLanes = 0;
  std::uint64_t roundedUp = 0;
  std::uint64_t roundedDown = 0;

  MatrixActivity matrix = {};

  UnitActivity& operator+=(const UnitActivity& other);
  bool operator==(const UnitActivity&) const = default;
};

}  // namespace tilesim
