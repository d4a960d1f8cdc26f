#pragma once

#include <cstdint>
#include <string_view>

#include "tilesim/isa/memory_map.hpp"

namespace tilesim {

/// The built-in codelet that moves data within a tile. Its one field points at a table: for each
/// worker, the byte offset of a list in the table, and then the lists. A list is some `CopyPiece`s
/// and then the address of the label `kCopyEnd`.
inline constexpr std::string_view kCopyCodelet = "Copy";
inline constexpr std::string_view kCopyEnd = "end";

/// One of the codelet's loops.
struct CopyRoutine {
  std::string_view label;
  unsigned unitBytes;
  unsigned slotsPerUnit;
};

inline constexpr CopyRoutine kCopyDoubleWords{"doubleWords", 8, 2};
inline constexpr CopyRoutine kCopyWords{"words", 4, 2};
/// From consecutive bytes that start inside a word.
inline constexpr CopyRoutine kCopyShiftedWords{"shiftedWords", 4, 5};
/// These two read, change and write whole words, so workers must not share a destination word.
inline constexpr CopyRoutine kCopyHalfWords{"halfWords", 2, 9};
inline constexpr CopyRoutine kCopyBytes{"bytes", 1, 9};

struct CopyPiece {
  static constexpr std::uint32_t kMaxCount = 65535;

  Address routine = 0;
  std::uint32_t count = 0;  // In the routine's units, as are the strides.
  Address source = 0;
  Address destination = 0;
  std::uint32_t sourceStride = 1;
  std::uint32_t destinationStride = 1;
};

}  // namespace tilesim
