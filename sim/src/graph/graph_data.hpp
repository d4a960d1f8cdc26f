#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "graph/interval_map.hpp"
#include "tilesim/sim/graph.hpp"

namespace tilesim {

struct Variable {
  std::string name;
  Type type;
  std::size_t elements;
  IntervalMap<std::optional<unsigned>> tiles;
  /// A constant's bytes, as `Values::encode` gives them.
  std::optional<std::vector<std::byte>> constant;
  /// An earlier variable with the same layout, whose memory this one takes over.
  std::optional<std::size_t> predecessor;
};

/// What a field was given: nothing yet, its tensors, or a scalar's bytes.
using Binding = std::variant<std::monostate, std::vector<Tensor>, std::vector<std::byte>>;

struct Vertex {
  std::size_t codelet;
  std::optional<unsigned> tile;
  std::vector<Binding> bindings;  // One for each of the codelet's fields.
};

struct VertexSet {
  std::string name;
  std::vector<std::size_t> vertices;
};

/// What a `Graph` holds, and the compiler reads.
struct GraphData {
  GraphId id;
  Target target;
  std::vector<Variable> variables;
  std::size_t guardBytes = 0;
  Seeding seeding = Seeding::Poplar;
  std::vector<VertexSet> computeSets;
  std::vector<Vertex> vertices;
  /// Those that vertices use, in order of first use.
  std::vector<Codelet> codelets;
  std::map<std::string, Codelet, std::less<>> userCodelets;

  /// The user's if there is one, or else the built-in.
  const Codelet& findCodelet(std::string_view name) const;

  /// "vertex 3 (Dropout<float>, tile 5)"
  std::string describeVertex(std::size_t vertex) const;
  /// "element 7 of 'x'"
  std::string describeElement(std::size_t variable, std::size_t offset) const;

  /// These throw an `Error`.
  void checkTile(unsigned tile) const;
  void checkComputeSet(ComputeSet computeSet) const;
  [[noreturn]] void refuseUnmapped(const Run& run) const;
  /// `writer` starts the message.
  void checkWritable(const Tensor& tensor, const std::function<std::string()>& writer) const;

  /// `runs` must refer to the new variable, by the index that it is about to get.
  Tensor addVariable(Variable variable, const Shape& shape, RunList runs);
};

}  // namespace tilesim
