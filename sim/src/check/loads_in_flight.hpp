#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "tilesim/isa/effects.hpp"
#include "tilesim/isa/instruction.hpp"
#include "tilesim/model/ids.hpp"
#include "tilesim/sim/tensor.hpp"

namespace tilesim {

struct LoadedWord {
  Address word;
  const Bundle* bundle;
  Cycles cycle;

  bool operator==(const LoadedWord&) const = default;
};

/// Follows loaded words through one worker's registers and scratch, to tell reading from reading
/// ahead. A pipelined loop loads, and may even compute with, words that it then drops. A word is
/// used only once it reaches any other store, an address, a branch, a CSR or the accumulators.
class LoadsInFlight {
 public:
  /// `loads` has an entry for each register that the bundle loads, empty where it is not to be
  /// followed. Returns the words that the bundle uses, in a list that lasts until the next call.
  std::span<const LoadedWord> follow(const Bundle& bundle, const Effects& effects,
                                     std::span<const std::optional<LoadedWord>> loads,
                                     Interval scratch);

  void clear() {
    holders_ = 0;
    inScratch_.clear();
  }

 private:
  using Origins = std::vector<LoadedWord>;

  /// A value made of more words than this, such as a running sum, counts as used.
  static constexpr std::size_t kMaxOrigins = 8;

  /// Returns the registers that it stores.
  RegisterSet followIntoScratch(const Bundle& bundle, const Effects& effects, Interval scratch);
  void readOperands(RegisterSet operands, bool usesThem, Origins& result);
  void writeResults(const Instruction& instruction, const Origins& result);
  void writeLoads(const Instruction& instruction, std::span<const std::optional<LoadedWord>> loads);

  RegisterSet holders_ = 0;  // The registers whose `origins_` count.
  std::array<Origins, 32> origins_;
  std::map<Address, Origins> inScratch_;
  Origins mainResult_;
  Origins auxResult_;
  Origins used_;
};

}  // namespace tilesim
