#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "tilesim/model/group_observer.hpp"
#include "tilesim/sim/tensor.hpp"

namespace tilesim {

struct LoadedWord {
  Address word;
  const Bundle* bundle;
  Cycles cycle;

  bool operator==(const LoadedWord&) const = default;
};

/// How values move through one bundle, worked out once.
struct DataFlow {
  struct Half {
    RegisterSet reads = 0;
    RegisterSet writes = 0;
    /// It does more than turn its operands into a result in the register files.
    bool usesOperands = false;
  };

  DataFlow() = default;
  explicit DataFlow(const Bundle& bundle);

  Half main;
  Half aux;
  /// Those of the main half's results, in the order that loaded words fill them.
  FixedList<Register, 8> destinations;
};

/// Follows loaded words through one worker's registers and scratch, to tell reading from reading
/// ahead. A pipelined loop loads, and may even compute with, words that it then drops. A word is
/// used only once it reaches any other store, an address, a branch, a CSR or the accumulators.
class LoadsInFlight {
 public:
  /// `loads` has an entry for each register that the bundle loads, empty where it is not to be
  /// followed. `toScratch` is the address of a lone store to the worker's own scratch. Returns the
  /// words that the bundle uses, in a list that lasts until the next call.
  std::span<const LoadedWord> follow(const GroupIssue& issue, const DataFlow& flow,
                                     std::span<const std::optional<LoadedWord>> loads,
                                     std::optional<Address> toScratch);

  void clear() {
    holders_ = 0;
    inScratch_.clear();
  }

 private:
  using Origins = std::vector<LoadedWord>;

  /// A value made of more words than this, such as a running sum, counts as used.
  static constexpr std::size_t kMaxOrigins = 8;

  /// Returns the registers that it stores.
  RegisterSet followIntoScratch(const Operand& data, Address address);
  void readOperands(RegisterSet operands, bool usesThem, Origins& result);
  void writeResults(RegisterSet destinations, const Origins& result);
  void writeLoad(Register destination, const LoadedWord& load);

  RegisterSet holders_ = 0;  // The registers whose `origins_` count.
  std::array<Origins, 32> origins_;
  std::map<Address, Origins> inScratch_;
  Origins mainResult_;
  Origins auxResult_;
  Origins used_;
};

}  // namespace tilesim
