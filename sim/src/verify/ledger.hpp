#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "tilesim/isa/program.hpp"
#include "tilesim/model/group_observer.hpp"
#include "tilesim/model/ids.hpp"
#include "tilesim/sim/checker.hpp"

namespace tilesim {

/// One execution of an instruction.
struct Site {
  TileId tile;
  ContextId context;
  Cycles cycle;
  const Instruction* instruction;
};

/// "worker 3", or "the supervisor".
std::string describe(ContextId context);

/// "tile 0, worker 3, cycle 412, update.S:31 `st32 $a0, $m1, $mzero, 0`"
std::string describe(const Site& site, const Program& program);

/// A `Site` on several tiles of a group.
struct GroupSite {
  TileId firstTile;
  LaneMask lanes;
  ContextId context;
  Cycles cycle;
  const Instruction* instruction;

  Site lowest() const {
    return {TileId{indexOf(firstTile) + lowestLane(lanes)}, context, cycle, instruction};
  }
};

/// Keeps the first of each set of like findings, and counts the rest.
class FindingLedger {
 public:
  /// Findings are alike if they agree in kind, source line and `variety`. Only the first is
  /// explained, so a loop that errs on every pass stays quick.
  void add(Finding::Kind kind, const GroupSite& site, std::uint64_t variety, auto&& explain,
           const Instruction* other = nullptr) {
    note({kind, lineOf(*site.instruction), variety}, site.lowest(), other,
         std::popcount(site.lanes), explain);
  }

  /// Two lines make one race, whichever of them comes first.
  void addRace(Finding::Kind kind, const GroupSite& site, const Instruction& other,
               auto&& explain) {
    const std::uint64_t a = lineOf(*site.instruction);
    const std::uint64_t b = lineOf(other);
    note({kind, std::min(a, b), std::max(a, b)}, site.lowest(), &other, std::popcount(site.lanes),
         explain);
  }

  void merge(const FindingLedger& other);

  std::vector<Finding> findings(const Program& program) const;

 private:
  using Key = std::tuple<Finding::Kind, std::uint64_t, std::uint64_t>;

  struct Entry {
    Site site{};
    const Instruction* other = nullptr;
    std::string explanation;
    std::uint64_t count = 0;
  };

  static std::uint64_t lineOf(const Instruction& instruction) {
    return std::uint64_t{instruction.location.file} << 32 | instruction.location.line;
  }

  /// Tiles report in no set order, so the order of arrival must not decide which is first.
  static auto orderOf(const Site& site) { return std::tuple(site.cycle, site.tile); }

  void note(const Key& key, const Site& site, const Instruction* other, std::uint64_t count,
            auto&& explain) {
    Entry& entry = entries_[key];
    if (entry.count == 0 || orderOf(site) < orderOf(entry.site)) {
      entry.site = site;
      entry.other = other;
      entry.explanation = explain();
    }
    entry.count += count;
  }

  std::map<Key, Entry> entries_;
};

}  // namespace tilesim
