// A graph's variables and vertices. What concerns where elements lie is in graph_layout.cpp.

#include "tilesim/sim/graph.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include <fmt/core.h>

#include "graph/capacity.hpp"
#include "graph/graph_data.hpp"
#include "graph/views.hpp"
#include "support/shape.hpp"
#include "tilesim/codelets/builtins.hpp"

namespace tilesim {
namespace {

GraphId newGraphId() {
  static std::atomic<std::uint64_t> last = 0;
  return GraphId{++last};
}

Tensor addRowMajor(GraphData& graph, Variable variable, const Shape& shape) {
  RunList runs(graph.id);
  runs.append({graph.variables.size(), 0, variable.elements});
  return graph.addVariable(std::move(variable), shape, std::move(runs));
}

std::vector<std::byte> encodeFor(const Values& values, Type type, std::size_t count,
                                 const auto& describe) {
  try {
    return values.encode(type, count);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", describe(), error.what()));
  }
}

Vertex& vertexOf(GraphData& graph, VertexRef vertex) {
  if (vertex.graph != graph.id || vertex.index >= graph.vertices.size()) {
    throw Error("the vertex does not belong to this graph");
  }
  return graph.vertices[vertex.index];
}

/// Checks what is given to one field of a codelet.
class FieldBinder {
 public:
  FieldBinder(const GraphData& graph, const Codelet& codelet, std::string_view field)
      : graph_(graph), codelet_(codelet), index_(codelet.fieldIndex(field)) {}

  std::size_t index() const { return index_; }

  Binding bind(const Tensor& tensor) const {
    if (tensorField().layout != Layout::SpanList) return checked({tensor});
    if (tensor.rank() != 2) refuse("is a list of spans, so it needs rank 2 or a list of tensors");
    checkPieceCount(tensor.dim(0));
    std::vector<Tensor> rows;
    rows.reserve(tensor.dim(0));
    for (std::size_t row = 0; row < tensor.dim(0); ++row) rows.push_back(tensor[row]);
    return checked(std::move(rows));
  }

  Binding bind(std::vector<Tensor> tensors) const {
    if (tensorField().layout != Layout::SpanList) refuse("takes one tensor, not a list");
    return checked(std::move(tensors));
  }

  Binding bind(const Values& values) const {
    const auto* scalar = std::get_if<ScalarField>(&codelet_.fields[index_].kind);
    if (scalar == nullptr) refuse("is not a scalar");
    return encodeFor(values, scalar->type, scalar->count, [this] { return describe(); });
  }

 private:
  std::string describe() const {
    return fmt::format("field '{}' of {}", codelet_.fields[index_].name, codelet_.name);
  }

  [[noreturn]] void refuse(std::string_view why) const {
    throw Error(fmt::format("{} {}", describe(), why));
  }

  const TensorField& tensorField() const {
    const auto* field = std::get_if<TensorField>(&codelet_.fields[index_].kind);
    if (field == nullptr) refuse("is not a tensor");
    return *field;
  }

  Binding checked(std::vector<Tensor> tensors) const {
    const TensorField& field = tensorField();
    for (const Tensor& tensor : tensors) {
      Views::checkGraph(tensor, graph_.id);
      if (tensor.elementType() != field.type) {
        refuse(fmt::format("takes {}, not {}", nameOf(field.type), nameOf(tensor.elementType())));
      }
      if (field.access != Access::Input) {
        graph_.checkWritable(tensor, [this] { return describe(); });
      }
    }
    return tensors;
  }

  const GraphData& graph_;
  const Codelet& codelet_;
  std::size_t index_;
};

template <typename Given>
void bindField(GraphData& graph, const FieldRef& field, Given&& given) {
  Vertex& vertex = vertexOf(graph, field.vertex);
  const FieldBinder binder(graph, graph.codelets[vertex.codelet], field.field);
  vertex.bindings[binder.index()] = binder.bind(std::forward<Given>(given));
}

/// The index in `graph.codelets`, or their number if no vertex uses it yet.
std::size_t usedIndex(const GraphData& graph, std::string_view codelet) {
  return std::ranges::find(graph.codelets, codelet, &Codelet::name) - graph.codelets.begin();
}

}  // namespace

FieldRef VertexRef::operator[](std::string field) const { return {*this, std::move(field)}; }

Graph::Graph(const Target& target)
    : data_(std::make_unique<GraphData>(GraphData{newGraphId(), target})) {
  target.validate();
}

Graph::Graph(Graph&&) noexcept = default;
Graph& Graph::operator=(Graph&&) noexcept = default;
Graph::~Graph() = default;

const Target& Graph::getTarget() const { return data_->target; }
std::size_t Graph::getNumVariables() const { return data_->variables.size(); }
std::size_t Graph::getNumComputeSets() const { return data_->computeSets.size(); }
std::size_t Graph::getNumVertices() const { return data_->vertices.size(); }

Tensor Graph::addVariable(Type type, const Shape& shape, std::string name) {
  const std::size_t elements = checkFitsChip(data_->target, type, shape, name);
  return addRowMajor(*data_, {std::move(name), type, elements}, shape);
}

Tensor Graph::addConstant(Type type, const Shape& shape, const Values& values, std::string name) {
  const std::size_t elements = checkFitsChip(data_->target, type, shape, name);
  auto bytes = encodeFor(values, type, elements, [&] { return "constant '" + name + "'"; });
  return addRowMajor(*data_, {std::move(name), type, elements, std::move(bytes)}, shape);
}

Tensor Graph::addReference(Type type, const Shape& shape, std::string name) {
  const std::size_t elements = checkFitsChip(data_->target, type, shape, name);
  return addRowMajor(
      *data_, {.name = std::move(name), .type = type, .elements = elements, .isReference = true},
      shape);
}

void Graph::setGuardBytes(std::uint32_t bytes) {
  data_->guardBytes = roundUp(bytes, kMaxAlignment);
}

std::string_view nameOf(Seeding seeding) { return seeding == Seeding::Mixed ? "mixed" : "poplar"; }

void Graph::setSeeding(Seeding seeding) { data_->seeding = seeding; }
Seeding Graph::getSeeding() const { return data_->seeding; }

void Graph::addCodelet(Codelet codelet) {
  codelet.validate();
  std::string name = codelet.name;
  if (data_->userCodelets.contains(name) || usedIndex(*data_, name) < data_->codelets.size()) {
    throw Error(fmt::format("the graph already has a codelet called '{}'", name));
  }
  data_->userCodelets.emplace(std::move(name), std::move(codelet));
}

bool Graph::hasCodelet(std::string_view name) const {
  return data_->userCodelets.contains(name) ||
         std::ranges::binary_search(builtinCodelets(), name, std::less(), &Codelet::name);
}

ComputeSet Graph::addComputeSet(std::string name) {
  data_->computeSets.push_back({std::move(name), {}});
  return {data_->id, data_->computeSets.size() - 1};
}

VertexRef Graph::addVertex(ComputeSet computeSet, std::string_view codelet,
                           const std::vector<Connection>& connections) {
  GraphData& graph = *data_;
  graph.checkComputeSet(computeSet);
  checkVertexCount(graph.vertices.size() + 1);
  const std::size_t index = usedIndex(graph, codelet);
  const bool isNew = index == graph.codelets.size();
  const Codelet& declaration = isNew ? graph.findCodelet(codelet) : graph.codelets[index];

  Vertex vertex{index, std::nullopt, std::vector<Binding>(declaration.fields.size())};
  for (const Connection& connection : connections) {
    const FieldBinder binder(graph, declaration, connection.field);
    vertex.bindings[binder.index()] = binder.bind(connection.tensor);
  }
  if (isNew) graph.codelets.push_back(declaration);
  graph.computeSets[computeSet.index].vertices.push_back(graph.vertices.size());
  graph.vertices.push_back(std::move(vertex));
  return {graph.id, graph.vertices.size() - 1};
}

void Graph::setTileMapping(VertexRef vertex, unsigned tile) {
  data_->checkTile(tile);
  vertexOf(*data_, vertex).tile = tile;
}

void Graph::connect(const FieldRef& field, const Tensor& tensor) {
  bindField(*data_, field, tensor);
}

void Graph::connect(const FieldRef& field, std::vector<Tensor> tensors) {
  bindField(*data_, field, std::move(tensors));
}

void Graph::setInitialValue(const FieldRef& field, const Values& values) {
  bindField(*data_, field, values);
}

Lifetime& lifetimeOf(Graph& graph, std::size_t variable) {
  return GraphData::of(graph).variables[variable].lifetime;
}

const Codelet& GraphData::findCodelet(std::string_view name) const {
  const auto found = userCodelets.find(name);
  return found != userCodelets.end() ? found->second : builtinCodelet(name);
}

std::string GraphData::describeVertex(std::size_t vertex) const {
  const Vertex& found = vertices[vertex];
  return fmt::format("vertex {} ({}{})", vertex, codelets[found.codelet].name,
                     found.tile ? fmt::format(", tile {}", *found.tile) : "");
}

std::string GraphData::describeElement(std::size_t variable, std::size_t offset) const {
  return fmt::format("element {} of '{}'", offset, variables[variable].name);
}

void GraphData::checkTile(unsigned tile) const {
  if (tile >= target.tiles) {
    throw Error(fmt::format("there is no tile {}: the target has {}", tile, target.tiles));
  }
}

void GraphData::checkComputeSet(ComputeSet computeSet) const {
  if (computeSet.graph != id || computeSet.index >= computeSets.size()) {
    throw Error("the compute set does not belong to this graph");
  }
}

void GraphData::refuseUnmapped(const Run& run) const {
  throw Error(describeElement(run.variable, run.offset) + " is not mapped to a tile");
}

void GraphData::checkWritable(const Tensor& tensor,
                              const std::function<std::string()>& writer) const {
  Views::forEachRun(tensor, [&](const Run& run) {
    const Variable& variable = variables[run.variable];
    if (variable.constant) {
      throw Error(fmt::format("{} cannot write the constant '{}'", writer(), variable.name));
    }
  });
}

Tensor GraphData::addVariable(Variable variable, const Shape& shape, RunList runs) {
  const Type type = variable.type;
  variables.push_back(std::move(variable));
  if (type != Type::Quarter) return Views::make(type, shape, std::move(runs));

  Variable metadata{variables.back().name + "/metadata", Type::UInt8, 1};
  metadata.map({0, 1}, 0);
  RunList metadataRuns(id);
  metadataRuns.append({variables.size(), 0, 1});
  return Views::make(Type::UInt8, shape, std::move(runs))
      .asQuarter(addVariable(std::move(metadata), {}, std::move(metadataRuns)));
}

}  // namespace tilesim
