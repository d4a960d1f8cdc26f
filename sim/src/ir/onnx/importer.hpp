#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <onnx/onnx_pb.h>

#include "ir/model_data.hpp"
#include "ir/onnx/item.hpp"
#include "ir/onnx/onnx_model.hpp"

namespace tilesim::onnx_import {

/// Walks ONNX graphs, and adds their nodes to a model.
class Importer {
 public:
  Importer(std::int64_t opset, std::filesystem::path directory, const ImportOptions& options);

  Item addInput(const Port& port, const std::shared_ptr<Feed>& feed);
  /// `given` are its inputs. It also sees the names of the graphs around it.
  std::vector<Item> addGraph(const onnx::GraphProto& graph, std::map<std::string, Item> given);
  /// Refuses at once a body that would be too much to add that many times.
  void expectUnrolling(const onnx::GraphProto& body, std::uint64_t trips);
  void addOutput(const std::string& name, const Item& item);
  Imported finish() &&;

  Item constant(ElementType type, HostArray array, const std::string& name);
  Item constant(const onnx::TensorProto& tensor, const std::string& name);
  const Item& find(const std::string& name) const;
  void note(std::string text) { notes_.insert(std::move(text)); }
  void noteFloat64();

  /// Numbers the copies that unrolling makes of a node with this seed attribute, from 0.
  std::uint64_t countCopy(const onnx::AttributeProto& seed) { return seedCopies_[&seed]++; }

  ir::Model& model() { return model_; }
  std::int64_t opset() const { return opset_; }
  const ImportOptions& options() const { return options_; }

 private:
  void addNode(const onnx::NodeProto& proto);
  void requireVisits(const onnx::GraphProto& graph, std::uint64_t times) const;
  void expand(std::uint64_t bytes, std::uint64_t times = 1);

  std::int64_t opset_;
  std::filesystem::path directory_;
  const ImportOptions& options_;
  ir::Model model_;
  std::deque<std::map<std::string, Item>> scopes_;
  std::set<std::string> notes_;
  std::map<const onnx::AttributeProto*, std::uint64_t> seedCopies_;
  std::size_t visits_ = 0;
  std::uint64_t expandedBytes_ = 0;
};

/// One node, as its operator sees it.
class NodeView {
 public:
  NodeView(Importer& owner, const onnx::NodeProto& proto)
      : importer(owner), model(owner.model()), data(ir::ModelData::of(model)), proto_(proto) {}

  /// Its own, or else that of its first output.
  const std::string& name() const;

  std::size_t inputCount() const { return proto_.input().size(); }
  const Item& input(std::size_t index) const;
  /// Null if it is left out.
  const Item* optionalInput(std::size_t index) const;
  bool wantsOutput(std::size_t index) const;

  /// Null if it is absent. It must be of that type, if one is given.
  const onnx::AttributeProto* attribute(
      std::string_view attributeName, std::optional<onnx::AttributeProto::AttributeType> type = {});
  std::int64_t integer(std::string_view attributeName, std::int64_t otherwise);
  double real(std::string_view attributeName, double otherwise);
  std::optional<std::vector<std::int64_t>> integers(std::string_view attributeName);
  ElementType elementType(std::string_view attributeName, ElementType otherwise);
  const onnx::GraphProto& graph(std::string_view attributeName);
  const auto& attributes() const { return proto_.attribute(); }

  /// An attribute that nothing asked for might change the meaning, so it is refused.
  void checkAllRead() const;

  Importer& importer;
  ir::Model& model;
  /// Its `apply` and `generate` take options that are numbers.
  ir::ModelData& data;

 private:
  const onnx::NodeProto& proto_;
  std::set<std::string, std::less<>> read_;
};

}  // namespace tilesim::onnx_import
