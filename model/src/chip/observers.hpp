#pragma once

#include <vector>

#include "chip/exchange_plan.hpp"
#include "core/compute_record.hpp"
#include "tilesim/model/group_observer.hpp"

namespace tilesim {

/// A chip's observers. Each hears only of the tiles that it asked for.
class Observers final : private GroupObserver {
 public:
  void add(Observer& observer) { members_.push_back({&observer}); }
  void add(GroupObserver& observer) { groupObservers_.push_back(&observer); }

  /// One that stands for all the observers of groups, or null if there are none.
  GroupObserver* ofGroups() { return groupObservers_.empty() ? nullptr : this; }

  /// Asks the observers what they want from this run, and tells them that it starts.
  void start(const Target& target, const Program& program);

  /// What any of them wants.
  Interest interestIn(TileId tile) const { return anyone_[indexOf(tile)]; }

  void beginPhase(const PhaseEvent& event) const;
  void signals(const SignalEvent& event) const;
  /// Of an exchange that began in that cycle.
  void messages(const ExchangePlan& plan, Cycles begin) const;
  void issue(const IssueEvent& event) const;
  /// The record's workers and faults must be in order.
  void endPhase(const PhaseEvent& event, const ComputeRecord& record) const;
  void progress(double fraction) const;

 private:
  struct Member {
    Observer* observer;
    std::vector<Interest> interests;  // By tile.
  };

  void onIssue(const GroupIssue& issue) override {
    for (GroupObserver* observer : groupObservers_) observer->onIssue(issue);
  }

  std::vector<Member> members_;
  std::vector<GroupObserver*> groupObservers_;
  std::vector<Interest> anyone_;
};

}  // namespace tilesim
