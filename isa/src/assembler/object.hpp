#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "assembler/limits.hpp"
#include "assembler/scope.hpp"
#include "tilesim/isa/aliases.hpp"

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
  std::size_t aliases;                           // How many of the object's came before it.
};

/// Copies of one little-endian integer.
struct Datum {
  Expression value;
  unsigned bytes = 1;
  std::int64_t count = 1;
};

/// Data that could not be worked out when it was read.
struct Fixup {
  std::uint32_t offset;
  Datum datum;
  Origin origin;
};

enum class SectionKind : std::uint8_t {
  Code,
  Data,
  Unplaced,  // It takes no memory: its labels are plain numbers, and its contents are dropped.
};

/// A section, or one subsection of it.
struct Section {
  std::string name;
  SectionKind kind;
  Origin origin;
  std::uint32_t alignment = 1;
  std::uint32_t size = 0;
  SectionStart start;

  std::vector<WrittenBundle> bundles;
  std::vector<std::byte> data;  // By offset. In code, only what lies between the bundles counts.
  std::vector<Fixup> fixups;

  /// Writes over existing data. Fails if the number does not fit.
  void store(std::uint32_t offset, const Datum& datum, std::int64_t number) {
    if (!fitsIn(8 * datum.bytes, number))
      fail("{} does not fit in {} bits", number, 8 * datum.bytes);
    for (std::int64_t copy = 0; copy < datum.count; ++copy) {
      for (unsigned i = 0; i < datum.bytes; ++i)
        data.at(offset++) = static_cast<std::byte>(number >> std::min(8 * i, 63U));
    }
  }
};

struct Object {
  explicit Object(const Diagnostics& diagnostics) : symbols(diagnostics) {}

  Symbols symbols;
  std::deque<Section> sections;  // Values point into them.
  /// Those that take memory, in the order that they are placed.
  std::vector<Section*> layout;
  std::vector<AliasTable::Definition> aliases;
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
