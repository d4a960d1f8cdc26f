#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <onnx/onnx_pb.h>

#include "ir/model_data.hpp"
#include "ir/onnx/functions.hpp"
#include "ir/onnx/item.hpp"
#include "ir/onnx/onnx_model.hpp"

namespace tilesim::onnx_import {

class NodeView;

/// By name.
using Attributes = std::map<std::string, const onnx::AttributeProto*, std::less<>>;

/// Walks ONNX graphs, and adds their nodes to a model.
class Importer {
 public:
  Importer(const onnx::ModelProto& file, std::filesystem::path directory,
           const ImportOptions& options);

  Item addInput(const Port& port, const std::shared_ptr<Feed>& feed);
  /// `given` are its inputs. It also sees the names of the graphs around it.
  std::vector<Item> addGraph(const onnx::GraphProto& graph, std::map<std::string, Item> given);
  /// Refuses at once a body that would be too much to add that many times.
  void expectUnrolling(const onnx::GraphProto& body, std::uint64_t trips);
  void addOutput(const std::string& name, const Item& item);
  Imported finish() &&;

  Item constant(ElementType type, HostArray array, const std::string& name,
                Item::Origin origin = Item::Origin::File);
  Item constant(const onnx::TensorProto& tensor, const std::string& name);
  /// Counts memory that the host takes beyond the model's file, and refuses too much.
  void expand(std::uint64_t bytes, std::uint64_t times = 1);

  /// Room for a constant that the host works out element by element, which must not take long.
  HostArray addTable(Type type, const Shape& shape);

  const Item& find(const std::string& name) const;
  /// Whether it stands for no value: it is empty, or a parameter that the call did not give.
  bool isLeftOut(const std::string& name) const {
    return name.empty() || call_.leftOut.contains(name);
  }
  /// A node's attributes, with those that refer to its function's replaced by what the call gave.
  Attributes attributesOf(const onnx::NodeProto& node) const;
  /// Within a function, it starts with the name of the call.
  std::string nameFor(const onnx::NodeProto& node) const;
  void note(std::string text) { notes_.insert(std::move(text)); }
  void noteFloat64();

  /// Numbers the copies that unrolling makes of a node with this seed attribute, from 0.
  std::uint64_t countCopy(const onnx::AttributeProto& seed) { return seedCopies_[&seed]++; }

  ir::Model& model() { return model_; }
  std::int64_t opset() const { return call_.opset; }
  const ImportOptions& options() const { return options_; }

 private:
  /// What the nodes of the main graph, or of one call of a function, can see.
  struct Call {
    std::int64_t opset;
    std::string prefix;  // Of their names.
    Attributes attributes;
    std::set<std::string> leftOut;
    std::deque<std::map<std::string, Item>> scopes;
  };

  void addNode(const onnx::NodeProto& proto);
  /// Each call gets its own copy of the nodes, so shapes and equality are followed through it.
  std::vector<Item> addCall(const LocalFunction& function, const NodeView& node);
  /// Adds the nodes one level deeper, and returns the values of these names.
  std::vector<Item> addScope(const google::protobuf::RepeatedPtrField<onnx::NodeProto>& nodes,
                             std::map<std::string, Item> given,
                             const std::vector<std::string>& results);
  void requireVisits(std::size_t visits, std::uint64_t times) const;

  LocalFunctions functions_;
  Call call_;
  std::size_t depth_ = 0;
  std::filesystem::path directory_;
  const ImportOptions& options_;
  ir::Model model_;
  std::set<std::string> notes_;
  std::map<const onnx::AttributeProto*, std::uint64_t> seedCopies_;
  std::size_t visits_ = 0;
  std::uint64_t expandedBytes_ = 0;
};

/// One node, as its operator sees it.
class NodeView {
 public:
  NodeView(Importer& owner, const onnx::NodeProto& proto)
      : importer(owner),
        model(owner.model()),
        data(ir::ModelData::of(model)),
        proto_(proto),
        name_(owner.nameFor(proto)),
        attributes_(owner.attributesOf(proto)) {}

  /// Its own, or else that of its first output.
  const std::string& name() const { return name_; }

  std::size_t inputCount() const { return proto_.input().size(); }
  std::size_t outputCount() const { return proto_.output().size(); }
  const Item& input(std::size_t index) const;
  /// All of them, and at least one.
  std::vector<Item> inputs() const;
  /// Null if it is left out.
  const Item* optionalInput(std::size_t index) const;
  bool wantsOutput(std::size_t index) const;

  /// Null if it is absent. It must be of that type, if one is given.
  const onnx::AttributeProto* attribute(
      std::string_view attributeName, std::optional<onnx::AttributeProto::AttributeType> type = {});
  std::int64_t integer(std::string_view attributeName, std::int64_t otherwise);
  double real(std::string_view attributeName, double otherwise);
  std::optional<std::vector<std::int64_t>> integers(std::string_view attributeName);
  /// A list that was an attribute, and from opset `since` on is this input, which must be known.
  std::optional<std::vector<std::int64_t>> integers(std::string_view attributeName,
                                                    std::int64_t since, std::size_t index);
  ElementType elementType(std::string_view attributeName, ElementType otherwise);
  const onnx::GraphProto& graph(std::string_view attributeName);
  const Attributes& attributes() const { return attributes_; }

  /// An attribute that nothing asked for might change the meaning, so it is refused.
  void checkAllRead() const;

  Importer& importer;
  ir::Model& model;
  /// Its `apply` and `generate` take options that are numbers.
  ir::ModelData& data;

 private:
  const onnx::NodeProto& proto_;
  std::string name_;
  Attributes attributes_;
  std::set<std::string, std::less<>> read_;
};

}  // namespace tilesim::onnx_import
