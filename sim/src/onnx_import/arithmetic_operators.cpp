#include <algorithm>

#include <fmt/format.h>

#include "onnx_import/operators.hpp"
#include "ops/real_types.hpp"

namespace tilesim::onnx_import {
namespace {

enum class Needs : std::uint8_t { Wrapping, Order };

/// The tiles compute on floats, halves and int32, so other integers go by way of that.
ir::Value operand(NodeView& node, const Item& item, Needs needs) {
  const ElementType type = node.input(0).type();
  if (item.type() != type) {
    throw Error(fmt::format("its inputs are {} and {}", nameOf(type), nameOf(item.type())));
  }
  if (formatOf(type) || type == ElementType::Bool ||
      (needs == Needs::Order && chipType(type) == Type::UInt32)) {
    throw Error(
        fmt::format("it is not supported for {}; cast to another type first", nameOf(type)));
  }
  if (type == ElementType::Int64 && needs == Needs::Wrapping) {
    node.importer.note("the chip holds int64 as int32, so its arithmetic wraps at 32 bits");
  }
  return isReal(chipType(type)) ? item.value() : convert(node, item, ElementType::Int32).value();
}

Item likeInput(NodeView& node, const ir::Value& result) {
  return convert(node, Item(result), node.input(0).type());
}

Items arithmetic(NodeView& node, std::string_view operation) {
  ir::ValueList operands;
  for (std::size_t i = 0; i < std::max<std::size_t>(node.inputCount(), 1); ++i) {
    operands.push_back(operand(node, node.input(i), Needs::Wrapping));
  }
  return {likeInput(node, node.model.apply(operation, operands))};
}

/// A shape or a trip count may be worked out from constants, so the host follows small ones too.
template <typename Function>
Items binary(NodeView& node, std::string_view operation) {
  if (node.importer.opset() < 7) node.attribute("broadcast");  // Without an axis, it is NumPy's.
  const Item result = arithmetic(node, operation).front();
  const auto x = node.input(0).fewElements();
  const auto y = node.input(1).fewElements();
  std::vector<double> elements(x && y ? std::max(x->size(), y->size()) : 0);
  const auto isAligned = [&](const auto& list) {
    return list->size() == 1 || list->size() == elements.size();
  };
  if (elements.empty() || elements.size() != countElements(result.shape()) || !isAligned(x) ||
      !isAligned(y)) {
    return {result};
  }
  for (std::size_t i = 0; i < elements.size(); ++i)
    elements[i] = Function()((*x)[i % x->size()], (*y)[i % y->size()]);
  return {result.knownToBe(elements)};
}

Items compare(NodeView& node, std::size_t smaller, std::size_t larger) {
  return {Item(node.model.apply("less", {operand(node, node.input(smaller), Needs::Order),
                                         operand(node, node.input(larger), Needs::Order)}))};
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
    return scalar(node, x.type(), std::clamp(value, lowest, largest));
  };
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
  if (mayCross) low = node.model.apply("clamp", {low, low, high});
  return {likeInput(node, node.model.apply("clamp", {x, low, high}))};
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
  ir::Options options;
  if (!axes.empty()) options["axes"] = fmt::to_string(fmt::join(axes, ","));
  const ir::Value total = node.model.apply("sum", {operand(node, x, Needs::Wrapping)}, options);
  return {likeInput(node, keepsAxes ? total.reshape(kept) : total)};
}

Items castTo(NodeView& node, ElementType type) {
  node.attribute("round_mode");  // It is for float8_e8m0fnu alone.
  return {convert(node, node.input(0), type, node.integer("saturate", 1) != 0)};
}

}  // namespace

std::vector<Operator> arithmeticOperators() {
  return {
      {"Add", 2, [](NodeView& node) { return binary<std::plus<>>(node, "add"); }},
      {"Sub", 2, [](NodeView& node) { return binary<std::minus<>>(node, "subtract"); }},
      {"Mul", 2, [](NodeView& node) { return binary<std::multiplies<>>(node, "multiply"); }},
      {"Exp", 1, [](NodeView& node) { return arithmetic(node, "exp"); }},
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
