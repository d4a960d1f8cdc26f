#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/compiler.hpp"

namespace tilesim {

/// Bit n stands for byte n of a word.
using ByteMask = std::uint8_t;
inline constexpr ByteMask kWholeWord = 0b1111;

/// Whether two vertices, on different tiles, would have the same `VertexMemory`.
bool haveOneLayout(const Executable& executable, const Footprints::Vertex& a,
                   const Footprints::Vertex& b);

/// What a vertex may load and store, and what its addresses are called.
class VertexMemory {
 public:
  struct Operand {
    Interval range;
    std::string_view name;
    Access access;
    unsigned elementBytes;

    std::size_t elementAt(std::size_t address) const {
      return (address - range.begin) / elementBytes;
    }
  };

  /// `isCalled` says that it runs on the supervisor, and so has the stack and all the scratch.
  VertexMemory(const Executable& executable, const Footprints::Vertex& vertex, bool isCalled);

  std::string_view codelet() const { return codelet_; }
  bool isCalled() const { return isCalled_; }
  std::span<const Operand> operands() const { return operands_; }

  /// Whether all the bytes are in its state, its buffers, the code's data, the stacks or scratch.
  bool owns(Address address, unsigned bytes) const;
  /// It may also read ahead, into the padding beside those.
  bool mayLoad(Address address, unsigned bytes) const;
  /// Only if all of the word is. Code merges parts of words by shifts and masks that are too
  /// various to follow.
  bool isPadding(Address word) const;
  /// Of the scratch and the stacks, the part that the context may use.
  bool isScratch(Address address, ContextId context) const {
    if (address < scratch_.begin || address >= scratch_.end) return false;
    return isCalled_ || isScratchOf(indexOf(context), address);
  }
  /// Never under a supervisor vertex, whose workers may share theirs.
  bool isPrivateScratch(Address address, ContextId context) const {
    return !isCalled_ && isScratch(address, context);
  }
  bool isInBuffer(Address address) const;
  ByteMask writableBytes(Address word, ContextId context) const;

  /// "element 7 of 'x'", "byte 2 after 'out'", "the scratch of worker 1", ...
  std::string describe(Address address) const;

 private:
  /// With its stack.
  Interval scratchOf(unsigned worker) const;
  bool isScratchOf(unsigned worker, Address address) const;
  std::string describeGap(Address address) const;

  TileParameters tile_;
  std::string_view codelet_;
  bool isCalled_;
  Interval state_;
  Interval scratch_;  // Every context's, with the stacks.
  std::vector<Operand> operands_;
  // Sorted, and apart.
  std::vector<Interval> owned_;
  std::vector<Interval> readable_;
  std::vector<Interval> writable_;
};

}  // namespace tilesim
