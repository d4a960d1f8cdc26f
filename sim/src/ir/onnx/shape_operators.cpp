// The operators that make constants, or give elements another shape.

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "ir/onnx/operators.hpp"

namespace tilesim::onnx_import {
namespace {

template <typename Number>
Item listConstant(NodeView& node, ElementType type, const Shape& shape, const Number* numbers) {
  HostArray array(hostType(type), shape);
  std::ranges::copy(std::as_bytes(std::span(numbers, array.size())), array.bytes().begin());
  return node.importer.constant(type, std::move(array), node.name());
}

Items constant(NodeView& node) {
  using Kind = onnx::AttributeProto;
  if (const auto* value = node.attribute("value", Kind::TENSOR)) {
    return {node.importer.constant(value->t(), node.name())};
  }
  if (const auto* value = node.attribute("value_float", Kind::FLOAT)) {
    const float number = value->f();
    return {listConstant(node, ElementType::Float, {}, &number)};
  }
  if (const auto* value = node.attribute("value_int", Kind::INT)) {
    const std::int64_t number = value->i();
    return {listConstant(node, ElementType::Int64, {}, &number)};
  }
  if (const auto* value = node.attribute("value_floats", Kind::FLOATS)) {
    return {listConstant(node, ElementType::Float, Shape(1, value->floats_size()),
                         value->floats().data())};
  }
  if (const auto* value = node.attribute("value_ints", Kind::INTS)) {
    return {
        listConstant(node, ElementType::Int64, Shape(1, value->ints_size()), value->ints().data())};
  }
  throw Error("it needs a dense value of numbers");
}

Items constantOfShape(NodeView& node) {
  const Shape shape = shapeOf(node.input(0).integers("the shape"));
  const auto* attribute = node.attribute("value", onnx::AttributeProto::TENSOR);
  const float zero = 0;
  const Item value = attribute != nullptr ? node.importer.constant(attribute->t(), node.name())
                                          : listConstant(node, ElementType::Float, {}, &zero);
  const Type type = chipType(value.type());
  if (value.type() == ElementType::Double) node.importer.noteFloat64();
  // A narrow float is filled in as its code.
  const Item plain = formatOf(value.type()) ? value.asCodes() : value;
  const double number = plain.number("the value");
  const Item filled(value.type(), node.data.generate("fill", {type, shape}, {{"value", number}}));
  const std::size_t count = countElements(shape);
  return {count <= Item::kFewElements ? filled.knownToBe(std::vector(count, number)) : filled};
}

Items reshape(NodeView& node) {
  const Item& x = node.input(0);
  const auto attribute = node.importer.opset() < 5 ? node.integers("shape") : std::nullopt;
  const std::vector<std::int64_t> given =
      attribute ? *attribute : node.input(1).integers("the shape");
  std::vector<std::int64_t> sizes = given;
  const bool copiesForZero = node.integer("allowzero", 0) == 0;
  for (std::size_t i = 0; i < sizes.size() && i < x.shape().size(); ++i) {
    if (sizes[i] == 0 && copiesForZero) sizes[i] = static_cast<std::int64_t>(x.shape()[i]);
  }
  const auto open = std::ranges::find(sizes, -1);
  if (open != sizes.end()) *open = 1;
  const bool isValid = std::ranges::none_of(sizes, [](std::int64_t size) { return size < 0; });
  if (isValid && open != sizes.end()) {
    const std::size_t others = std::max<std::size_t>(countElements(shapeOf(sizes)), 1);
    *open = static_cast<std::int64_t>(countElements(x.shape()) / others);
  }
  if (!isValid || countElements(shapeOf(sizes)) != countElements(x.shape())) {
    throw Error(fmt::format("{} cannot be reshaped to [{}]", describeShape(x.shape()),
                            fmt::join(given, ", ")));
  }
  return {x.reshape(shapeOf(sizes))};
}

}  // namespace

std::vector<Operator> shapeOperators() {
  return {
      {"Constant", 0, constant},
      {"ConstantOfShape", 1, constantOfShape},
      {"Identity", 1, [](NodeView& node) { return Items{node.input(0)}; }},
      {"Reshape", 2, reshape},
  };
}

}  // namespace tilesim::onnx_import
