#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/onnx/importer.hpp"

namespace tilesim::onnx_import {

using Items = std::vector<Item>;

struct Operator {
  std::string_view name;  // As `qualifiedType` gives it.
  std::size_t maxInputs;
  Items (*add)(NodeView&);
};

bool isStandardDomain(std::string_view domain);
/// "Add", or "tilesim.AllReduce".
std::string qualifiedType(const onnx::NodeProto& node);
/// Null if there is none.
const Operator* findOperator(const onnx::NodeProto& node);

// Each has a file of its own.
std::vector<Operator> arithmeticOperators();
std::vector<Operator> controlOperators();
std::vector<Operator> randomOperators();
std::vector<Operator> shapeOperators();
std::vector<Operator> tilesimOperators();

/// As ONNX's Cast. `saturates` matters only for FP8.
Item convert(NodeView& node, const Item& item, ElementType to, bool saturates = true);
/// One element, on the chip.
ir::Value scalar(NodeView& node, Type type, Scalar value);
/// Refuses a negative size.
Shape shapeOf(const std::vector<std::int64_t>& sizes);

}  // namespace tilesim::onnx_import
