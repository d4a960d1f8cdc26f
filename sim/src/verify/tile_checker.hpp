#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "tilesim/model/tile_view.hpp"
#include "verify/ledger.hpp"
#include "verify/loads_in_flight.hpp"
#include "verify/races.hpp"
#include "verify/unset_values.hpp"
#include "verify/vertex_memory.hpp"

namespace tilesim {

/// What the checkers of all tiles read.
class CheckedProgram {
 public:
  explicit CheckedProgram(const Executable& compiled);

  /// It is worked out when the bundle first runs, on any thread.
  const DataFlow& flowOf(const Bundle& bundle) const {
    std::atomic<const DataFlow*>& entry =
        flows_[(bundle.address - kMemoryBase) / kInstructionBytes];
    const DataFlow* const flow = entry.load(std::memory_order_acquire);
    return flow != nullptr ? *flow : addFlow(bundle, entry);
  }

  const Executable& executable;

 private:
  const DataFlow& addFlow(const Bundle& bundle, std::atomic<const DataFlow*>& entry) const;

  mutable std::vector<std::atomic<const DataFlow*>> flows_;  // By address.
  mutable std::mutex mutex_;
  mutable std::deque<DataFlow> known_;
};

/// What the checkers of one group share.
struct GroupState {
  Row<TileView> tiles;
  Row<std::map<Address, const Footprints::Vertex*>> vertices;  // By the address of the state.
  FindingLedger ledger;
};

/// Follows which vertex each context is running, through one step, and holds it to the rules. It
/// stands for all the tiles in its lanes, which have so far run the same bundles, at the same
/// addresses, in vertices that are laid out alike.
class TileChecker {
 public:
  TileChecker(const CheckedProgram& program, GroupState& group, LaneMask lanes)
      : program_(&program), group_(&group), lanes_(lanes) {}

  LaneMask lanes() const { return lanes_; }
  void keepOnly(LaneMask lanes) { lanes_ = lanes; }

  /// Of its lanes that take part in the issue, the lowest and those that stay alike with it.
  LaneMask alike(const GroupIssue& issue) const;
  /// All its lanes must be alike in this.
  void onIssue(const GroupIssue& issue);

 private:
  /// A vertex that has started in this step.
  struct Started {
    std::shared_ptr<const VertexMemory> memory;
    std::optional<GroupSite> entry;
  };
  /// One context's part in a vertex.
  struct Task {
    Address vertex = 0;  // Its key in `started_`.
    const VertexMemory* memory = nullptr;
    bool hasIssued = false;
    LoadsInFlight loads;
    /// What it has loaded of the words that are only partly the vertex's to write.
    std::map<Address, Row<std::byte>> borrowedBytes;
  };

  const Executable& executable() const { return program_->executable; }
  Address addressOf(const GroupAccess& access) const {
    return access.addresses[lowestLane(lanes_)];
  }
  Cycles cycleOf(const GroupIssue& issue) const {
    return issue.origins[lowestLane(lanes_)] + issue.elapsed;
  }
  GroupSite siteOf(const GroupIssue& issue, const Instruction& instruction) const {
    return {issue.firstTile, lanes_, issue.context, cycleOf(issue), &instruction};
  }
  Row<std::byte> bytesAt(Address address) const;

  bool isDispatch(const GroupIssue& issue) const;
  /// The register that holds the state of a vertex that starts with this issue, if one does.
  std::optional<Register> startingVertex(const GroupIssue& issue) const;
  const Footprints::Vertex* vertexAt(unsigned lane, Address state) const;
  void begin(Task& task, const GroupIssue& issue);

  void checkBundle(Task& task, const GroupIssue& issue);
  /// Returns whether any reaches beyond what the vertex owns.
  bool checkLoads(Task& task, const GroupIssue& issue, const DataFlow& flow);
  void checkUse(const Task& task, const GroupIssue& issue, const LoadedWord& load);
  void checkStore(const Task& task, const GroupIssue& issue, Address word);
  void checkBorrowedBytes(const Task& task, const GroupIssue& issue, Address word, ByteMask own);
  void checkUnset(const Task& task, const GroupIssue& issue, const DataFlow& flow, bool readsAhead);
  void followUnset(const Task& task, const GroupIssue& issue, const DataFlow& flow);
  bool clearsAccumulators(const GroupIssue& issue, unsigned lane) const;
  LaneMask failedLanes() const;
  void noteExit(const GroupIssue& issue);

  void endStep(const GroupIssue& issue);
  void checkOutputs(const Started& vertex);
  void reportUnset(const GroupIssue& issue, const Unset& value, const VertexMemory& memory,
                   const Instruction& user, std::optional<Address> storedAt);
  void reportRace(Finding::Kind kind, const Task& task, const GroupSite& site,
                  std::string_view does, Address word, Races::Touch other,
                  std::string_view otherDoes);

  const CheckedProgram* program_;
  GroupState* group_;
  LaneMask lanes_;
  std::map<Address, Started> started_;  // By the address of the state.
  std::array<Task, kMaxWorkers + 1> tasks_;
  Races races_;
  UnsetValues unset_;
  /// Each lane is in at most one. They count unless the supervisor clears the tile's status.
  std::vector<GroupSite> failedExits_;
  bool isSyncing_ = false;
};

}  // namespace tilesim
