#include "graph/views.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include <fmt/core.h>

namespace tilesim {
namespace {

/// The fewest loops that make the same walk, and at least one.
std::vector<Axis> coalesce(const std::vector<Axis>& axes) {
  std::vector<Axis> loops;
  for (const Axis& axis : axes) {
    if (axis.count == 1) continue;
    if (!loops.empty() && loops.back().step == axis.count * axis.step) {
      loops.back() = {loops.back().count * axis.count, axis.step};
    } else {
      loops.push_back(axis);
    }
  }
  if (loops.empty()) loops.push_back({1, 1});
  return loops;
}

void appendWalk(RunList& to, const RunList& from, std::size_t first, std::span<const Axis> loops) {
  const auto [count, step] = loops.front();
  if (loops.size() == 1) {
    from.forEach(first, count, step, [&](const Run& run) { to.append(run); });
    return;
  }
  for (std::size_t i = 0; i < count; ++i) appendWalk(to, from, first + i * step, loops.subspan(1));
}

}  // namespace

Tensor Views::make(Type type, Shape shape, RunList runs) {
  Tensor tensor;
  tensor.type_ = type;
  tensor.elements_ = countElements(shape);
  tensor.shape_ = std::move(shape);
  tensor.runs_ = std::make_shared<const RunList>(std::move(runs));
  return tensor;
}

Tensor Views::makeLike(const Tensor& like, Shape shape, RunList runs) {
  Tensor tensor = make(like.type_, std::move(shape), std::move(runs));
  tensor.metadata_ = like.metadata_;
  return tensor;
}

Tensor Views::walk(const Tensor& tensor, Shape shape, std::size_t first,
                   const std::vector<Axis>& axes) {
  Tensor view = tensor;
  view.elements_ = countElements(shape);
  view.shape_ = std::move(shape);
  view.first_ += first;
  const std::vector<Axis> loops = coalesce(axes);
  if (view.elements_ == 0 || (loops.size() == 1 && loops[0].step == 1)) return view;

  checkPieceCount(view.elements_ / loops.back().count);
  RunList runs(graphOf(tensor));
  appendWalk(runs, *tensor.runs_, view.first_, loops);
  return makeLike(tensor, std::move(view.shape_), std::move(runs));
}

void Views::checkGraph(const Tensor& tensor, GraphId graph) {
  if (tensor.elements_ != 0 && graphOf(tensor) != graph) {
    throw Error("the tensor belongs to another graph");
  }
}

void Views::checkInterval(const Tensor& tensor, Interval interval) {
  if (interval.begin > interval.end || interval.end > tensor.elements_) {
    throw Error(fmt::format("[{}, {}) is not an interval of a tensor with {} elements",
                            interval.begin, interval.end, tensor.elements_));
  }
}

bool Views::shareMetadata(const Tensor& a, const Tensor& b) {
  const auto identify = [](const Tensor& metadata) {
    Run element;
    forEachRun(metadata, [&](const Run& run) { element = run; });
    return std::pair(graphOf(metadata), element);
  };
  return identify(a.getMetadata()) == identify(b.getMetadata());
}

}  // namespace tilesim
