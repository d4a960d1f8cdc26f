#include <fmt/format.h>

#include "ir/onnx/operators.hpp"

namespace tilesim::onnx_import {
namespace {

/// The attributes are the operation's options.
Items withOptions(NodeView& node, std::string_view operation) {
  Settings options;
  for (const auto& [name, attribute] : node.attributes()) {
    if (attribute->type() == onnx::AttributeProto::INT) {
      options.emplace(name, node.integer(name, 0));
    } else if (attribute->type() == onnx::AttributeProto::FLOAT) {
      options.emplace(name, node.real(name, 0));
    } else {
      options.emplace(name, node.attribute(name, onnx::AttributeProto::STRING)->s());
    }
  }
  return {Item(node.data.apply(operation, {node.input(0).value()}, options))};
}

template <ir::Value (ir::Model::*Collective)(const ir::Value&, const ir::Groups&), bool Adds>
Items collective(NodeView& node) {
  const auto count = [&](std::string_view name, unsigned otherwise) {
    return static_cast<unsigned>(
        std::clamp<std::int64_t>(node.integer(name, otherwise), 0, INT32_MAX));
  };
  const Item& x = node.input(0);
  if (Adds && formatOf(x.type())) throw Error(fmt::format("it cannot add {}", nameOf(x.type())));
  const ir::Groups groups{count("group_size", node.model.replicas()), count("group_stride", 1)};
  return {{x.type(), (node.model.*Collective)(x.value(), groups)}};
}

}  // namespace

std::vector<Operator> tilesimOperators() {
  const auto quantise = [](NodeView& node) { return withOptions(node, "quantise"); };
  return {
      {"tilesim.Quantise", 1, quantise},
      {"tilesim.Quantize", 1, quantise},
      {"tilesim.Unpack", 1, [](NodeView& node) { return withOptions(node, "unpack"); }},
      {"tilesim.AllReduce", 1, collective<&ir::Model::allReduce, true>},
      {"tilesim.AllGather", 1, collective<&ir::Model::allGather, false>},
      {"tilesim.ReduceScatter", 1, collective<&ir::Model::reduceScatter, true>},
  };
}

}  // namespace tilesim::onnx_import
