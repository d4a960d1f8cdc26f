#include "tilesim/sim/tensor.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "graph/views.hpp"

namespace tilesim {
namespace {

/// The walk over every element, in row-major order.
std::vector<Axis> axesOf(const Shape& shape) {
  std::vector<Axis> axes(shape.size());
  std::size_t step = 1;
  for (std::size_t d = shape.size(); d-- > 0;) {
    axes[d] = {shape[d], step};
    step *= shape[d];
  }
  return axes;
}

Tensor walkAxes(const Tensor& tensor, std::size_t first, const std::vector<Axis>& axes) {
  Shape shape(axes.size());
  std::ranges::transform(axes, shape.begin(), &Axis::count);
  return Views::walk(tensor, std::move(shape), first, axes);
}

[[noreturn]] void refuse(const Tensor& tensor, std::string_view what) {
  throw Error(fmt::format("a tensor of shape {} {}", describeShape(tensor.shape()), what));
}

void checkJoinable(const Tensor& first, const Tensor& other, unsigned dimension) {
  Shape expected = first.shape();
  expected[dimension] = other.dim(dimension);
  if (other.shape() != expected) {
    refuse(first, fmt::format("cannot be joined to one of shape {} along dimension {}",
                              describeShape(other.shape()), dimension));
  }
  if (other.elementType() != first.elementType()) {
    throw Error(fmt::format("a tensor of {} cannot be joined to one of {}",
                            nameOf(first.elementType()), nameOf(other.elementType())));
  }
  if (first.elementType() == Type::Quarter && !Views::shareMetadata(first, other)) {
    throw Error("quarter tensors can be joined only if they share their metadata");
  }
}

}  // namespace

Tensor::Tensor() : shape_{0} {}

std::size_t Tensor::dim(unsigned dimension) const {
  if (dimension >= rank()) refuse(*this, fmt::format("has no dimension {}", dimension));
  return shape_[dimension];
}

Tensor Tensor::operator[](std::size_t index) const {
  if (index >= dim(0)) refuse(*this, fmt::format("has no index {}", index));
  return slice(index, index + 1).reshape({shape_.begin() + 1, shape_.end()});
}

Tensor Tensor::index(const std::vector<std::size_t>& indices) const {
  Tensor view = *this;
  for (const std::size_t i : indices) view = view[i];
  return view;
}

Tensor Tensor::slice(std::size_t begin, std::size_t end, unsigned dimension) const {
  if (end > dim(dimension) || begin > end) {
    refuse(*this, fmt::format("has no slice [{}, {}) in dimension {}", begin, end, dimension));
  }
  std::vector<Axis> axes = axesOf(shape_);
  axes[dimension].count = end - begin;
  return walkAxes(*this, begin * axes[dimension].step, axes);
}

Tensor Tensor::slice(Interval interval, unsigned dimension) const {
  return slice(interval.begin, interval.end, dimension);
}

std::vector<Tensor> Tensor::slices(std::span<const Interval> intervals, unsigned dimension) const {
  std::vector<Tensor> views;
  views.reserve(intervals.size());
  for (const Interval& interval : intervals) views.push_back(slice(interval, dimension));
  return views;
}

Tensor Tensor::subSample(std::size_t stride, unsigned dimension) const {
  if (stride == 0) refuse(*this, "cannot be sampled with a stride of 0");
  const std::size_t count = ceilDiv(dim(dimension), stride);
  std::vector<Axis> axes = axesOf(shape_);
  axes[dimension] = {count, axes[dimension].step * stride};
  return walkAxes(*this, 0, axes);
}

Tensor Tensor::select(std::span<const Interval> intervals) const {
  if (intervals.size() == 1) {  // Most vertices get one interval, which needs no new run list.
    Views::checkInterval(*this, intervals.front());
    Tensor view = *this;
    view.first_ += intervals.front().begin;
    view.elements_ = intervals.front().size();
    view.shape_.assign(1, view.elements_);
    return view;
  }
  RunList runs(Views::graphOf(*this));
  std::size_t count = 0;
  for (const Interval& interval : intervals) {
    Views::checkInterval(*this, interval);
    Views::forEachRun(*this, interval, [&](const Run& run) { runs.append(run); });
    count += interval.size();
  }
  return Views::makeLike(*this, {count}, std::move(runs));
}

Tensor Tensor::flatten() const { return reshape({elements_}); }

Tensor Tensor::reshape(Shape shape) const {
  if (countElements(shape) != elements_) {
    refuse(*this, "cannot be reshaped to " + describeShape(shape));
  }
  Tensor view = *this;
  view.shape_ = std::move(shape);
  return view;
}

Tensor Tensor::expand(const std::vector<unsigned>& dimensions) const {
  Shape shape;
  for (unsigned d = 0; d <= rank(); ++d) {
    shape.insert(shape.end(), std::ranges::count(dimensions, d), 1);
    if (d < rank()) shape.push_back(shape_[d]);
  }
  if (shape.size() != rank() + dimensions.size()) {
    refuse(*this, fmt::format("cannot be expanded at dimension {}", std::ranges::max(dimensions)));
  }
  return reshape(std::move(shape));
}

Tensor Tensor::squeeze(const std::vector<unsigned>& dimensions) const {
  for (const unsigned d : dimensions) {
    if (dim(d) != 1) refuse(*this, fmt::format("cannot be squeezed in dimension {}", d));
  }
  Shape shape;
  for (unsigned d = 0; d < rank(); ++d) {
    if (std::ranges::count(dimensions, d) == 0) shape.push_back(shape_[d]);
  }
  return reshape(std::move(shape));
}

Tensor Tensor::dimShuffle(const std::vector<unsigned>& permutation) const {
  const std::vector<Axis> axes = axesOf(shape_);
  std::vector<Axis> shuffled;
  for (const unsigned d : permutation) {
    if (d < rank() && std::ranges::count(permutation, d) == 1) shuffled.push_back(axes[d]);
  }
  if (permutation.size() != rank() || shuffled.size() != rank()) {
    refuse(*this, fmt::format("cannot be shuffled by {}, which must list each dimension once",
                              describeShape({permutation.begin(), permutation.end()})));
  }
  return walkAxes(*this, 0, shuffled);
}

Tensor Tensor::transpose() const {
  if (rank() != 2) refuse(*this, "cannot be transposed: that needs rank 2");
  return dimShuffle({1, 0});
}

Tensor Tensor::broadcast(std::size_t times, unsigned dimension) const {
  const std::size_t length = countElements({times, dim(dimension)});
  std::vector<Axis> axes = axesOf(shape_);
  axes.insert(axes.begin() + dimension, {times, 0});
  Shape shape = shape_;
  shape[dimension] = length;
  return Views::walk(*this, std::move(shape), 0, axes);
}

Tensor Tensor::broadcastTo(const Shape& shape) const {
  std::vector<Axis> axes = axesOf(shape_);
  if (shape.size() > rank()) axes.insert(axes.begin(), shape.size() - rank(), {1, 0});
  for (std::size_t d = 0; d < axes.size(); ++d) {
    if (d >= shape.size() || (axes[d].count != shape[d] && axes[d].count != 1)) {
      refuse(*this, "cannot be broadcast to " + describeShape(shape));
    }
    if (axes[d].count == 1) axes[d] = {shape[d], 0};
  }
  return walkAxes(*this, 0, axes);
}

Tensor Tensor::reinterpret(Type type) const {
  if (type == type_) return *this;
  if (sizeOf(type) != sizeOf(type_)) {
    throw Error(fmt::format("{} cannot be reinterpreted as {}, which has another size",
                            nameOf(type_), nameOf(type)));
  }
  if (type == Type::Quarter) throw Error("a quarter tensor needs metadata: use asQuarter");
  Tensor view = *this;
  view.type_ = type;
  view.metadata_.reset();
  return view;
}

Tensor Tensor::asQuarter(const Tensor& metadata) const {
  if (metadata.type_ != Type::UInt8 || metadata.elements_ != 1) {
    throw Error("the metadata of a quarter tensor must be one uint8");
  }
  Views::checkGraph(*this, Views::graphOf(metadata));
  Tensor view = reinterpret(Type::UInt8);
  view.type_ = Type::Quarter;
  view.metadata_ = std::make_shared<const Tensor>(metadata);
  return view;
}

const Tensor& Tensor::getMetadata() const {
  if (!metadata_) throw Error(fmt::format("a tensor of {} has no metadata", nameOf(type_)));
  return *metadata_;
}

Tensor concat(std::span<const Tensor> tensors, unsigned dimension) {
  if (tensors.empty()) throw Error("concat needs at least one tensor");
  const Tensor& first = tensors.front();
  std::size_t length = 0;
  std::vector<const Tensor*> filled;
  for (const Tensor& tensor : tensors) {
    length += tensor.dim(dimension);
    checkJoinable(first, tensor, dimension);
    if (tensor.numElements() > 0) filled.push_back(&tensor);
  }
  Shape shape = first.shape();
  shape[dimension] = length;
  if (countElements(shape) == 0) return first.reshape(std::move(shape));

  const std::size_t rows = countElements({shape.begin(), shape.begin() + dimension});
  checkPieceCount(rows * filled.size());
  RunList runs(Views::graphOf(*filled.front()));
  for (const Tensor* tensor : filled) Views::checkGraph(*tensor, runs.graph());
  for (std::size_t row = 0; row < rows; ++row) {
    for (const Tensor* tensor : filled) {
      const std::size_t width = tensor->numElements() / rows;
      Views::forEachRun(*tensor, {row * width, (row + 1) * width},
                        [&](const Run& run) { runs.append(run); });
    }
  }
  return Views::makeLike(first, std::move(shape), std::move(runs));
}

Tensor concat(const Tensor& first, const Tensor& second, unsigned dimension) {
  return concat(std::array{first, second}, dimension);
}

}  // namespace tilesim
