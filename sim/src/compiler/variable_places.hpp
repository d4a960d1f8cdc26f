#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "compiler/static_data.hpp"
#include "graph/graph_data.hpp"
#include "graph/views.hpp"

namespace tilesim {

/// Evenly spaced elements in one buffer.
struct Extent {
  Place place;
  std::size_t count;
  std::size_t stride;  // In bytes. For a lone element, its size.
};

/// Where the elements of a graph's variables lie.
class VariablePlaces {
 public:
  /// Reserves room for all of them, and gives constants their values. Throws if an element is not
  /// mapped, or if they do not fit.
  VariablePlaces(const GraphData& graph, MemoryPlan& memory, StaticData& data);

  /// Passes `visit` the view's extents, by rising flat index.
  void forEachExtent(const Tensor& tensor, auto&& visit) const {
    const std::size_t size = sizeOf(tensor.elementType());
    Views::forEachRun(tensor, [&](const Run& whole) {
      variables_[whole.variable].homes.split(whole, [&](const Run& run, const Home& home) {
        visit(Extent{home.placeOf(run, size), run.count, run.stride * size});
      });
    });
  }

  /// The same as a list, with neighbours in memory joined.
  std::vector<Extent> locate(const Tensor& tensor) const;

  /// Throws unless the host may make that access to the view.
  void checkHostAccess(const Tensor& tensor, Access access) const;

 private:
  struct Home {
    BufferId buffer{};
    /// How many of the variable's earlier elements other tiles hold, less the room of any guard.
    /// It may wrap round.
    std::size_t elsewhere = 0;

    Place placeOf(const Run& run, std::size_t elementBytes) const {
      return {buffer, (run.offset - elsewhere) * elementBytes};
    }
    bool operator==(const Home&) const = default;
  };
  struct Placed {
    std::string name;
    bool isConstant;
    IntervalMap<Home> homes;
  };

  void place(const GraphData& graph, std::size_t index, MemoryPlan& memory);
  void fillConstant(std::size_t index, const Variable& variable, StaticData& data) const;

  GraphId graph_;
  std::vector<Placed> variables_;
};

}  // namespace tilesim
