// The layers of a network, each composed from a few operations.

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "ir/onnx/operators.hpp"
#include "support/shape.hpp"

namespace tilesim::onnx_import {
namespace {

void requireReal(const Item& item) {
  if (isReal(chipType(item.type()))) return;
  throw Error(fmt::format("it is not supported for {}; cast to float32 or float16 first",
                          nameOf(item.type())));
}

/// Halves are worked on as floats, and rounded once.
ir::Value asFloats(NodeView& node, const Item& item) {
  requireReal(item);
  return convert(node, item, ElementType::Float).value();
}

/// A bias or a scale must not make the result larger.
void requireBroadcast(std::string_view role, const Item& item, const Shape& shape) {
  if (commonShape(item.shape(), shape) == shape) return;
  throw Error(fmt::format("{} is {}, which does not broadcast to {}", role,
                          describeShape(item.shape()), describeShape(shape)));
}

/// That axis, and all after it.
Axes axesFrom(unsigned first, std::size_t rank) {
  Axes axes(first, false);
  axes.resize(rank, true);
  return axes;
}

/// The largest is taken away first, so that no power overflows.
template <bool IsLogarithm>
Items softmax(NodeView& node) {
  const Item& input = node.input(0);
  const std::size_t rank = input.shape().size();
  const bool isOld = node.importer.opset() < 13;  // It took the axes from there on as one.
  const unsigned axis = axisOf(node.integer("axis", isOld ? 1 : -1), rank);
  Axes axes = isOld ? axesFrom(axis, rank) : Axes(rank);
  axes[axis] = true;

  ir::ModelData& model = node.data;
  const ir::Value x = asFloats(node, input);
  const ir::Value shifted = model.apply("subtract", {x, reduceAlong(node, "max", x, axes)});
  const ir::Value powers = model.apply("exp", {shifted});
  const ir::Value total = reduceAlong(node, "sum", powers, axes);
  const ir::Value y = IsLogarithm ? model.apply("subtract", {shifted, model.apply("log", {total})})
                                  : model.apply("divide", {powers, total});
  return {convert(node, Item(y), input.type())};
}

Items layerNormalization(NodeView& node) {
  const Item& input = node.input(0);
  const Shape& shape = input.shape();
  const unsigned axis = axisOf(node.integer("axis", -1), shape.size());
  if (const ElementType stash = node.elementType("stash_type", ElementType::Float);
      stash != ElementType::Float) {
    throw Error(fmt::format("a stash_type of {} is not supported", nameOf(stash)));
  }
  ir::ModelData& model = node.data;
  const auto number = [&](double value) { return scalar(node, Type::Float, value); };
  const ir::Value terms =
      number(static_cast<double>(countElements({shape.begin() + axis, shape.end()})));
  const auto average = [&](const ir::Value& value) {
    return model.apply("divide",
                       {reduceAlong(node, "sum", value, axesFrom(axis, shape.size())), terms});
  };

  // The variance is of the deviations, so a large mean costs it no precision.
  const ir::Value x = asFloats(node, input);
  const ir::Value mean = average(x);
  const ir::Value deviation = model.apply("subtract", {x, mean});
  const ir::Value variance = average(model.apply("multiply", {deviation, deviation}));
  const ir::Value padded = model.apply("add", {variance, number(node.real("epsilon", 1e-5))});
  const ir::Value inverse = model.apply("divide", {number(1), model.apply("sqrt", {padded})});
  ir::Value y = model.apply("multiply", {deviation, inverse});
  requireBroadcast("the scale", node.input(1), shape);
  y = model.apply("multiply", {y, asFloats(node, node.input(1))});
  if (const Item* bias = node.optionalInput(2)) {
    requireBroadcast("the bias", *bias, shape);
    y = model.apply("add", {y, asFloats(node, *bias)});
  }
  return {convert(node, Item(y), input.type()), Item(mean), Item(inverse)};
}

ir::Value productOf(NodeView& node, const Items& factors) {
  requireOneType(factors);
  requireReal(factors[0]);
  return node.data.apply("matmul", {factors[0].value(), factors[1].value()});
}

Items matMul(NodeView& node) {
  return {{node.input(0).type(), productOf(node, {node.input(0), node.input(1)})}};
}

Items gemm(NodeView& node) {
  const auto matrix = [&](std::size_t index, std::string_view isTransposed) {
    const Item& item = node.input(index);
    if (item.shape().size() != 2)
      throw Error(fmt::format("{} is not a matrix", describeShape(item.shape())));
    return node.integer(isTransposed, 0) == 0 ? item
                                              : arranged(node, ir::Transpose{{1, 0}}, {item});
  };
  const auto scaled = [&](const ir::Value& value, double factor) {
    return factor == 1 ? value
                       : node.data.apply("multiply", {value, scalar(node, value.type(), factor)});
  };
  if (node.importer.opset() < 7) node.attribute("broadcast");
  const double beta = node.real("beta", 1);
  ir::Value y =
      scaled(productOf(node, {matrix(0, "transA"), matrix(1, "transB")}), node.real("alpha", 1));
  if (const Item* bias = node.optionalInput(2); bias != nullptr && beta != 0) {
    requireOneType(Items{node.input(0), *bias});
    requireBroadcast("the bias", *bias, y.shape());
    y = node.data.apply("add", {y, scaled(bias->value(), beta)});
  }
  return {{node.input(0).type(), y}};
}

}  // namespace

std::vector<Operator> layerOperators() {
  return {
      {"Softmax", 1, softmax<false>},
      {"LogSoftmax", 1, softmax<true>},
      {"LayerNormalization", 3, layerNormalization},
      {"MatMul", 2, matMul},
      {"Gemm", 3, gemm},
  };
}

}  // namespace tilesim::onnx_import
