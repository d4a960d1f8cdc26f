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

bool hasInfinity(const HostArray& array) {
  const bool isHalf = array.type() == Type::Half;
  for (std::size_t i = 0; isReal(array.type()) && i < array.size(); ++i) {
    const std::uint64_t bits = array.bits(i);
    if (isHalf ? (bits & 0x7FFF) == 0x7C00 : (bits & 0x7FFFFFFF) == 0x7F800000) return true;
  }
  return false;
}

}  // namespace

Importer::Importer(const onnx::ModelProto& file, std::filesystem::path directory,
                   const ImportOptions& options)
    : functions_(file),
      call_{standardOpset(file.opset_import()).value_or(OnnxModel::kNewestOpset)},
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

Item Importer::constant(ElementType type, HostArray array, const std::string& name,
                        Item::Origin origin) {
  const auto known = std::make_shared<const HostArray>(std::move(array));
  const auto addTo = [this, name](const HostArray& elements) {
    const std::vector bytes(elements.bytes().begin(), elements.bytes().end());
    return model_.constant({elements.type(), elements.shape()}, bytes, name);
  };
  const auto source = [=, this] {
    if (type == ElementType::Int64) return addTo(narrowToInt32(*known));
    if (type != ElementType::Double) return addTo(*known);
    noteFloat64();
    return addTo(narrowToFloat32(*known, Narrowing::Nearest));
  };
  return Item(type, known->shape(), known, source, origin).asMask(hasInfinity(*known));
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
  for (const auto& scope : std::views::reverse(call_.scopes)) {
    if (const auto found = scope.find(name); found != scope.end()) return found->second;
  }
  throw Error(
      fmt::format("'{}' is not an input, an initializer or the output of an earlier node", name));
}

Attributes Importer::attributesOf(const onnx::NodeProto& node) const {
  Attributes attributes;
  for (const onnx::AttributeProto& each : node.attribute()) {
    if (each.ref_attr_name().empty()) {
      attributes.emplace(each.name(), &each);
    } else if (const auto given = call_.attributes.find(each.ref_attr_name());
               given != call_.attributes.end()) {
      attributes.emplace(each.name(), given->second);
    }
  }
  return attributes;
}

std::string Importer::nameFor(const onnx::NodeProto& node) const {
  return call_.prefix + (node.name().empty() ? node.output(0) : node.name());
}

void Importer::requireVisits(std::size_t visits, std::uint64_t times) const {
  if (times <= (ir::Model::kMaxNodes - visits_) / visits) return;
  throw Error(fmt::format(
      "a model may have at most {} nodes, with its loops unrolled and its calls spelt out",
      ir::Model::kMaxNodes));
}

void Importer::expand(std::uint64_t bytes, std::uint64_t times) {
  if (bytes > (kMaxExpandedBytes - expandedBytes_) / times) {
    throw Error(fmt::format(
        "external data, derived constants, calls and unrolled loops may come to at most {} bytes",
        kMaxExpandedBytes));
  }
  expandedBytes_ += bytes * times;
}

HostArray Importer::addTable(Type type, const Shape& shape) {
  constexpr std::size_t kMaxElements = std::size_t{1} << 24;
  if (countElements(shape) > kMaxElements) {
    throw Error(
        fmt::format("{} is past the limit of {} elements", describeShape(shape), kMaxElements));
  }
  expand(countElements(shape) * sizeOf(type));
  return {type, shape};
}

void Importer::expectUnrolling(const onnx::GraphProto& body, std::uint64_t trips) {
  requireVisits(visitsFor(body), trips);
  expand(body.ByteSizeLong(), trips);
}

std::vector<Item> Importer::addGraph(const onnx::GraphProto& graph,
                                     std::map<std::string, Item> given) {
  requireVisits(visitsFor(graph), 1);
  visits_ += visitsFor(graph);
  if (!graph.sparse_initializer().empty()) throw Error("sparse initializers are not supported");
  for (const onnx::TensorProto& tensor : graph.initializer()) {
    if (!given.contains(tensor.name()))
      given.emplace(tensor.name(), constant(tensor, tensor.name()));
  }
  std::vector<std::string> results;
  for (const auto& output : graph.output()) results.push_back(output.name());
  return addScope(graph.node(), std::move(given), results);
}

std::vector<Item> Importer::addCall(const LocalFunction& function, const NodeView& node) {
  const onnx::FunctionProto& proto = *function.proto;
  const std::size_t visits = std::size_t{1} + proto.node_size() + proto.input_size() +
                             proto.output_size() + function.defaults.size();
  requireVisits(visits, 1);
  visits_ += visits;
  expand(function.bytes + proto.node_size() * node.name().size());

  Call call{.opset = standardOpset(proto.opset_import()).value_or(opset()),
            .prefix = node.name() + '/',
            .attributes = node.attributes()};
  for (const onnx::AttributeProto& each : function.defaults)
    call.attributes.emplace(each.name(), &each);
  std::map<std::string, Item> given;
  for (std::size_t i = 0; const std::string& parameter : proto.input()) {
    if (const Item* argument = node.optionalInput(i++)) {
      given.emplace(parameter, *argument);
    } else {
      call.leftOut.insert(parameter);
    }
  }
  std::swap(call, call_);
  std::vector<Item> results =
      addScope(proto.node(), std::move(given), {proto.output().begin(), proto.output().end()});
  std::swap(call, call_);
  return results;
}

std::vector<Item> Importer::addScope(
    const google::protobuf::RepeatedPtrField<onnx::NodeProto>& nodes,
    std::map<std::string, Item> given, const std::vector<std::string>& results) {
  if (depth_++ > ir::Model::kMaxDepth) {
    throw Error(
        fmt::format("graphs and calls may not be nested more than {} deep", ir::Model::kMaxDepth));
  }
  call_.scopes.push_back(std::move(given));
  for (const onnx::NodeProto& node : nodes) addNode(node);
  std::vector<Item> items;
  items.reserve(results.size());
  for (const std::string& name : results) items.push_back(find(name));
  call_.scopes.pop_back();
  --depth_;
  return items;
}

void Importer::addNode(const onnx::NodeProto& proto) {
  if (proto.output().empty()) throw Error(fmt::format("a {} node has no output", proto.op_type()));
  NodeView node(*this, proto);
  inContext(fmt::format("{} '{}'", qualifiedType(proto), node.name().substr(call_.prefix.size())),
            [&] {
              const LocalFunction* function = functions_.find(proto);
              const Operator* known = findOperator(proto);
              if (function == nullptr && known == nullptr) throw Error("it is not supported");
              const std::size_t most =
                  known != nullptr ? known->maxInputs : function->proto->input().size();
              if (node.inputCount() > most) {
                throw Error(
                    fmt::format("it has {} inputs, and takes at most {}", node.inputCount(), most));
              }
              model_.setName(node.name());
              const std::vector<Item> results =
                  known != nullptr ? known->add(node) : addCall(*function, node);
              if (opset() < 6) node.attribute("consumed_inputs");  // It was a hint about memory.
              if (known != nullptr) node.checkAllRead();
              std::size_t index = 0;
              for (const std::string& name : proto.output()) {
                if (!name.empty() && index >= results.size())
                  throw Error("it has too many outputs");
                if (!name.empty() && !call_.scopes.back().emplace(name, results[index]).second) {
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

const Item* NodeView::optionalInput(std::size_t index) const {
  if (index >= inputCount() || importer.isLeftOut(proto_.input(static_cast<int>(index))))
    return nullptr;
  return &importer.find(proto_.input(static_cast<int>(index)));
}

const Item& NodeView::input(std::size_t index) const {
  if (const Item* item = optionalInput(index)) return *item;
  throw Error(fmt::format("its input {} is missing", index));
}

std::vector<Item> NodeView::inputs() const {
  std::vector<Item> items = {input(0)};
  while (items.size() < inputCount()) items.push_back(input(items.size()));
  return items;
}

bool NodeView::wantsOutput(std::size_t index) const {
  return std::cmp_less(index, proto_.output_size()) &&
         !proto_.output(static_cast<int>(index)).empty();
}

const onnx::AttributeProto* NodeView::attribute(
    std::string_view attributeName, std::optional<onnx::AttributeProto::AttributeType> type) {
  read_.emplace(attributeName);
  const auto found = attributes_.find(attributeName);
  if (found == attributes_.end()) return nullptr;
  if (!type || found->second->type() == type) return found->second;
  throw Error(fmt::format("the attribute {} must be {}", attributeName,
                          onnx::AttributeProto::AttributeType_Name(*type)));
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

std::optional<std::vector<std::int64_t>> NodeView::integers(std::string_view attributeName,
                                                            std::int64_t since, std::size_t index) {
  if (const Item* given = optionalInput(index)) return given->integers(attributeName);
  return importer.opset() < since ? integers(attributeName) : std::nullopt;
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
  for (const std::string& given : std::views::keys(attributes_)) {
    if (read_.contains(given)) continue;
    throw Error(
        fmt::format("the attribute {} is not supported in opset {}", given, importer.opset()));
  }
}

}  // namespace tilesim::onnx_import
