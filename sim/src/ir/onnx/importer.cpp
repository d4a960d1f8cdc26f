#include "ir/onnx/importer.hpp"

#include <ranges>

#include <fmt/core.h>

#include "ir/onnx/operators.hpp"
#include "ir/onnx/tensors.hpp"
#include "support/parse.hpp"

namespace tilesim::onnx_import {
namespace {

/// What a model may have beyond its own file. It is over twice the memory of a Mk2.
constexpr std::uint64_t kMaxExpandedBytes = std::uint64_t{2} << 30;

/// Unrolled loops visit their bodies many times, and need not add a node to the model.
std::size_t visitsFor(const onnx::GraphProto& graph) {
  return std::size_t{1} + graph.node_size() + graph.initializer_size() + graph.output_size();
}

}  // namespace

Importer::Importer(std::int64_t opset, std::filesystem::path directory,
                   const ImportOptions& options)
    : opset_(opset),
      directory_(std::move(directory)),
      options_(options),
      model_(options.replicas) {}

Item Importer::addInput(const Port& port, const std::shared_ptr<Feed>& feed) {
  const bool hasReplicaAxis = feed->spread == ir::Spread::PerReplica && options_.replicas > 1;
  const Shape& given = feed->array.shape();
  const Shape shape(given.begin() + (hasReplicaAxis ? 1 : 0), given.end());
  // Bodies cannot add inputs, so this is done now.
  ir::Value value = model_.input(port.name, {chipType(port.type), shape}, feed->spread);
  std::shared_ptr<const HostArray> known(feed, &feed->array);
  if (hasReplicaAxis) known.reset();
  return {port.type, shape, std::move(known), [value] { return value; }};
}

Item Importer::constant(ElementType type, HostArray array, const std::string& name) {
  const auto known = std::make_shared<const HostArray>(std::move(array));
  const auto addTo = [this, name](const HostArray& elements) {
    const std::vector bytes(elements.bytes().begin(), elements.bytes().end());
    return model_.constant({elements.type(), elements.shape()}, bytes, name);
  };
  return {type, known->shape(), known, [=, this] {
            if (type == ElementType::Int64) return addTo(narrowToInt32(*known));
            if (type != ElementType::Double) return addTo(*known);
            noteFloat64();
            return addTo(narrowToFloat32(*known, Narrowing::Nearest));
          }};
}

Item Importer::constant(const onnx::TensorProto& tensor, const std::string& name) {
  if (const ElementType type{tensor.data_type()}; !canBeConstant(type)) {
    // It does no harm unless something reads its elements.
    return {type, declaredShape(tensor), nullptr, [=]() -> ir::Value {
              throw Error(fmt::format("'{}' is {}, which is not supported", name, nameOf(type)));
            }};
  }
  if (tensor.data_location() == onnx::TensorProto::EXTERNAL) expand(declaredBytes(tensor));
  return constant(ElementType{tensor.data_type()}, readTensor(tensor, directory_), name);
}

void Importer::noteFloat64() {
  note("the chip has no float64, so it holds and computes such values as float32");
}

const Item& Importer::find(const std::string& name) const {
  for (const auto& scope : std::views::reverse(scopes_)) {
    if (const auto found = scope.find(name); found != scope.end()) return found->second;
  }
  throw Error(
      fmt::format("'{}' is not an input, an initializer or the output of an earlier node", name));
}

void Importer::requireVisits(const onnx::GraphProto& graph, std::uint64_t times) const {
  if (times <= (ir::Model::kMaxNodes - visits_) / visitsFor(graph)) return;
  throw Error(fmt::format("a model may have at most {} nodes, with its loops unrolled",
                          ir::Model::kMaxNodes));
}

void Importer::expand(std::uint64_t bytes, std::uint64_t times) {
  if (bytes > (kMaxExpandedBytes - expandedBytes_) / times) {
    throw Error(fmt::format("external data and unrolled loops may come to at most {} bytes",
                            kMaxExpandedBytes));
  }
  expandedBytes_ += bytes * times;
}

void Importer::expectUnrolling(const onnx::GraphProto& body, std::uint64_t trips) {
  requireVisits(body, trips);
  expand(body.ByteSizeLong(), trips);
}

std::vector<Item> Importer::addGraph(const onnx::GraphProto& graph,
                                     std::map<std::string, Item> given) {
  requireVisits(graph, 1);
  visits_ += visitsFor(graph);
  if (scopes_.size() > ir::Model::kMaxDepth) {
    throw Error(fmt::format("graphs may not be nested more than {} deep", ir::Model::kMaxDepth));
  }
  if (!graph.sparse_initializer().empty()) throw Error("sparse initializers are not supported");
  for (const onnx::TensorProto& tensor : graph.initializer()) {
    if (!given.contains(tensor.name()))
      given.emplace(tensor.name(), constant(tensor, tensor.name()));
  }
  scopes_.push_back(std::move(given));
  for (const onnx::NodeProto& node : graph.node()) addNode(node);
  std::vector<Item> results;
  for (const auto& output : graph.output()) results.push_back(find(output.name()));
  scopes_.pop_back();
  return results;
}

void Importer::addNode(const onnx::NodeProto& proto) {
  if (proto.output().empty()) throw Error(fmt::format("a {} node has no output", proto.op_type()));
  NodeView node(*this, proto);
  inContext(fmt::format("{} '{}'", qualifiedType(proto), node.name()), [&] {
    const Operator& known = *findOperator(proto);
    if (node.inputCount() > known.maxInputs) {
      throw Error(fmt::format("it has {} inputs, and takes at most {}", node.inputCount(),
                              known.maxInputs));
    }
    model_.setName(node.name());
    const std::vector<Item> results = known.add(node);
    if (opset_ < 6) node.attribute("consumed_inputs");  // It was a hint about memory.
    node.checkAllRead();
    std::size_t index = 0;
    for (const std::string& name : proto.output()) {
      if (!name.empty() && index >= results.size()) throw Error("it has too many outputs");
      if (!name.empty() && !scopes_.back().emplace(name, results[index]).second) {
        throw Error(fmt::format("'{}' is defined twice", name));
      }
      ++index;
    }
  });
}

void Importer::addOutput(const std::string& name, const Item& item) {
  model_.setName(name);
  const bool widens = item.type() == ElementType::Int64;
  model_.output(name,
                widens ? model_.apply("cast", {item.value()}, {{"to", "int64"}}) : item.value());
}

Imported Importer::finish() && { return {std::move(model_), {}, {notes_.begin(), notes_.end()}}; }

const std::string& NodeView::name() const {
  return proto_.name().empty() ? proto_.output(0) : proto_.name();
}

const Item* NodeView::optionalInput(std::size_t index) const {
  if (index >= inputCount() || proto_.input(static_cast<int>(index)).empty()) return nullptr;
  return &importer.find(proto_.input(static_cast<int>(index)));
}

const Item& NodeView::input(std::size_t index) const {
  if (const Item* item = optionalInput(index)) return *item;
  throw Error(fmt::format("its input {} is missing", index));
}

bool NodeView::wantsOutput(std::size_t index) const {
  return std::cmp_less(index, proto_.output_size()) &&
         !proto_.output(static_cast<int>(index)).empty();
}

const onnx::AttributeProto* NodeView::attribute(
    std::string_view attributeName, std::optional<onnx::AttributeProto::AttributeType> type) {
  read_.emplace(attributeName);
  for (const onnx::AttributeProto& each : attributes()) {
    if (each.name() != attributeName) continue;
    if (!type || each.type() == type) return &each;
    throw Error(fmt::format("the attribute {} must be {}", attributeName,
                            onnx::AttributeProto::AttributeType_Name(*type)));
  }
  return nullptr;
}

std::int64_t NodeView::integer(std::string_view attributeName, std::int64_t otherwise) {
  const auto* found = attribute(attributeName, onnx::AttributeProto::INT);
  return found != nullptr ? found->i() : otherwise;
}

double NodeView::real(std::string_view attributeName, double otherwise) {
  const auto* found = attribute(attributeName, onnx::AttributeProto::FLOAT);
  return found != nullptr ? found->f() : otherwise;
}

std::optional<std::vector<std::int64_t>> NodeView::integers(std::string_view attributeName) {
  const auto* found = attribute(attributeName, onnx::AttributeProto::INTS);
  if (found == nullptr) return std::nullopt;
  return std::vector<std::int64_t>(found->ints().begin(), found->ints().end());
}

ElementType NodeView::elementType(std::string_view attributeName, ElementType otherwise) {
  const std::int64_t number = integer(attributeName, static_cast<std::int64_t>(otherwise));
  const ElementType type{static_cast<std::int32_t>(std::clamp<std::int64_t>(number, 0, INT32_MAX))};
  inContext(attributeName, [&] { hostType(type); });
  return type;
}

const onnx::GraphProto& NodeView::graph(std::string_view attributeName) {
  const auto* found = attribute(attributeName, onnx::AttributeProto::GRAPH);
  if (found == nullptr) throw Error(fmt::format("the attribute {} is missing", attributeName));
  return found->g();
}

void NodeView::checkAllRead() const {
  for (const onnx::AttributeProto& each : attributes()) {
    if (read_.contains(each.name())) continue;
    throw Error(fmt::format("the attribute {} is not supported in opset {}", each.name(),
                            importer.opset()));
  }
}

}  // namespace tilesim::onnx_import
