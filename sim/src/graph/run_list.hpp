#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "support/multiples.hpp"
#include "tilesim/sim/graph.hpp"

namespace tilesim {

/// Evenly spaced elements of one variable. A stride of zero names one element many times.
struct Run {
  std::size_t variable = 0;
  std::size_t offset = 0;
  std::size_t count = 0;
  std::size_t stride = 1;

  /// Elements `first`, `first + step` and so on of this run. A lone element has stride 1.
  Run part(std::size_t first, std::size_t elements, std::size_t step = 1) const {
    return {variable, offset + first * stride, elements, elements == 1 ? 1 : stride * step};
  }

  /// Passes `visit` the offsets that the run covers, each once, as unbroken intervals.
  void forEachInterval(auto&& visit) const {
    if (stride <= 1) return visit(Interval{offset, offset + (stride == 0 ? 1 : count)});
    for (std::size_t i = 0; i < count; ++i) {
      visit(Interval{offset + i * stride, offset + i * stride + 1});
    }
  }

  bool operator==(const Run&) const = default;
};

/// Throws if a view, or a list made from one, would have more pieces than we allow.
void checkPieceCount(std::size_t pieces);

/// A sequence of a graph's elements, with logarithmic access by position.
class RunList {
 public:
  explicit RunList(GraphId graph) : graph_(graph) {}

  GraphId graph() const { return graph_; }

  /// Lengthens the last run where it can.
  void append(const Run& run);

  /// Passes `visit` the runs that make up elements `first`, `first + step` and so on.
  void forEach(std::size_t first, std::size_t count, std::size_t step, auto&& visit) const {
    for (auto end = ends_.begin(); count > 0;) {
      end = std::upper_bound(end, ends_.end(), first);
      const Run& run = runs_[end - ends_.begin()];
      const std::size_t left = *end - first;
      const std::size_t taken = step == 0 ? count : std::min(count, ceilDiv(left, step));
      visit(run.part(run.count - left, taken, step));
      first += taken * step;
      count -= taken;
    }
  }

 private:
  GraphId graph_;
  std::vector<Run> runs_;
  std::vector<std::size_t> ends_;  // The elements up to the end of each run.
};

}  // namespace tilesim
