#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "compiler/static_data.hpp"
#include "graph/views.hpp"

namespace tilesim {

struct Variable;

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
    Views::forEachRun(tensor, [&](Run run) {
      const std::vector<Segment>& segments = segmentsOf(run.variable);
      for (auto segment = segments.begin(); run.count > 0;) {
        segment = std::ranges::upper_bound(segment, segments.end(), run.offset, {}, &Segment::end);
        const Run part = run.takeBelow(segment->end);
        visit(Extent{segment->after - (segment->end - part.offset) * size, part.count,
                     part.stride * size});
      }
    });
  }

  /// The same as a list, with neighbours in memory joined.
  std::vector<Extent> locate(const Tensor& tensor) const;

  /// Throws unless the host may make that access to the view.
  void checkHostAccess(const Tensor& tensor, Access access) const;

 private:
  /// Consecutive elements on one tile.
  struct Segment {
    std::size_t end;  // An offset in the variable.
    Place after;      // Where an element at that offset would lie.
  };
  struct Placed {
    std::string name;
    bool isConstant;
    std::vector<Segment> segments;
  };

  /// Throws for a reference, which has none.
  const std::vector<Segment>& segmentsOf(std::size_t variable) const;
  void place(const GraphData& graph, std::size_t index, MemoryPlan& memory);
  void fillConstant(std::size_t index, const Variable& variable, StaticData& data) const;

  GraphId graph_;
  std::vector<Placed> variables_;
};

}  // namespace tilesim
