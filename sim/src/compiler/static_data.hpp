#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "compiler/allocator.hpp"

namespace tilesim {

/// Bytes that the host loads before the first run.
struct TileBytes {
  TileAddress start;
  std::vector<std::byte> bytes;
};

/// An entry address to use unless two regions end up in different memory elements.
struct Fallback {
  Address entry;
  Region first;
  Region second;
};

/// The contents of constants, vertex states and tables, which may hold addresses not yet known.
class StaticData {
 public:
  /// Fills the region with `pattern`, over and over.
  void fill(const Region& region, std::span<const std::byte> pattern);
  void putWord(Place at, std::size_t value);
  /// Stores the address of `target`, less `base`.
  void putAddress(Place at, Place target, Address base = 0);
  void putFallback(Place at, const Fallback& fallback);

  std::vector<TileBytes> link(const Addresses& addresses) &&;

 private:
  struct Pointer {
    Place at;
    Place target;
    Address base;
  };
  struct Choice {
    Place at;
    Fallback fallback;
  };

  std::span<std::byte> bytesOf(const Region& region);

  std::vector<std::vector<std::byte>> contents_;  // By buffer.
  std::vector<Pointer> pointers_;
  std::vector<Choice> choices_;
};

}  // namespace tilesim
