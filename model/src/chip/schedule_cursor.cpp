#include "chip/schedule_cursor.hpp"

#include <algorithm>

namespace tilesim {
namespace {

double countSupersteps(std::span<const ScheduleItem> items) {
  double count = 0;
  for (const ScheduleItem& item : items) {
    const Loop* loop = std::get_if<Loop>(&item);
    count += loop != nullptr ? static_cast<double>(loop->count) * countSupersteps(loop->body) : 1;
  }
  return count;
}

bool doesSomething(const ScheduleItem& item) {
  const Loop* loop = std::get_if<Loop>(&item);
  return loop == nullptr || (loop->count != 0 && std::ranges::any_of(loop->body, doesSomething));
}

}  // namespace

ScheduleCursor::ScheduleCursor(std::span<const ScheduleItem> order)
    : levels_{{order, 1}}, total_(countSupersteps(order)) {}

std::optional<SuperstepId> ScheduleCursor::next() {
  while (!levels_.empty()) {
    Level& level = levels_.back();
    if (level.position == level.items.size()) {
      level.position = 0;
      if (--level.passesLeft == 0) levels_.pop_back();
      continue;
    }
    const ScheduleItem& item = level.items[level.position++];
    if (const auto* id = std::get_if<SuperstepId>(&item)) {
      ++started_;
      return *id;
    }
    const Loop& loop = std::get<Loop>(item);
    if (doesSomething(item)) levels_.push_back({loop.body, loop.count});
  }
  return std::nullopt;
}

}  // namespace tilesim
