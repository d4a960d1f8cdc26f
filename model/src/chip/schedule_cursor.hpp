#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "tilesim/model/schedule.hpp"

namespace tilesim {

/// Walks a schedule's supersteps in the order that they run, through its loops and branches.
class ScheduleCursor {
 public:
  explicit ScheduleCursor(const Schedule& schedule);

  /// `predicate` is that of the superstep before, if it had one.
  std::optional<SuperstepId> next(bool predicate);

  /// The part of the whole that is done, when the current superstep is this far along. It guesses
  /// that a branch goes the longer way, and that a `While` goes round once.
  double progress(double withinStep) const {
    return std::min((started_ - 1 + withinStep) / total_, 1.0);
  }

 private:
  using Items = std::span<const ScheduleItem>;

  struct Level {
    Items items;
    std::uint64_t passesLeft = 1;
    std::size_t position = 0;
  };

  double countSupersteps(Items items) const;
  bool doesSomething(const ScheduleItem& item) const;
  void decide(const ScheduleItem& item, bool predicate);
  /// Returns the superstep that the item starts with, or else descends into it.
  std::optional<SuperstepId> enter(const ScheduleItem& item);

  const Schedule& schedule_;
  std::vector<double> routineSupersteps_;
  std::vector<Level> levels_;
  const ScheduleItem* undecided_ = nullptr;  // Its test is the current superstep.
  double total_;
  double started_ = 0;
};

}  // namespace tilesim
