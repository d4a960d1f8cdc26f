// The operators that make constants, or give elements another shape or order.

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "graph/views.hpp"
#include "ir/onnx/operators.hpp"
#include "support/shape.hpp"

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
  const std::size_t count = countElements(shape);
  const bool isFew = count <= Item::kFewElements;
  const std::vector elements(isFew ? count : 0, number);
  if (auto derived =
          isFew ? derive(node, {&node.input(0), 1}, value.type(), shape, elements) : std::nullopt)
    return {*derived};
  const Item filled(value.type(), node.data.generate("fill", {type, shape}, {{"value", number}}));
  return {(isFew ? filled.knownToBe(elements) : filled).asMask(value.isMask())};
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

using Integers = std::vector<std::int64_t>;

Item sizesConstant(NodeView& node, const Shape& shape, const Shape& sizes) {
  HostArray array(Type::Int64, shape);
  for (std::size_t i = 0; i < sizes.size(); ++i) array.setBits(i, sizes[i]);
  return node.importer.constant(ElementType::Int64, std::move(array), node.name(),
                                Item::Origin::Derived);
}

/// A negative place counts from the end, and one outside is moved to the nearest of these.
std::int64_t placeOf(std::int64_t place, std::int64_t size, std::int64_t lowest,
                     std::int64_t highest) {
  return std::min(std::max(place < 0 ? place + size : place, lowest), highest);
}

Items shapeOfInput(NodeView& node) {
  const Shape& shape = node.input(0).shape();
  const auto rank = std::ssize(shape);
  const std::int64_t begin = placeOf(node.integer("start", 0), rank, 0, rank);
  const std::int64_t end = placeOf(node.integer("end", rank), rank, begin, rank);
  const Shape sizes(shape.begin() + begin, shape.begin() + end);
  return {sizesConstant(node, {sizes.size()}, sizes)};
}

Items sizeOfInput(NodeView& node) {
  return {sizesConstant(node, {}, Shape{countElements(node.input(0).shape())})};
}

Items range(NodeView& node) {
  requireOneType(node.inputs());
  const ElementType type = node.input(0).type();
  const double start = node.input(0).number("the start");
  const double delta = node.input(2).number("the delta");
  const double count =
      std::max(std::ceil((node.input(1).number("the limit") - start) / delta), 0.0);
  if (delta == 0 || !(count <= INT32_MAX))
    throw Error("it would have too many elements, or never end");
  const auto size = static_cast<std::size_t>(count);
  HostArray array = node.importer.addTable(hostType(type), {size});
  for (std::size_t i = 0; i < size; ++i)
    array.setBits(i, Scalar(start + static_cast<double>(i) * delta).bitsAs(array.type()));
  return {node.importer.constant(type, std::move(array), node.name(), Item::Origin::Derived)};
}

Items flatten(NodeView& node) {
  const Item& x = node.input(0);
  const Shape& shape = x.shape();
  const std::int64_t axis = node.integer("axis", 1);
  const auto cut =
      axis == std::ssize(shape) ? shape.end() : shape.begin() + axisOf(axis, shape.size());
  return {x.reshape({countElements({shape.begin(), cut}), countElements({cut, shape.end()})})};
}

Items squeeze(NodeView& node) {
  const Item& x = node.input(0);
  const std::optional given = node.integers("axes", 13, 1);
  const Axes axes = axesOf(given.value_or(Integers()), x.shape().size());
  Shape shape;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    const std::size_t size = x.shape()[axis];
    if (axes[axis] && size != 1)
      throw Error(fmt::format("axis {} of {} is not of size 1", axis, describeShape(x.shape())));
    if (given ? !axes[axis] : size != 1) shape.push_back(size);
  }
  return {x.reshape(shape)};
}

Items unsqueeze(NodeView& node) {
  const Item& x = node.input(0);
  const std::optional given = node.integers("axes", 13, 1);
  if (!given) throw Error("its axes are missing");
  Shape shape;
  auto size = x.shape().begin();
  for (const bool isNew : axesOf(*given, x.shape().size() + given->size()))
    shape.push_back(isNew ? 1 : *size++);
  return {x.reshape(shape)};
}

Items transposeAxes(NodeView& node) {
  const Item& x = node.input(0);
  std::vector<unsigned> axes(x.shape().size());
  std::iota(axes.rbegin(), axes.rend(), 0);
  if (const std::optional given = node.integers("perm")) {
    axes.clear();
    for (const std::int64_t axis : *given) axes.push_back(axisOf(axis, x.shape().size()));
  }
  return {arranged(node, ir::Transpose{axes}, {x})};
}

Items expand(NodeView& node) {
  const Item& x = node.input(0);
  const Shape given = shapeOf(node.input(1).integers("the shape"));
  const std::optional<Shape> shape = commonShape(x.shape(), given);
  if (!shape)
    throw Error(fmt::format("{} does not broadcast with {}", describeShape(x.shape()),
                            describeShape(given)));
  if (countElements(*shape) == countElements(x.shape())) return {x.reshape(*shape)};
  return {arranged(node, ir::Expand{*shape}, {x})};
}

Items concatenate(NodeView& node) {
  if (node.importer.opset() >= 4 && node.attribute("axis") == nullptr)
    throw Error("the attribute axis is missing");
  const unsigned axis = axisOf(node.integer("axis", 1), node.input(0).shape().size());
  return {node.inputCount() == 1 ? node.input(0) : arranged(node, ir::Concat{axis}, node.inputs())};
}

/// As Python's x[start:end:step], along one axis.
Item sliced(NodeView& node, const Item& x, unsigned axis, std::int64_t start, std::int64_t end,
            std::int64_t step) {
  if (step == 0) throw Error("a step is zero");
  const auto size = static_cast<std::int64_t>(x.shape()[axis]);
  step = std::clamp(step, -size - 1, size + 1);
  start = placeOf(start, size, 0, step > 0 ? size : size - 1);
  end = step > 0 ? placeOf(end, size, 0, size) : placeOf(end, size, -1, size - 1);
  const auto distance =
      static_cast<std::size_t>(std::max<std::int64_t>(step > 0 ? end - start : start - end, 0));
  const std::size_t count = ceilDiv(distance, std::abs(step));
  if (step == 1 && count == x.shape()[axis]) return x;

  ir::Take take{axis};
  if (step == 1) {
    take.parts = {{static_cast<std::size_t>(start), start + count}};
  } else {
    checkPieceCount(count);
    node.importer.expand(count * sizeof(Interval));
    for (std::size_t i = 0; i < count; ++i) take.append(start + i * step);
  }
  return arranged(node, take, {x});
}

Items slice(NodeView& node) {
  Item x = node.input(0);
  const std::optional starts = node.integers("starts", 10, 1);
  const std::optional ends = node.integers("ends", 10, 2);
  if (!starts || !ends) throw Error("it needs starts and ends");
  Integers leading(starts->size());
  std::iota(leading.begin(), leading.end(), 0);
  const Integers axes = node.integers("axes", 10, 3).value_or(leading);
  const Integers steps = node.integers("steps", 0, 4).value_or(Integers(starts->size(), 1));
  if (ends->size() != starts->size() || axes.size() != starts->size() ||
      steps.size() != starts->size()) {
    throw Error("its starts, ends, axes and steps differ in number");
  }
  const std::size_t rank = axesOf(axes, x.shape().size()).size();
  for (std::size_t i = 0; i < axes.size(); ++i)
    x = sliced(node, x, axisOf(axes[i], rank), (*starts)[i], (*ends)[i], steps[i]);
  return {x};
}

Items split(NodeView& node) {
  const Item& x = node.input(0);
  const unsigned axis = axisOf(node.integer("axis", 0), x.shape().size());
  const std::size_t length = x.shape()[axis];
  const std::size_t count = node.outputCount();
  Shape sizes;
  if (const std::optional given = node.integers("split", 13, 1)) {
    sizes = shapeOf(*given);
  } else {
    // Only the last part may be shorter.
    sizes.assign(count - 1, ceilDiv(length, count));
    sizes.push_back(length - sizes.size() * ceilDiv(length, count));
  }
  const bool fits = sizes.size() == count && std::ranges::max(sizes) <= length &&
                    std::reduce(sizes.begin(), sizes.end()) == length;
  if (!fits || std::cmp_not_equal(node.integer("num_outputs", std::ssize(sizes)), count)) {
    throw Error(fmt::format("its {} parts do not make up axis {} of {}", count, axis,
                            describeShape(x.shape())));
  }
  Items parts;
  std::int64_t end = 0;
  for (const std::size_t size : sizes) {
    const std::int64_t start = std::exchange(end, end + size);
    parts.push_back(sliced(node, x, axis, start, end, 1));
  }
  return parts;
}

/// The exchange is fixed before the run, so the indices must be known.
Items gather(NodeView& node) {
  const Item& x = node.input(0);
  const Item& indices = node.input(1);
  ir::Take take{axisOf(node.integer("axis", 0), x.shape().size())};
  const auto size = static_cast<std::int64_t>(x.shape()[take.axis]);
  for (const std::int64_t index : indices.integers("the indices")) {
    if (index < -size || index >= size) {
      throw Error(
          fmt::format("axis {} of {} has no index {}", take.axis, describeShape(x.shape()), index));
    }
    take.append(index < 0 ? index + size : index);
  }
  node.importer.expand(take.parts.size() * sizeof(Interval));
  Shape shape = x.shape();
  shape.insert(shape.erase(shape.begin() + take.axis), indices.shape().begin(),
               indices.shape().end());
  // Looking an input up in a table is part of the model's work, so the chip does it.
  return {arranged(node, take, {x}, indices.isConstant()).reshape(shape)};
}

}  // namespace

std::vector<Operator> shapeOperators() {
  return {
      {"Constant", 0, constant},
      {"ConstantOfShape", 1, constantOfShape},
      {"Identity", 1, [](NodeView& node) { return Items{node.input(0)}; }},
      {"Shape", 1, shapeOfInput},
      {"Size", 1, sizeOfInput},
      {"Range", 3, range},
      {"Reshape", 2, reshape},
      {"Flatten", 1, flatten},
      {"Squeeze", 2, squeeze},
      {"Unsqueeze", 2, unsqueeze},
      {"Transpose", 1, transposeAxes},
      {"Expand", 2, expand},
      {"Concat", kAnyNumber, concatenate},
      {"Slice", 5, slice},
      {"Split", 2, split},
      {"Gather", 2, gather},
  };
}

}  // namespace tilesim::onnx_import
