#include "chip/schedule_cursor.hpp"

#include <utility>

#include "tilesim/isa/error.hpp"

namespace tilesim {

ScheduleCursor::ScheduleCursor(const Schedule& schedule)
    : schedule_(schedule), levels_{{schedule.order}} {
  for (const Items routine : schedule.routines) {
    routineSupersteps_.push_back(countSupersteps(routine));
  }
  total_ = countSupersteps(schedule.order);
}

double ScheduleCursor::countSupersteps(Items items) const {
  double count = 0;
  for (const ScheduleItem& item : items) {
    if (const auto* routine = std::get_if<RoutineId>(&item)) {
      const auto index = static_cast<std::size_t>(*routine);
      if (index >= routineSupersteps_.size()) throw Error("a routine may call only earlier ones");
      count += routineSupersteps_[index];
    } else if (const auto* loop = std::get_if<Loop>(&item)) {
      count += static_cast<double>(loop->count) * countSupersteps(loop->body);
    } else if (const auto* branch = std::get_if<Branch>(&item)) {
      count += 1 + std::max(countSupersteps(branch->ifTrue), countSupersteps(branch->ifFalse));
    } else if (const auto* repeat = std::get_if<While>(&item)) {
      count += 2 + countSupersteps(repeat->body);
    } else {
      ++count;
    }
  }
  return count;
}

bool ScheduleCursor::doesSomething(const ScheduleItem& item) const {
  if (const auto* routine = std::get_if<RoutineId>(&item)) {
    return routineSupersteps_[static_cast<std::size_t>(*routine)] != 0;
  }
  const Loop* loop = std::get_if<Loop>(&item);
  const auto isWork = [this](const ScheduleItem& inner) { return doesSomething(inner); };
  return loop == nullptr || (loop->count != 0 && std::ranges::any_of(loop->body, isWork));
}

void ScheduleCursor::decide(const ScheduleItem& item, bool predicate) {
  if (const auto* branch = std::get_if<Branch>(&item)) {
    levels_.push_back({predicate ? branch->ifTrue : branch->ifFalse});
  } else if (predicate) {
    --levels_.back().position;  // To test again after the body.
    levels_.push_back({std::get<While>(item).body});
  }
}

std::optional<SuperstepId> ScheduleCursor::enter(const ScheduleItem& item) {
  if (const auto* id = std::get_if<SuperstepId>(&item)) return *id;
  if (const auto* routine = std::get_if<RoutineId>(&item)) {
    if (doesSomething(item))
      levels_.push_back({schedule_.routines[static_cast<std::size_t>(*routine)]});
    return std::nullopt;
  }
  if (const auto* loop = std::get_if<Loop>(&item)) {
    if (doesSomething(item)) levels_.push_back({loop->body, loop->count});
    return std::nullopt;
  }
  undecided_ = &item;
  const auto* branch = std::get_if<Branch>(&item);
  return branch != nullptr ? branch->test : std::get<While>(item).test;
}

std::optional<SuperstepId> ScheduleCursor::next(bool predicate) {
  if (undecided_ != nullptr) decide(*std::exchange(undecided_, nullptr), predicate);
  while (!levels_.empty()) {
    Level& level = levels_.back();
    if (level.position == level.items.size()) {
      level.position = 0;
      if (--level.passesLeft == 0) levels_.pop_back();
    } else if (const std::optional<SuperstepId> id = enter(level.items[level.position++])) {
      ++started_;
      return id;
    }
  }
  return std::nullopt;
}

}  // namespace tilesim
