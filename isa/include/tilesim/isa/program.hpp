#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "tilesim/isa/instruction.hpp"

namespace tilesim {

using SymbolTable = std::map<std::string, std::int64_t, std::less<>>;

/// Initialised data, which every tile gets a copy of.
struct DataSegment {
  Address address = 0;
  std::vector<std::byte> bytes;
};

/// Assembled and linked code. It starts at `kMemoryBase`, and has its memory elements to itself:
/// a load or store in an element that is being fetched from would fault.
struct Program {
  std::vector<Bundle> bundles;  // By rising address.
  std::vector<DataSegment> data;
  /// The first address that is free for other data.
  Address end = kMemoryBase;

  SymbolTable globals;
  /// The named labels of each source, global or not, in the order that the sources were given.
  std::vector<SymbolTable> labels;
  std::vector<std::string> files;

  /// "dropout.S:31"
  std::string describe(SourceLocation location) const {
    return files.at(location.file) + ':' + std::to_string(location.line);
  }

  /// Throws an `Error` at the first instruction that such a tile lacks, naming the one that has it.
  void requireRunsOn(Generation tile) const;
};

/// How far beyond its PC a context fetches, in bytes.
constexpr std::uint32_t fetchReach(ContextKind context) {
  return context == ContextKind::Worker ? 16 : 64;
}

}  // namespace tilesim
