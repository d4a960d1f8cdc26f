#include "tilesim/sim/checker.hpp"

#include "engine/engine_parts.hpp"
#include "verify/tile_checker.hpp"

namespace tilesim {
namespace {

/// The tiles of one group. Each step starts with one `TileChecker` for all that run together, and
/// it is copied whenever some of its tiles do something else than the others.
class GroupChecker {
 public:
  GroupState& state() { return state_; }
  const FindingLedger& ledger() const { return state_.ledger; }

  void onIssue(const CheckedProgram& program, const GroupIssue& issue) {
    if (const LaneMask fresh = issue.lanes & ~inStep_)
      checkers_.emplace_back(program, state_, fresh);
    inStep_ |= issue.lanes;

    for (std::size_t i = 0; i < checkers_.size(); ++i) {
      if ((checkers_[i].lanes() & issue.lanes) == 0) continue;
      const LaneMask alike = checkers_[i].alike(issue);
      if (const LaneMask others = checkers_[i].lanes() & ~alike) {
        checkers_.push_back(checkers_[i]);
        checkers_.back().keepOnly(others);
        checkers_[i].keepOnly(alike);
      }
      checkers_[i].onIssue(issue);
    }

    if (issue.flow.kind != Flow::Kind::SyncChip) return;
    inStep_ &= ~issue.lanes;
    std::erase_if(checkers_,
                  [&](const TileChecker& each) { return (each.lanes() & inStep_) == 0; });
  }

 private:
  GroupState state_;
  std::vector<TileChecker> checkers_;
  LaneMask inStep_ = 0;
};

}  // namespace

class Checker::Watch final : public GroupObserver {
 public:
  Watch(Engine& engine, const Executable& executable)
      : program_(executable), groups_((engine.bytesUsed().size() + kLanes - 1) / kLanes) {
    for (unsigned index = 0; index < engine.bytesUsed().size(); ++index) {
      const TileId tile{index};
      groupOf(tile).state().tiles[laneOf(tile)] = engine.tile(tile);
    }
    for (const Footprints::Vertex& vertex : executable.footprints.vertices()) {
      const auto [tile, state] = executable.addresses[vertex.state.place];
      groupOf(tile).state().vertices[laneOf(tile)][state] = &vertex;
    }
  }

  void onIssue(const GroupIssue& issue) override {
    groupOf(issue.firstTile).onIssue(program_, issue);
  }

  std::vector<Finding> findings() const {
    FindingLedger all;
    for (const GroupChecker& group : groups_) all.merge(group.ledger());
    return all.findings(*program_.executable.code);
  }

 private:
  GroupChecker& groupOf(TileId tile) { return groups_[indexOf(tile) / kLanes]; }

  CheckedProgram program_;
  std::vector<GroupChecker> groups_;
};

Checker::Checker(Engine& engine) : watch_(std::make_unique<Watch>(engine, engine.executable())) {
  engine.parts_->simulation.attachToGroups(*watch_);
}

Checker::~Checker() = default;

std::vector<Finding> Checker::findings() const { return watch_->findings(); }

}  // namespace tilesim
