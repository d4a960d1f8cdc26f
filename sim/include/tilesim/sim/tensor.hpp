#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "tilesim/isa/error.hpp"
#include "tilesim/isa/type.hpp"

namespace tilesim {

using Shape = std::vector<std::size_t>;

/// The indices [begin, end).
struct Interval {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
  bool operator==(const Interval&) const = default;
};

class RunList;

/// A view of elements of a graph's variables. It is a cheap, immutable value: making one view from
/// another moves no data. A "flat index" counts the elements in row-major order.
class Tensor {
 public:
  /// No elements: float32, of shape [0].
  Tensor();

  Type elementType() const { return type_; }
  const Shape& shape() const { return shape_; }
  unsigned rank() const { return static_cast<unsigned>(shape_.size()); }
  std::size_t dim(unsigned dimension) const;
  std::size_t numElements() const { return elements_; }

  /// Indexes the outermost dimension, which the result lacks.
  Tensor operator[](std::size_t index) const;
  /// Indexes the outermost dimensions.
  Tensor index(const std::vector<std::size_t>& indices) const;

  Tensor slice(std::size_t begin, std::size_t end, unsigned dimension = 0) const;
  Tensor slice(Interval interval, unsigned dimension = 0) const;
  std::vector<Tensor> slices(std::span<const Interval> intervals, unsigned dimension = 0) const;
  /// Every `stride`th index, from 0.
  Tensor subSample(std::size_t stride, unsigned dimension) const;
  /// Intervals of flat indices, one after another: `concat(flatten().slices(intervals))`, faster.
  Tensor select(std::span<const Interval> intervals) const;

  Tensor flatten() const;
  Tensor reshape(Shape shape) const;
  /// Inserts a dimension of size 1 before each of these dimensions; `rank()` means at the end.
  Tensor expand(const std::vector<unsigned>& dimensions) const;
  /// Removes these dimensions, which must have size 1.
  Tensor squeeze(const std::vector<unsigned>& dimensions) const;

  /// Dimension i of the result is dimension `permutation[i]` of this.
  Tensor dimShuffle(const std::vector<unsigned>& permutation) const;
  /// Needs rank 2.
  Tensor transpose() const;

  /// The whole tensor `times` over, end to end along the dimension.
  Tensor broadcast(std::size_t times, unsigned dimension) const;
  /// By NumPy's rules.
  Tensor broadcastTo(const Shape& shape) const;

  /// The same bits as another type of the same size. For quarter, see `asQuarter`.
  Tensor reinterpret(Type type) const;
  /// The same bytes as FP8 codes, whose format and scale are in `metadata`: one uint8.
  Tensor asQuarter(const Tensor& metadata) const;
  /// The metadata that every quarter tensor has, and that its views keep.
  const Tensor& getMetadata() const;

 private:
  friend class Views;

  Type type_ = Type::Float;
  Shape shape_;
  std::size_t elements_ = 0;
  // The elements are those of `runs_` from `first_` on.
  std::shared_ptr<const RunList> runs_;
  std::size_t first_ = 0;
  std::shared_ptr<const Tensor> metadata_;
};

/// Joins tensors that agree in type, in metadata and in every other dimension.
Tensor concat(std::span<const Tensor> tensors, unsigned dimension = 0);
Tensor concat(const Tensor& first, const Tensor& second, unsigned dimension = 0);

}  // namespace tilesim
