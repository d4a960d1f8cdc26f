#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "tilesim/isa/fault.hpp"
#include "tilesim/isa/program.hpp"
#include "tilesim/model/statistics.hpp"
#include "tilesim/model/target.hpp"
#include "tilesim/model/tile_view.hpp"

namespace tilesim {

/// What the issue logic needs to know of the bundle at one address, worked out once.
struct Decoded {
  const Bundle* bundle = nullptr;  // Null where none starts.
  std::uint32_t index = 0;         // In its `Code`.
  Address next = 0;
  Usage usage;
  std::uint8_t slots = 1;
  std::uint8_t instructions = 0;
  /// It may take longer if it draws. That is never so on the chips that were built.
  bool drawTakesTime = false;
  // Its work in the matrix unit.
  std::uint8_t matrixUnits = 0;
  std::uint8_t macs = 0;

  // The supervisor's interlocks.
  RegisterSet reads = 0;
  RegisterSet writes = 0;
  bool serialises = false;
  bool waitsForWorkers = false;

  // What issuing it raises, whatever the operands hold.
  FaultCause onSupervisor = FaultCause::NoInstruction;
  FaultCause onWorker = FaultCause::NoInstruction;
  FaultCause inRepeatBody = FaultCause::NoInstruction;

  bool isDual() const { return instructions == 2; }
};

/// A program decoded for a target. Every tile of a chip shares one.
class Code {
 public:
  /// Throws an `Error` if the program does not fit the target's memory or instruction set.
  Code(std::shared_ptr<const Program> program, const Target& target);

  const Program& program() const { return *program_; }
  const Target& target() const { return target_; }

  /// Every address has an index. Those outside the program share the last.
  std::size_t indexOf(Address pc) const {
    return std::min<std::size_t>((pc - kMemoryBase) / kInstructionBytes, lastIndex_);
  }
  const Decoded& at(Address pc) const { return decoded_[indexOf(pc)]; }
  std::span<const Decoded> all() const { return decoded_; }

  /// No access from here up can clash with a fetch.
  Address firstSafeAddress() const { return firstSafeAddress_; }

  /// Gives a tile its copy of the program's initialised data.
  void loadData(TileView tile) const;

 private:
  std::shared_ptr<const Program> program_;
  Target target_;
  std::vector<Decoded> decoded_;
  std::size_t lastIndex_ = 0;
  Address firstSafeAddress_ = kMemoryBase;
};

}  // namespace tilesim
