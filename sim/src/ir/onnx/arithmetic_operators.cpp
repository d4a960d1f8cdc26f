#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "ir/onnx/operators.hpp"
#include "ops/real_types.hpp"

namespace tilesim::onnx_import {
namespace {

enum class Needs : std::uint8_t { Wrapping, Order };

/// Adding 2^31, which wraps, puts uint32 in the order of int32, and back again.
ir::Value flipTopBit(NodeView& node, const ir::Value& value) {
  return node.data.apply("add", {value, scalar(node, Type::Int32, INT32_MIN)});
}

/// The tiles compute on floats, halves and int32, so other integers go by way of that.
ir::Value operand(NodeView& node, const Item& item, Needs needs) {
  const ElementType type = node.input(0).type();
  if (item.type() != type) {
    throw Error(fmt::format("its inputs are {} and {}", nameOf(type), nameOf(item.type())));
  }
  if (formatOf(type) || type == ElementType::Bool) {
    throw Error(
        fmt::format("it is not supported for {}; cast to another type first", nameOf(type)));
  }
  if (type == ElementType::Int64 && needs == Needs::Wrapping) {
    node.importer.note("the chip holds int64 as int32, so its arithmetic wraps at 32 bits");
  }
  if (isReal(chipType(type))) return item.value();
  const ir::Value value = convert(node, item, ElementType::Int32).value();
  return needs == Needs::Order && type == ElementType::UInt32 ? flipTopBit(node, value) : value;
}

Item likeInput(NodeView& node, const ir::Value& result) {
  return convert(node, Item(result), node.input(0).type());
}

/// Before opset 7, `axis` says where the second one's dimensions lie among the first's. Without it,
/// they broadcast as in NumPy.
std::array<Item, 2> twoInputs(NodeView& node) {
  const Item& x = node.input(0);
  const Item& y = node.input(1);
  if (node.importer.opset() >= 7) return {x, y};
  const std::int64_t spare = std::ssize(x.shape()) - std::ssize(y.shape());
  const std::int64_t axis = node.integer("axis", spare);
  if (node.integer("broadcast", 0) == 0 || axis == spare) return {x, y};
  if (axis < 0 || axis > spare) {
    throw Error(fmt::format("{} does not fit in {} from axis {}", describeShape(y.shape()),
                            describeShape(x.shape()), axis));
  }
  Shape shape = y.shape();
  shape.insert(shape.end(), spare - axis, 1);
  return {x, y.reshape(shape)};
}

/// Which of its elements an operand of that shape gives to an element of the result.
std::size_t broadcastIndex(const Shape& shape, const Shape& resultShape, std::size_t index) {
  std::size_t own = 0;
  std::size_t stride = 1;
  auto resultSize = resultShape.rbegin();
  for (auto size = shape.rbegin(); size != shape.rend(); ++size, ++resultSize) {
    own += index % *size * stride;
    stride *= *size;
    index /= *resultSize;
  }
  return own;
}

/// A shape or a trip count may be worked out from constants, so the host follows small ones too.
template <typename Function>
Items binary(NodeView& node, std::string_view operation) {
  const auto [x, y] = twoInputs(node);
  const Item result = likeInput(
      node, node.data.apply(
                operation, {operand(node, x, Needs::Wrapping), operand(node, y, Needs::Wrapping)}));
  const auto xs = x.fewElements();
  const auto ys = y.fewElements();
  const Shape& shape = result.shape();
  if (!xs || !ys || countElements(shape) > Item::kFewElements) return {result};
  std::vector<double> elements(countElements(shape));
  for (std::size_t i = 0; i < elements.size(); ++i) {
    elements[i] = Function()((*xs)[broadcastIndex(x.shape(), shape, i)],
                             (*ys)[broadcastIndex(y.shape(), shape, i)]);
  }
  return {result.knownToBe(elements)};
}

Items exponential(NodeView& node) {
  return {likeInput(node, node.data.apply("exp", {operand(node, node.input(0), Needs::Wrapping)}))};
}

Items compare(NodeView& node, std::size_t smaller, std::size_t larger) {
  const std::array inputs = twoInputs(node);
  return {Item(node.data.apply("less", {operand(node, inputs[smaller], Needs::Order),
                                        operand(node, inputs[larger], Needs::Order)}))};
}

Items clip(NodeView& node) {
  const ir::Value x = operand(node, node.input(0), Needs::Order);
  const double largest = largestOf(x.type());
  const double lowest = isReal(x.type()) ? -largest : -largest - 1;
  const auto bound = [&](std::size_t index, const char* attribute, double otherwise) {
    if (const Item* given = node.optionalInput(index)) {
      // Exporters write the ends of int64 for no bound.
      if (given->type() != ElementType::Int64 || x.type() != Type::Int32 || !given->isKnown()) {
        return operand(node, *given, Needs::Order);
      }
      otherwise = given->number(attribute);
    }
    const double value = node.importer.opset() < 11 ? node.real(attribute, otherwise) : otherwise;
    const bool isInfinity = isReal(x.type()) && std::isinf(value);
    return scalar(node, x.type(), isInfinity ? value : std::clamp(value, lowest, largest));
  };
  const bool isUnsigned = node.input(0).type() == ElementType::UInt32;
  if (isUnsigned && node.importer.opset() < 11) throw Error("it takes uint32 only from opset 12");
  ir::Value low = bound(1, "min", lowest);
  const ir::Value high = bound(2, "max", largest);
  // If the bounds are crossed, ONNX gives the upper one everywhere.
  const Item* min = node.optionalInput(1);
  const Item* max = node.optionalInput(2);
  const bool mayCross =
      node.importer.opset() < 11
          ? node.real("min", lowest) > node.real("max", largest)
          : min != nullptr && max != nullptr &&
                !(min->isKnown() && max->isKnown() && min->number("min") <= max->number("max"));
  if (mayCross) low = node.data.apply("clamp", {low, low, high});
  const ir::Value clipped = node.data.apply("clamp", {x, low, high});
  return {likeInput(node, isUnsigned ? flipTopBit(node, clipped) : clipped)};
}

Items reduceSum(NodeView& node) {
  const Item& x = node.input(0);
  std::vector<std::int64_t> axes;
  if (node.importer.opset() < 13) axes = node.integers("axes").value_or(axes);
  if (const Item* given = node.optionalInput(1)) axes = given->integers("axes");
  const bool keepsAxes = node.integer("keepdims", 1) != 0;
  if (node.integer("noop_with_empty_axes", 0) != 0 && axes.empty()) return {x};

  const auto rank = std::ssize(x.shape());
  Shape kept = axes.empty() ? Shape(rank, 1) : x.shape();
  for (const std::int64_t axis : axes) {
    if (axis < -rank || axis >= rank)
      throw Error(fmt::format("there is no axis {} among {}", axis, rank));
    kept[(axis + rank) % rank] = 1;
  }
  Settings options;
  if (!axes.empty()) options.emplace("axes", Setting::List(axes.begin(), axes.end()));
  const ir::Value total = node.data.apply("sum", {operand(node, x, Needs::Wrapping)}, options);
  return {likeInput(node, keepsAxes ? total.reshape(kept) : total)};
}

Items castTo(NodeView& node, ElementType type) {
  if (type == ElementType::Double) node.importer.noteFloat64();  // CastLike of a constant.
  node.attribute("round_mode");                                  // It is for float8_e8m0fnu alone.
  return {convert(node, node.input(0), type, node.integer("saturate", 1) != 0)};
}

}  // namespace

std::vector<Operator> arithmeticOperators() {
  return {
      {"Add", 2, [](NodeView& node) { return binary<std::plus<>>(node, "add"); }},
      {"Sub", 2, [](NodeView& node) { return binary<std::minus<>>(node, "subtract"); }},
      {"Mul", 2, [](NodeView& node) { return binary<std::multiplies<>>(node, "multiply"); }},
      {"Exp", 1, exponential},
      {"Less", 2, [](NodeView& node) { return compare(node, 0, 1); }},
      {"Greater", 2, [](NodeView& node) { return compare(node, 1, 0); }},
      {"Clip", 3, clip},
      {"ReduceSum", 2, reduceSum},
      {"Cast", 1,
       [](NodeView& node) { return castTo(node, node.elementType("to", ElementType::Undefined)); }},
      {"CastLike", 2, [](NodeView& node) { return castTo(node, node.input(1).type()); }},
  };
}

}  // namespace tilesim::onnx_import
