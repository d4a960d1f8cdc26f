#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "tile/tile_group.hpp"

namespace tilesim {

/// Spares lock step a look at every lane's $REPEAT_COUNT on every pass of a repeat body. The
/// passes that all lanes are sure to make come off their counts at once, and are counted here.
class RepeatCredit {
 public:
  /// How many passes, from this one on, every lane will follow with another.
  std::uint32_t surePasses(ContextState& state, unsigned worker, LaneMask lanes) {
    Account& account = accounts_[worker];
    if (account.passes == 0) account = draw(state, lanes);
    return account.passes - (account.endsTheLoop ? 1 : 0);
  }

  /// Whether the worker goes round again after this pass. Nothing, if its lanes disagree.
  std::optional<bool> goesAgain(ContextState& state, unsigned worker, LaneMask lanes) {
    if (surePasses(state, worker, lanes) != 0) return true;
    return accounts_[worker].endsTheLoop ? std::optional(false) : std::nullopt;
  }

  void spend(unsigned worker, std::uint64_t passes) {
    accounts_[worker].passes -= static_cast<std::uint32_t>(passes);
  }

  /// Makes the worker's $REPEAT_COUNT true again.
  void refund(ContextState& state, unsigned worker, LaneMask lanes) {
    const std::uint32_t passes = std::exchange(accounts_[worker].passes, 0);
    if (passes == 0) return;
    forEachLane(lanes, [&](unsigned lane) { state.row(reg::kRepeatCount)[lane] += passes; });
  }

 private:
  struct Account {
    std::uint32_t passes = 0;
    bool endsTheLoop = false;  // The last of them is every lane's last.
  };

  static Account draw(ContextState& state, LaneMask lanes) {
    std::uint32_t* counts = state.row(reg::kRepeatCount);
    std::uint32_t fewest = ~0U;
    std::uint32_t most = 0;
    forEachLane(lanes, [&](unsigned lane) {
      fewest = std::min(fewest, counts[lane]);
      most = std::max(most, counts[lane]);
    });
    const Account account{fewest == most ? fewest : fewest - 1, fewest == most};
    forEachLane(lanes, [&](unsigned lane) { counts[lane] -= account.passes; });
    return account;
  }

  std::array<Account, kMaxWorkers> accounts_{};
};

}  // namespace tilesim
