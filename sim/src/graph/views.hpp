#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "graph/run_list.hpp"
#include "support/shape.hpp"
#include "tilesim/sim/tensor.hpp"

namespace tilesim {

/// One loop of a walk over flat indices.
struct Axis {
  std::size_t count;
  std::size_t step;
};

/// The inside of a `Tensor`, for the rest of this layer.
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
