#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "assembler/limits.hpp"
#include "assembler/scope.hpp"

/// What a source becomes before linking. Every instruction has the same size, so the choice of its
/// form can wait until its operands have values.
namespace tilesim::assembly {

struct WrittenOperand {
  Operand registers;  // Unless it is an immediate.
  Expression immediate;
  std::string_view suffix;
};

struct WrittenInstruction {
  std::string_view mnemonic;  // One that the instruction table has.
  std::vector<WrittenOperand> operands;
  std::string_view pseudo;  // The mnemonic in the source, if that was a pseudo-instruction.
  std::optional<OperandShape::Kind> forcedImmediate;
  Mode mode;
  Origin origin;
};

struct WrittenBundle {
  std::uint32_t offset;
  std::vector<WrittenInstruction> instructions;  // One or two.
};

/// A data value that could not be worked out when it was read.
struct Fixup {
  std::uint32_t offset;
  unsigned bytes;
  Expression value;
  Origin origin;
};

struct Section {
  std::string name;
  bool isCode;
  Origin origin;
  std::uint32_t alignment = kInstructionBytes;
  std::uint32_t size = 0;
  SectionStart start;

  std::vector<WrittenBundle> bundles;
  std::vector<std::byte> data;
  std::vector<Fixup> fixups;

  /// Writes a little-endian integer over existing data. Fails if it does not fit.
  void store(std::uint32_t offset, unsigned bytes, std::int64_t number) {
    if (!fitsIn(8 * bytes, number)) fail("{} does not fit in {} bits", number, 8 * bytes);
    for (unsigned i = 0; i < bytes; ++i)
      data.at(offset + i) = static_cast<std::byte>(number >> (8 * i));
  }
};

struct Object {
  explicit Object(const Diagnostics& diagnostics) : symbols(diagnostics) {}

  Symbols symbols;
  std::deque<Section> sections;  // Values point into them.
};

/// Fails if a program cannot have this many bytes of code, or of code and data.
inline void checkSize(bool isCode, std::uint64_t bytes) {
  const std::uint32_t limit = isCode ? kMaxCodeBytes : kMaxProgramBytes;
  if (bytes > limit)
    fail("the {} is larger than the limit of {} KiB", isCode ? "code" : "program", limit / 1024);
}

constexpr std::uint32_t alignUp(std::uint32_t offset, std::uint32_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

}  // namespace tilesim::assembly
