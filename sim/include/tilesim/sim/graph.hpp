#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tilesim/codelets/codelet.hpp"
#include "tilesim/model/target.hpp"
#include "tilesim/sim/tensor.hpp"
#include "tilesim/sim/values.hpp"

namespace tilesim {

struct GraphData;

/// For each tile, intervals of a tensor's flat indices.
using TileMapping = std::vector<std::vector<Interval>>;

/// Tells apart the graphs of a process, so that each can refuse another's handles.
enum class GraphId : std::uint64_t { None };

/// Vertices that run in one compute step. None may read or write what another of them writes.
struct ComputeSet {
  GraphId graph = GraphId::None;
  std::size_t index = 0;
};

struct FieldRef;

struct VertexRef {
  GraphId graph = GraphId::None;
  std::size_t index = 0;

  FieldRef operator[](std::string field) const;
};

struct FieldRef {
  VertexRef vertex;
  std::string field;
};

struct Connection {
  std::string field;
  Tensor tensor;
};

/// How a seed becomes the workers' generator states.
enum class Seeding : std::uint8_t {
  Poplar,  // Linearly, so that related seeds give related streams. It has the real library's bits.
  Mixed,   // Through a hash, so that all streams are independent.
};

/// "poplar" or "mixed".
std::string_view nameOf(Seeding seeding);

/// Variables, vertices, and the tiles that they are on. A call that throws changes nothing.
/// Names appear in messages, summaries and traces, and need not be unique.
class Graph {
 public:
  explicit Graph(const Target& target = {});
  Graph(Graph&&) noexcept;
  Graph& operator=(Graph&&) noexcept;
  ~Graph();

  const Target& getTarget() const;
  std::size_t getNumVariables() const;
  std::size_t getNumComputeSets() const;
  std::size_t getNumVertices() const;

  /// Starts as zeros, and must be mapped. A quarter variable gets new metadata, on tile 0.
  Tensor addVariable(Type type, const Shape& shape, std::string name = "variable");
  /// Like a variable, but nothing may write it.
  Tensor addConstant(Type type, const Shape& shape, const Values& values,
                     std::string name = "constant");
  /// A tensor that only lends its layout, as the reference of a random operation or the source of
  /// a clone. It must be mapped, but takes no memory, so nothing may read or write it.
  Tensor addReference(Type type, const Shape& shape, std::string name = "reference");
  /// A new variable with the tensor's shape, mapping and memory order. Where the tensor names one
  /// element twice, the clone has two.
  Tensor clone(Type type, const Tensor& tensor, std::string name = "clone");
  Tensor clone(const Tensor& tensor, std::string name = "clone");

  /// Maps the elements themselves, whichever views name them. The latest call wins.
  void setTileMapping(const Tensor& tensor, unsigned tile);
  void setTileMapping(const Tensor& tensor, const TileMapping& mapping);

  bool containsConstant(const Tensor& tensor) const;

  /// Whether every element is on a tile. The next two queries refuse a tensor where one is not.
  bool isMapped(const Tensor& tensor) const;
  /// A list for every tile of the target, by rising flat index.
  TileMapping getTileMapping(const Tensor& tensor) const;
  /// The same elements in memory order: by the age of their variable, then by their place in it.
  /// A tile keeps its elements of a variable side by side in that order, 8-byte aligned. So where
  /// the tensor covers one variable, `tensor.select(mapping[tile])` is a buffer that needs no copy.
  TileMapping getTileMappingInMemoryOrder(const Tensor& tensor) const;
  /// Some of the tensor's elements, in memory order, and grouped into unbroken runs of a variable.
  std::vector<std::vector<Interval>> getSortedContiguousRegions(
      const Tensor& tensor, std::span<const Interval> intervals) const;

  /// Leaves this many bytes unused on both sides of each variable on each tile, so that a test can
  /// look for stray stores. It is rounded up to keep the variables aligned.
  void setGuardBytes(std::uint32_t bytes);

  /// For the `setSeed` calls and seeded operations that are added from now on. Poplar's at first.
  void setSeeding(Seeding seeding);
  Seeding getSeeding() const;

  /// It replaces a built-in of the same name. A name that this graph has used is refused.
  void addCodelet(Codelet codelet);
  /// Whether one of that name is built in or has been added.
  bool hasCodelet(std::string_view name) const;

  ComputeSet addComputeSet(std::string name = "compute");

  /// A vertex must be mapped, and its fields connected or set. Its tensors may be anywhere: the
  /// compiler moves those that are remote, scattered or misaligned.
  VertexRef addVertex(ComputeSet computeSet, std::string_view codelet,
                      const std::vector<Connection>& connections = {});
  void setTileMapping(VertexRef vertex, unsigned tile);

  /// A list of spans takes the tensor's rows, and needs rank 2.
  void connect(const FieldRef& field, const Tensor& tensor);
  /// For a list of spans only.
  void connect(const FieldRef& field, std::vector<Tensor> tensors);
  /// For a scalar field.
  void setInitialValue(const FieldRef& field, const Values& values);

 private:
  friend class Engine;
  friend struct GraphData;

  std::unique_ptr<GraphData> data_;
};

}  // namespace tilesim
