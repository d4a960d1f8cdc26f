#pragma once

#include <optional>
#include <span>
#include <vector>

#include "tilesim/model/schedule.hpp"

namespace tilesim {

/// Walks a schedule's supersteps in the order that they run, through its loops.
class ScheduleCursor {
 public:
  explicit ScheduleCursor(std::span<const ScheduleItem> order);

  std::optional<SuperstepId> next();

  /// The part of the whole that is done, when the current superstep is this far along.
  double progress(double withinStep) const { return (started_ - 1 + withinStep) / total_; }

 private:
  struct Level {
    std::span<const ScheduleItem> items;
    std::uint64_t passesLeft;
    std::size_t position = 0;
  };

  std::vector<Level> levels_;
  double total_;
  double started_ = 0;
};

}  // namespace tilesim
