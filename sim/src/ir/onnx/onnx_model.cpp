#include "ir/onnx/onnx_model.hpp"

#include <algorithm>
#include <climits>
#include <set>

#include <fmt/format.h>

#include "ir/onnx/importer.hpp"
#include "ir/onnx/operators.hpp"
#include "ir/onnx/tensors.hpp"
#include "support/parse.hpp"
#include "support/text.hpp"

namespace tilesim::onnx_import {
namespace {

using Nodes = google::protobuf::RepeatedPtrField<onnx::NodeProto>;

/// The operators that the graph needs, in its bodies and the functions that it calls too, and that
/// we do not have.
std::set<std::string> findLacking(const onnx::ModelProto& model) {
  const LocalFunctions functions(model);
  std::set<std::string> lacking;
  std::set<const LocalFunction*> called;
  std::vector<const Nodes*> lists = {&model.graph().node()};
  for (std::size_t i = 0; i < lists.size(); ++i) {
    for (const onnx::NodeProto& node : *lists[i]) {
      if (const LocalFunction* function = functions.find(node)) {
        if (called.insert(function).second) lists.push_back(&function->proto->node());
      } else if (findOperator(node) == nullptr) {
        lacking.insert(qualifiedType(node));
      }
      for (const onnx::AttributeProto& attribute : node.attribute()) {
        if (attribute.has_g()) lists.push_back(&attribute.g().node());
      }
    }
  }
  return lacking;
}

/// Those whose elements or shapes count. ONNX's own tests declare the others' shapes wrongly.
void findNamesRead(const onnx::GraphProto& graph, std::set<std::string_view>& names) {
  for (const auto& output : graph.output()) names.insert(output.name());
  for (const onnx::NodeProto& node : graph.node()) {
    const int count = std::min(node.input_size(), node.op_type() == "CastLike" ? 1 : INT_MAX);
    names.insert(node.input().begin(), node.input().begin() + count);
    for (const onnx::AttributeProto& attribute : node.attribute()) {
      if (attribute.has_g()) findNamesRead(attribute.g(), names);
    }
  }
}

void findDataFile(const onnx::TensorProto& tensor, std::set<std::string>& files) {
  for (const auto& entry : tensor.external_data()) {
    if (entry.key() == "location") files.insert(entry.value());
  }
}

void findDataFiles(const Nodes& nodes, std::set<std::string>& files) {
  for (const onnx::NodeProto& node : nodes) {
    for (const onnx::AttributeProto& attribute : node.attribute()) {
      findDataFile(attribute.t(), files);
      for (const auto& tensor : attribute.g().initializer()) findDataFile(tensor, files);
      findDataFiles(attribute.g().node(), files);
    }
  }
}

Port portOf(const onnx::ValueInfoProto& info) {
  if (info.has_type() && !info.type().has_tensor_type()) {
    throw Error(fmt::format("'{}' is a sequence, map or optional, and only tensors are supported",
                            info.name()));
  }
  const auto& tensor = info.type().tensor_type();
  Port port{info.name(), ElementType{tensor.elem_type()}};
  if (!tensor.has_shape()) return port;
  port.dimensions.emplace();
  for (const auto& dimension : tensor.shape().dim()) {
    // Some exporters write -1 for an open size.
    const bool isFixed = dimension.has_dim_value() && dimension.dim_value() >= 0;
    port.dimensions->push_back(
        {isFixed ? std::optional<std::size_t>(dimension.dim_value()) : std::nullopt,
         dimension.dim_param()});
  }
  return port;
}

/// Checks shapes against their declarations, in which a symbol always stands for the same size.
class ShapeMatcher {
 public:
  /// Says how they differ, if they do.
  std::optional<std::string> compare(const Port& port, const Shape& shape) {
    if (!port.dimensions) return std::nullopt;
    bool fits = shape.size() == port.dimensions->size();
    for (std::size_t i = 0; fits && i < shape.size(); ++i) {
      const auto& [size, symbol] = (*port.dimensions)[i];
      fits = size.value_or(shape[i]) == shape[i];
      if (symbol.empty()) continue;
      const auto& [known, source] = sizes_.try_emplace(symbol, shape[i], port.name).first->second;
      if (known == shape[i]) continue;
      return fmt::format("{} is {} in '{}', and {} in '{}'", symbol, known, source, shape[i],
                         port.name);
    }
    if (fits) return std::nullopt;
    return fmt::format("'{}' is declared as {}, and is {}", port.name, port.describeShape(),
                       describeShape(shape));
  }

 private:
  std::map<std::string, std::pair<std::size_t, std::string>> sizes_;
};

}  // namespace

std::string Port::describeShape() const {
  if (!dimensions) return "of any shape";
  const auto textOf = [](const Dimension& dimension) {
    if (dimension.size) return std::to_string(*dimension.size);
    return dimension.symbol.empty() ? std::string("?") : dimension.symbol;
  };
  return fmt::format("[{}]", fmt::join(namesOf(*dimensions, textOf), ", "));
}

OnnxModel::OnnxModel(InputFile file) : path_(file.path()) {
  const auto proto = std::make_shared<onnx::ModelProto>();
  parseFile(file, *proto, "an ONNX model");
  proto_ = proto;
  inContext(path_.string(), [&] {
    const onnx::GraphProto& graph = proto->graph();
    if (graph.output().empty()) throw Error("it has no graph with an output");
    standardOpset(proto->opset_import());
    if (const std::set<std::string> lacking = findLacking(*proto); !lacking.empty()) {
      throw Error(fmt::format("these operators are not supported: {}", fmt::join(lacking, ", ")));
    }
    std::set<std::string_view> defaults;
    for (const onnx::TensorProto& tensor : graph.initializer()) defaults.insert(tensor.name());
    for (const auto& info : graph.input()) {
      Port& port = inputs_.emplace_back(portOf(info));
      port.hasDefault = defaults.contains(port.name);
      inContext(fmt::format("the input '{}'", port.name), [&] { hostType(port.type); });
    }
    for (const auto& info : graph.output()) outputs_.push_back(portOf(info));
  });
}

std::vector<std::filesystem::path> OnnxModel::files() const {
  std::set<std::string> names;
  for (const auto& tensor : proto_->graph().initializer()) findDataFile(tensor, names);
  findDataFiles(proto_->graph().node(), names);
  for (const auto& function : proto_->functions()) findDataFiles(function.node(), names);
  std::vector<std::filesystem::path> paths = {path_};
  for (const std::string& name : names) paths.push_back(path_.parent_path() / name);
  return paths;
}

Imported OnnxModel::import(std::span<const std::shared_ptr<Feed>> feeds,
                           const ImportOptions& options) const {
  return inContext(path_.string(), [&] {
    Importer importer(*proto_, path_.parent_path(), options);
    ShapeMatcher matcher;
    std::set<std::string_view> read;
    findNamesRead(proto_->graph(), read);
    std::vector<std::optional<Item>> items(inputs_.size());
    std::map<std::string, Item> given;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      if (!feeds[i]) continue;
      items[i] = importer.addInput(inputs_[i], feeds[i]);
      given.emplace(inputs_[i].name, *items[i]);
      if (!read.contains(inputs_[i].name)) continue;
      if (const auto difference = matcher.compare(inputs_[i], items[i]->shape()))
        throw Error(*difference);
    }

    const std::vector<Item> results = importer.addGraph(proto_->graph(), std::move(given));
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      const Port& port = outputs_[i];
      if (port.type != ElementType::Undefined && port.type != results[i].type()) {
        throw Error(fmt::format("'{}' is declared as {}, and is {}", port.name, nameOf(port.type),
                                nameOf(results[i].type())));
      }
      // Exporters reuse symbols carelessly in outputs, so each is matched on its own. Tools that
      // edit a model often leave its outputs' old shapes.
      if (const auto difference = ShapeMatcher().compare(port, results[i].shape()))
        importer.note(*difference + "; the output keeps the shape that was computed");
      importer.addOutput(port.name, results[i]);
    }

    Imported imported = std::move(importer).finish();
    for (const std::optional<Item>& item : items) {
      imported.inputs.push_back(item ? item->valueIfUsed() : std::nullopt);
    }
    for (const Item& result : results) imported.outputTypes.push_back(result.type());
    return imported;
  });
}

}  // namespace tilesim::onnx_import
