#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#include "support/shape.hpp"
#include "tilesim/sim/graph.hpp"

namespace tilesim {

/// How many of `count` elements that are `step` apart lie among the next `length`.
inline std::size_t countWithin(std::size_t length, std::size_t count, std::size_t step) {
  if (step == 0) return count;
  return std::min(count, step == 1 ? length : ceilDiv(length, step));
}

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

  /// Removes the elements at offsets below `end`, which must include the first, and returns them.
  Run takeBelow(std::size_t end) {
    const Run taken = part(0, countWithin(end - offset, count, stride));
    offset += taken.count * stride;
    count -= taken.count;
    return taken;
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

/// One loop of a walk over flat indices.
struct Axis {
  std::size_t count;
  std::size_t step;
};

/// A sequence of a graph's elements, with logarithmic access by position.
class RunList {
 public:
  explicit RunList(GraphId graph) : graph_(graph) {}
  /// The elements that nested loops reach in `source`, which must be stored. This list stores none,
  /// because a broadcast can have far more runs than its source.
  RunList(std::shared_ptr<const RunList> source, std::size_t first, std::vector<Axis> loops);

  GraphId graph() const { return graph_; }
  bool isStored() const { return source_ == nullptr; }

  /// Lengthens the last run where it can.
  void append(const Run& run);

  /// Passes `visit` the runs that make up elements `first`, `first + step` and so on.
  void forEach(std::size_t first, std::size_t count, std::size_t step, auto&& visit) const {
    if (isStored()) return forEachStored(first, count, step, visit);
    const Axis inner = loops_.back();
    checkPieceCount(count / inner.count);
    while (count > 0) {
      const std::size_t taken = countWithin(inner.count - first % inner.count, count, step);
      source_->forEachStored(indexInSource(first), taken, step * inner.step, visit);
      first += taken * step;
      count -= taken;
    }
  }

 private:
  void forEachStored(std::size_t first, std::size_t count, std::size_t step, auto& visit) const {
    for (auto end = ends_.begin(); count > 0;) {
      end = std::upper_bound(end, ends_.end(), first);
      const Run& run = runs_[end - ends_.begin()];
      const std::size_t left = *end - first;
      const std::size_t taken = countWithin(left, count, step);
      visit(run.part(run.count - left, taken, step));
      first += taken * step;
      count -= taken;
    }
  }

  std::size_t indexInSource(std::size_t index) const;

  GraphId graph_;
  std::vector<Run> runs_;
  std::vector<std::size_t> ends_;  // The elements up to the end of each run.

  std::shared_ptr<const RunList> source_;
  std::size_t first_ = 0;
  std::vector<Axis> loops_;  // The outermost is first.
};

/// Makes tensors from run lists, and reads their runs. It is the only class that sees into a
/// `Tensor`.
class Views {
 public:
  static Tensor make(Type type, Shape shape, RunList runs);

  /// Other elements, of the type and with the metadata of `like`.
  static Tensor makeLike(const Tensor& like, Shape shape, RunList runs);

  /// The elements that nested loops reach from the flat index `first`, outermost loop first.
  static Tensor walk(const Tensor& tensor, Shape shape, std::size_t first,
                     const std::vector<Axis>& axes);

  /// An empty tensor belongs to no graph.
  static GraphId graphOf(const Tensor& tensor) {
    return tensor.elements_ == 0 ? GraphId::None : tensor.runs_->graph();
  }

  /// Throws unless the tensor is empty or the graph's.
  static void checkGraph(const Tensor& tensor, GraphId graph);

  /// Throws unless the flat indices exist.
  static void checkInterval(const Tensor& tensor, Interval interval);

  /// Whether two quarter tensors have one and the same metadata.
  static bool shareMetadata(const Tensor& a, const Tensor& b);

  static void forEachRun(const Tensor& tensor, Interval interval, auto&& visit) {
    if (interval.size() == 0) return;
    tensor.runs_->forEach(tensor.first_ + interval.begin, interval.size(), 1, visit);
  }

  static void forEachRun(const Tensor& tensor, auto&& visit) {
    forEachRun(tensor, {0, tensor.elements_}, visit);
  }
};

}  // namespace tilesim
