#pragma once

#include <random>
#include <string>
#include <vector>

#include "tilesim/isa/instruction.hpp"

namespace tilesim::test {

/// Makes programs that always end, from every row of the instruction table, and data for them.
///
/// A program finds `kSettings` small numbers at DATA. They are its loop counts and conditions, so
/// tiles go the same way where they have the same ones. Its workers share, and race for, the
/// `kArenaWords` that follow.
class ProgramMaker {
 public:
  static constexpr unsigned kSettings = 64;
  static constexpr unsigned kArenaWords = 2048;

  /// The workers of a `divergent` program branch on their own random bits, and never race.
  explicit ProgramMaker(unsigned seed, bool divergent = false, Generation tile = Generation::Ipu2)
      : random_(seed), isDivergent_(divergent), generation_(tile) {}

  unsigned below(unsigned limit) { return static_cast<unsigned>(random_() % limit); }
  bool oneIn(unsigned odds) { return below(odds) == 0; }

  /// With `wild`, traps may be on, and a few instructions have operands that are likely to fault.
  std::string program(bool wild);

  /// Operands are $m0-5 and $a0-7, or those that keep a memory access in the arena.
  std::string instruction(const Opcode& opcode, bool wild = false);
  /// Sets the registers that such accesses use.
  static std::string aimAtArena();

  /// Supervisor code, with DATA in $m0, that loads some weights from the arena and sets FP8's
  /// modes.
  std::string prepareMatrixUnit();

  /// A worker's rows that do not change the flow of control.
  static std::vector<const Opcode*> straightRows();

  static constexpr unsigned kKindsOfWord = 6;
  /// Kind 0 is ordinary both as a float and as two halves. The others try the corners.
  std::uint32_t word(unsigned kind);

 private:
  std::string operand(const OperandForm& form);
  std::string anyInstruction(Pipe pipe, bool inRepeat, bool wild);
  std::string bundle(bool inRepeat, bool wild);
  std::string straightCode(bool wild);
  std::string loadSetting(const std::string& target, bool perWorker);
  std::string block(bool wild);
  std::string launch(bool wild);
  std::string label() { return ".L" + std::to_string(labels_++); }

  std::mt19937 random_;
  bool isDivergent_;
  Generation generation_;
  unsigned labels_ = 0;
};

}  // namespace tilesim::test
