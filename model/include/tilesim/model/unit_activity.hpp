#pragma once

#include <cstdint>

namespace tilesim {

/// The work of the generator, the rmask unit and the rounding unit.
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

  UnitActivity& operator+=(const UnitActivity& other);
  bool operator==(const UnitActivity&) const = default;
};

}  // namespace tilesim
