#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "tilesim/model/ids.hpp"
#include "verify/data_flow.hpp"

namespace tilesim {

struct LoadedWord {
  Address word;
  const Bundle* bundle;
  Cycles cycle;

  bool operator==(const LoadedWord&) const = default;
};

/// Follows loaded words through one worker's registers and scratch, to tell reading from reading
/// ahead. A pipelined loop loads, and may even compute with, words that it then drops. A word is
/// used only once it reaches any other store, an address, a branch or a CSR.
class LoadsInFlight {
 public:
  /// `loads` has an entry for each word that the bundle loads, empty where it is not to be
  /// followed. `toScratch` is the address of a store to the worker's own scratch. Returns the
  /// words that the bundle uses, in a list that lasts until the next call.
  std::span<const LoadedWord> follow(const DataFlow& flow,
                                     std::span<const std::optional<LoadedWord>> loads,
                                     std::optional<Address> toScratch);

  void clear() {
    holders_.reset();
    inScratch_.clear();
  }

 private:
  struct Origin {
    LoadedWord load;
    std::uint32_t bits;  // Those of the holder that it has had a say in.
  };
  using Origins = std::vector<Origin>;

  /// A value made of more words than this, such as a running sum, counts as used.
  static constexpr std::size_t kMaxOrigins = 8;

  void take(Slot destination, const LoadedWord& load);
  void use(const Path& path);
  void carry(const Path& path);
  void keepResults(const DataFlow& flow);

  SlotSet holders_;  // The slots whose `origins_` count.
  std::array<Origins, slot::kCount> origins_;
  std::array<Origins, slot::kCount> results_;  // Empty between bundles.
  std::map<Address, Origins> inScratch_;
  std::vector<LoadedWord> used_;
};

}  // namespace tilesim
