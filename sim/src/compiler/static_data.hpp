#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "compiler/memory_plan.hpp"

namespace tilesim {

/// Bytes that the host loads before the first run.
struct TileBytes {
  TileAddress start;
  std::vector<std::byte> bytes;
};

/// An entry address to use unless two regions end up in different memory elements, and some places
/// in interleaved memory.
struct Fallback {
  Address entry;
  Region first;
  Region second;
  std::vector<Place> interleaved;
};

/// The contents of constants, vertex states and tables, which may hold addresses not yet known.
class StaticData {
 public:
  using Linked = std::function<std::vector<std::byte>(const Addresses&)>;

  /// Fills the region with `pattern`, over and over.
  void fill(const Region& region, std::span<const std::byte> pattern);
  void putWord(Place at, std::size_t value);
  /// Stores the address of `target`, less `base`.
  void putAddress(Place at, Place target, Address base = 0);
  /// `Layout::ShortSpan` and `Layout::ScaledPointer128`, which reach only the lowest mebibyte.
  void putShortSpan(Place at, Place target, std::size_t count);
  void putScaledPointer(Place at, Place target);
  void putFallback(Place at, const Fallback& fallback);
  void putLinked(Place at, Linked bytes) { linked_.emplace_back(at, std::move(bytes)); }

  std::vector<TileBytes> link(const Addresses& addresses) &&;

 private:
  struct Pointer {
    Place at;
    Place target;
    Address base;
  };
  struct CompactPointer {
    Region at;
    Place target;
    unsigned shift;
    std::size_t highBits;
  };
  struct Choice {
    Place at;
    Fallback fallback;
  };

  std::span<std::byte> bytesOf(const Region& region);
  void putNumber(const Region& region, std::size_t value);

  std::vector<std::vector<std::byte>> contents_;  // By buffer.
  std::vector<Pointer> pointers_;
  std::vector<CompactPointer> compactPointers_;
  std::vector<Choice> choices_;
  std::vector<std::pair<Place, Linked>> linked_;
};

}  // namespace tilesim
