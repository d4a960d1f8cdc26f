#pragma once

#include <cstddef>
#include <iterator>
#include <map>

#include "graph/run_list.hpp"

namespace tilesim {

/// A value for each offset of a variable, at first `Value{}`.
template <typename Value>
class IntervalMap {
 public:
  void assign(Interval interval, const Value& value) {
    const auto after = from_.upper_bound(interval.end);
    const Value following = std::prev(after)->second;
    from_.erase(from_.lower_bound(interval.begin), after);
    if (interval.begin == 0 || std::prev(after)->second != value) {
      from_.emplace_hint(after, interval.begin, value);
    }
    if (following != value) from_.emplace_hint(after, interval.end, following);
  }

  /// Cuts the run wherever the value changes, and passes `visit` each part and its value.
  void split(const Run& run, auto&& visit) const {
    for (std::size_t done = 0; done < run.count;) {
      const std::size_t offset = run.offset + done * run.stride;
      const auto next = from_.upper_bound(offset);
      std::size_t count = run.count - done;
      if (next != from_.end() && run.stride != 0) {
        count = std::min(count, ceilDiv(next->first - offset, run.stride));
      }
      visit(run.part(done, count), std::prev(next)->second);
      done += count;
    }
  }

  bool operator==(const IntervalMap&) const = default;

 private:
  // Each value holds from its key up to the next. Neighbours differ.
  std::map<std::size_t, Value> from_{{0, Value{}}};
};

}  // namespace tilesim
