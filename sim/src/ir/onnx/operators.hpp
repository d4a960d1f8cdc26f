#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/onnx/importer.hpp"

namespace tilesim::onnx_import {

using Items = std::vector<Item>;

inline constexpr std::size_t kAnyNumber = SIZE_MAX;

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
std::vector<Operator> layerOperators();
std::vector<Operator> randomOperators();
std::vector<Operator> shapeOperators();
std::vector<Operator> tilesimOperators();

/// As ONNX's Cast. `saturates` matters only for FP8.
Item convert(NodeView& node, const Item& item, ElementType to, bool saturates = true);
/// Its value, with a mask's infinities held to the largest half. Arithmetic on halves, and a cast
/// to them, would make NaN of those.
ir::Value withinHalves(NodeView& node, const Item& item);
/// One element, on the chip.
ir::Value scalar(NodeView& node, Type type, Scalar value);
/// The same, as a constant of any of ONNX's types.
Item scalarItem(NodeView& node, ElementType type, double value);
/// The result of arithmetic on shapes, as a constant: an int64 or a bool, whose inputs are
/// constants and not reals. Otherwise it is empty, and the chip does the work.
std::optional<Item> derive(NodeView& node, std::span<const Item> inputs, ElementType type,
                           const Shape& shape, const std::vector<double>& elements);
/// Another arrangement of the sources' elements. The host arranges constants, if `mayDerive`.
Item arranged(NodeView& node, const ir::Arrangement& arrangement, const Items& sources,
              bool mayDerive = true);
/// For each axis, whether it is chosen.
using Axes = std::vector<bool>;
/// The operation "sum" or "max". Those axes stay, with a size of 1.
ir::Value reduceAlong(NodeView& node, std::string_view operation, const ir::Value& x,
                      const Axes& axes);

void requireOneType(std::span<const Item> items);
/// A negative one counts from the end.
unsigned axisOf(std::int64_t axis, std::size_t rank);
/// Refuses one that is named twice.
Axes axesOf(const std::vector<std::int64_t>& given, std::size_t rank);
/// Refuses a negative size.
Shape shapeOf(const std::vector<std::int64_t>& sizes);

}  // namespace tilesim::onnx_import
