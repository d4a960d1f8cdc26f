#include "graph/views.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include <fmt/core.h>

namespace tilesim {
namespace {

constexpr std::size_t kMaxPieces = std::size_t{1} << 25;
/// A broadcast may have more, provided that it is used a part at a time.
constexpr std::size_t kMaxBroadcastPieces = std::size_t{1} << 31;

bool extend(Run& last, const Run& next) {
  if (next.variable != last.variable || next.offset < last.offset) return false;
  const std::size_t stride = last.count > 1 ? last.stride : next.offset - last.offset;
  if (next.offset != last.offset + last.count * stride) return false;
  if (next.count > 1 && next.stride != stride) return false;
  last.count += next.count;
  last.stride = stride;
  return true;
}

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

void checkPieceCount(std::size_t pieces) {
  if (pieces > kMaxPieces) {
    throw Error(fmt::format("a view may not be scattered into more than {} pieces", kMaxPieces));
  }
}

void RunList::append(const Run& run) {
  if (!runs_.empty() && extend(runs_.back(), run)) {
    ends_.back() += run.count;
    return;
  }
  checkPieceCount(runs_.size() + 1);
  runs_.push_back(run);
  ends_.push_back((ends_.empty() ? 0 : ends_.back()) + run.count);
}

RunList::RunList(std::shared_ptr<const RunList> source, std::size_t first, std::vector<Axis> loops)
    : graph_(source->graph_), source_(std::move(source)), first_(first), loops_(std::move(loops)) {}

std::size_t RunList::indexInSource(std::size_t index) const {
  std::size_t inSource = first_;
  for (std::size_t i = loops_.size(); i-- > 1; index /= loops_[i].count) {
    inSource += index % loops_[i].count * loops_[i].step;
  }
  return inSource + index * loops_[0].step;
}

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

  const std::size_t pieces = view.elements_ / loops.back().count;
  const bool repeats = std::ranges::find(loops, 0, &Axis::step) != loops.end();
  if (repeats && pieces > 1 && pieces <= kMaxBroadcastPieces && tensor.runs_->isStored()) {
    return makeLike(tensor, std::move(view.shape_), RunList(tensor.runs_, view.first_, loops));
  }
  checkPieceCount(pieces);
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
