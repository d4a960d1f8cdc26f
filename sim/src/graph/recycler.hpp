#pragma once

#include <cstddef>
#include <map>
#include <utility>
#include <vector>

#include "tilesim/sim/graph.hpp"

namespace tilesim {

/// Lets new variables take over the memory of those that no later step will use.
class Recycler {
 public:
  explicit Recycler(Graph& graph) : graph_(*graph.data_) {}

  /// The variable must be mapped for good, and must not count on starting as zeros.
  void findMemoryFor(std::size_t variable);
  void release(std::size_t variable);

 private:
  using Size = std::pair<std::size_t, std::size_t>;  // Of an element, and in elements.

  Size sizeOfVariable(std::size_t variable) const;

  GraphData& graph_;
  std::map<Size, std::vector<std::size_t>> released_;
};

}  // namespace tilesim
