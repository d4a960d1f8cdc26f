#include "ir/onnx/operators.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace tilesim::onnx_import {

bool isStandardDomain(std::string_view domain) { return domain.empty() || domain == "ai.onnx"; }

std::string qualifiedType(const onnx::NodeProto& node) {
  return isStandardDomain(node.domain()) ? node.op_type() : node.domain() + '.' + node.op_type();
}

const Operator* findOperator(const onnx::NodeProto& node) {
  static const std::map<std::string_view, Operator> all = [] {
    std::map<std::string_view, Operator> table;
    for (const auto family : {arithmeticOperators, controlOperators, randomOperators,
                              shapeOperators, tilesimOperators}) {
      for (const Operator& each : family()) table.emplace(each.name, each);
    }
    return table;
  }();
  const auto found = all.find(qualifiedType(node));
  return found == all.end() ? nullptr : &found->second;
}

ir::Value scalar(NodeView& node, Type type, Scalar value) {
  return node.model.constant({type, {}}, value, node.name());
}

Shape shapeOf(const std::vector<std::int64_t>& sizes) {
  if (std::ranges::any_of(sizes, [](std::int64_t size) { return size < 0; })) {
    throw Error(fmt::format("the shape [{}] has a negative size", fmt::join(sizes, ", ")));
  }
  return {sizes.begin(), sizes.end()};
}

}  // namespace tilesim::onnx_import
