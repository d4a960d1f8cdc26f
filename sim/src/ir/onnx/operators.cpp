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
    for (const auto family : {arithmeticOperators, controlOperators, layerOperators,
                              randomOperators, shapeOperators, tilesimOperators}) {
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

Item scalarItem(NodeView& node, ElementType type, double value) {
  if (type == ElementType::Double) return {type, scalar(node, Type::Float, value)};
  HostArray array(hostType(type), {});
  array.setBits(0, Scalar(value).bitsAs(array.type()));
  return node.importer.constant(type, std::move(array), node.name());
}

std::optional<Item> derive(NodeView& node, std::span<const Item> inputs, ElementType type,
                           const Shape& shape, const std::vector<double>& elements) {
  const auto isExact = [](const Item& item) {
    return item.isConstant() && !isReal(chipType(item.type()));
  };
  if ((type != ElementType::Int64 && type != ElementType::Bool) ||
      !std::ranges::all_of(inputs, isExact))
    return std::nullopt;
  std::optional<HostArray> array = Item::arrayOf(type, shape, elements);
  if (!array) return std::nullopt;
  return node.importer.constant(type, *std::move(array), node.name(), Item::Origin::Derived);
}

Item arranged(NodeView& node, const ir::Arrangement& arrangement, const Items& sources,
              bool mayDerive) {
  requireOneType(sources);
  const ElementType type = sources[0].type();
  std::vector<Shape> shapes;
  std::size_t largest = Item::kFewElements;
  for (const Item& source : sources) {
    shapes.push_back(source.shape());
    largest = std::max(largest, countElements(source.shape()));
  }
  const Shape shape = ir::arrangedShape(arrangement, shapes);
  const std::size_t count = countElements(shape);
  std::vector<std::span<const std::byte>> bytes;

  // Transposed weights, above all, then cost no cycles. What grows is better made on the chip.
  if (mayDerive && count <= largest && std::ranges::all_of(sources, &Item::isConstant)) {
    node.importer.expand(count * sizeOf(constantType(type)));
    HostArray array(constantType(type), shape);
    for (const Item& source : sources) bytes.push_back(source.known("a constant").bytes());
    ir::arrange(arrangement, shapes, bytes, array.bytes());
    return node.importer.constant(type, std::move(array), node.name(), Item::Origin::Derived);
  }

  ir::ValueList values;
  for (const Item& source : sources) values.push_back(source.value());
  Item result = Item(type, node.data.view(arrangement, values))
                    .asMask(std::ranges::any_of(sources, &Item::isMask));
  const std::optional known = fewElementsOf(sources);
  if (!known || count > Item::kFewElements) return result;
  for (const std::vector<double>& source : *known)
    bytes.push_back(std::as_bytes(std::span(source)));
  std::vector<double> elements(count);
  ir::arrange(arrangement, shapes, bytes, std::as_writable_bytes(std::span(elements)));
  return result.knownToBe(elements);
}

ir::Value reduceAlong(NodeView& node, std::string_view operation, const ir::Value& x,
                      const Axes& axes) {
  Shape shape = x.shape();
  Setting::List chosen;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (!axes[axis]) continue;
    chosen.emplace_back(axis);
    shape[axis] = 1;
  }
  Settings options;
  if (chosen.size() < axes.size()) options.emplace("axes", chosen);
  return node.data.apply(operation, {x}, options).reshape(shape);
}

void requireOneType(std::span<const Item> items) {
  for (const Item& item : items) {
    if (item.type() == items[0].type()) continue;
    throw Error(
        fmt::format("its inputs are {} and {}", nameOf(items[0].type()), nameOf(item.type())));
  }
}

unsigned axisOf(std::int64_t axis, std::size_t rank) {
  const auto count = static_cast<std::int64_t>(rank);
  if (axis < -count || axis >= count)
    throw Error(fmt::format("there is no axis {} among {}", axis, rank));
  return static_cast<unsigned>(axis < 0 ? axis + count : axis);
}

Axes axesOf(const std::vector<std::int64_t>& given, std::size_t rank) {
  Axes axes(rank);
  for (const std::int64_t number : given) {
    const unsigned axis = axisOf(number, rank);
    if (axes[axis]) throw Error(fmt::format("axis {} is named twice", axis));
    axes[axis] = true;
  }
  return axes;
}

Shape shapeOf(const std::vector<std::int64_t>& sizes) {
  if (std::ranges::any_of(sizes, [](std::int64_t size) { return size < 0; })) {
    throw Error(fmt::format("the shape [{}] has a negative size", fmt::join(sizes, ", ")));
  }
  return {sizes.begin(), sizes.end()};
}

}  // namespace tilesim::onnx_import
