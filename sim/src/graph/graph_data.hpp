#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <boost/icl/interval_map.hpp>

#include "graph/views.hpp"
#include "tilesim/sim/graph.hpp"

namespace tilesim {

/// When something needs its memory. Two things share memory only if they are in the same pool and
/// their times do not overlap. Each pool counts time in its own way.
struct Lifetime {
  static constexpr std::size_t kPermanentPool = 0;
  static constexpr std::size_t kForever = std::numeric_limits<std::size_t>::max();

  std::size_t pool = kPermanentPool;
  std::size_t first = 0;
  std::size_t last = kForever;
};

/// It is permanent at first. A variable in another pool does not start as zeros. Constants, and all
/// variables of a graph with guard bytes, stay permanent whatever this says.
Lifetime& lifetimeOf(Graph& graph, std::size_t variable);

struct Variable {
  using Tiles =
      boost::icl::interval_map<std::size_t, unsigned, boost::icl::partial_enricher, std::less,
                               boost::icl::inplace_identity, boost::icl::inter_section,
                               boost::icl::right_open_interval<std::size_t>>;

  std::string name;
  Type type;
  std::size_t elements;
  /// A constant's bytes, as `Values::encode` gives them.
  std::optional<std::vector<std::byte>> constant;
  /// It has a layout, but no memory.
  bool isReference = false;
  Lifetime lifetime;
  Tiles tiles;  // By offset. Unmapped elements are left out.
  /// How many of its elements its tensor leaves out. Nothing can write them, so they stay zero.
  std::size_t padding = 0;
  /// Where its part starts on each tile, unless the compiler is to choose.
  std::optional<Address> address;

  void map(Interval offsets, unsigned tile);

  /// Cuts the run wherever the tile changes, and passes `visit` each part and its tile, if any.
  void splitByTile(Run run, auto&& visit) const {
    while (run.count > 0) {
      const auto next = tiles.lower_bound({run.offset, run.offset + 1});
      std::optional<unsigned> tile;
      std::size_t end = next == tiles.end() ? elements : next->first.lower();
      if (end <= run.offset) {
        tile = next->second;
        end = next->first.upper();
      }
      visit(run.takeBelow(end), tile);
    }
  }
};

/// What a field was given: nothing yet, its tensors, or a scalar's bytes.
using Binding = std::variant<std::monostate, std::vector<Tensor>, std::vector<std::byte>>;

struct Vertex {
  std::size_t codelet;
  std::optional<unsigned> tile;
  std::vector<Binding> bindings;  // One for each of the codelet's fields.
};

/// Where a tensor starts. An empty one is given an address that can be read ahead from.
using AddressOf = std::function<Address(const Tensor&)>;
/// Bytes that can be worked out only when everything has its address.
using LinkedBytes = std::function<std::vector<std::byte>(const AddressOf&)>;

/// What a vertex reaches through pointers that are not tensor fields. All of it is on the vertex's
/// tile and unbroken, and is never moved.
struct Indirection {
  struct Target {
    std::string name;
    Tensor tensor;
    TensorField needs;  // Of the variable that it is in.
  };
  struct Patch {
    /// The index of a scalar field, or a tensor. It starts with these bytes.
    std::variant<std::size_t, Tensor> place;
    LinkedBytes bytes;
  };

  std::vector<Target> targets;
  std::vector<Patch> patches;
};

struct VertexSet {
  std::string name;
  std::vector<std::size_t> vertices;
};

/// What a `Graph` holds, and the compiler reads.
struct GraphData {
  static GraphData& of(Graph& graph) { return *graph.data_; }
  static const GraphData& of(const Graph& graph) { return *graph.data_; }

  GraphId id;
  Target target;
  std::vector<Variable> variables;
  std::size_t guardBytes = 0;
  Seeding seeding = Seeding::Poplar;
  std::vector<VertexSet> computeSets;
  std::vector<Vertex> vertices;
  std::map<std::size_t, Indirection> indirections;  // By vertex.
  /// The codelets that vertices use, in order of first use.
  std::vector<Codelet> codelets;
  std::map<std::string, Codelet, std::less<>> userCodelets;

  /// The user's codelet of that name if there is one, or else the built-in.
  const Codelet& findCodelet(std::string_view name) const;

  /// "vertex 3 (Dropout<float>, tile 5)"
  std::string describeVertex(std::size_t vertex) const;
  /// "element 7 of 'x'"
  std::string describeElement(std::size_t variable, std::size_t offset) const;

  /// These throw an `Error`.
  void checkTile(unsigned tile) const;
  void checkComputeSet(ComputeSet computeSet) const;
  [[noreturn]] void refuseUnmapped(const Run& run) const;
  /// If the tensor has a constant in it, the message starts with what `writer` returns.
  void checkWritable(const Tensor& tensor, const std::function<std::string()>& writer) const;

  /// `runs` must refer to the new variable, by the index that it is about to get.
  Tensor addVariable(Variable variable, const Shape& shape, RunList runs);
};

}  // namespace tilesim
