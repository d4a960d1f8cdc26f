#include <algorithm>
#include <cmath>

#include "ir/onnx/operators.hpp"
#include "ir/onnx/tensors.hpp"
#include "ops/real_types.hpp"

namespace tilesim::onnx_import {
namespace {

ir::Value castValue(NodeView& node, const ir::Value& value, Type type) {
  if (value.type() == type) return value;
  return node.data.apply("cast", {value}, {{"to", type}});
}

/// An integer that a float cannot hold would be rounded twice on its way to bfloat16. So its low 16
/// bits become 0x8000, which a float does hold, and which lies between the same two ties.
ir::Value withStickyLowBits(NodeView& node, const ir::Value& integer) {
  const auto asInt = [&](const ir::Value& value, Type through) {
    return castValue(node, castValue(node, value, through), Type::Int32);
  };
  ir::ModelData& model = node.data;
  const ir::Value x = castValue(node, integer, Type::Int32);
  const ir::Value lost =
      model.apply("subtract", {x, asInt(castValue(node, integer, Type::Float), integer.type())});
  const ir::Value change =
      model.apply("subtract", {scalar(node, Type::Int32, 0x8000), asInt(x, Type::UInt16)});
  const ir::Value moved =
      model.apply("add", {x, model.apply("multiply", {change, asInt(lost, Type::Bool)})});
  return castValue(node, moved, integer.type());
}

ir::Value encode(NodeView& node, ir::Value value, ElementType to, bool saturates) {
  const std::string format = *formatOf(to);
  if (to == ElementType::BFloat16 && !isReal(value.type()) && sizeOf(value.type()) == 4) {
    value = withStickyLowBits(node, value);
  }
  value = castValue(node, value, Type::Float);
  if (saturates && format.ends_with("fnuz") && node.importer.opset() < 24) {
    // In those opsets infinity does not saturate, but becomes NaN, as it does times zero.
    value = node.data.apply(
        "add", {value, node.data.apply("multiply", {value, scalar(node, Type::Float, 0)})});
  }
  return node.data.apply("quantise", {value},
                         {{"format", format},
                          {"round", node.importer.options().round},
                          {"packed", true},
                          {"saturate", saturates && to != ElementType::BFloat16}});
}

/// As the chip casts a real: it truncates and clamps, and NaN gives 0.
std::uint64_t integerBits(double real, Type type) {
  if (type == Type::Bool) return real != 0 ? 1 : 0;
  if (std::isnan(real)) return 0;
  const unsigned digits = 8 * sizeOf(type) - (isSignedInteger(type) ? 1 : 0);
  const double limit = std::ldexp(1.0, static_cast<int>(digits));
  if (real >= limit) return (std::uint64_t{1} << digits) - 1;
  return static_cast<std::int64_t>(std::max(real, isSignedInteger(type) ? -limit : 0));
}

/// The chip has no float64, so the host does as much of a cast as keeps it to one rounding.
Item narrowFor(NodeView& node, const Item& float64, ElementType to) {
  const HostArray& elements = float64.known("a float64");
  const auto constant = [&](ElementType type, HostArray array) {
    return node.importer.constant(type, std::move(array), node.name()).reshape(float64.shape());
  };
  if (formatOf(to) || isReal(hostType(to))) {
    const Narrowing narrowing = to == ElementType::Float ? Narrowing::Nearest : Narrowing::ToOdd;
    return constant(ElementType::Float, narrowToFloat32(elements, narrowing));
  }
  HostArray integers(hostType(to), elements.shape());
  for (std::size_t i = 0; i < integers.size(); ++i)
    integers.setBits(i, integerBits(float64At(elements, i), integers.type()));
  return constant(to, std::move(integers));
}

}  // namespace

ir::Value withinHalves(NodeView& node, const Item& item) {
  if (!item.isMask()) return item.value();
  node.importer.note(
      "the chip's float16 arithmetic has no infinity, so a constant's is taken as 65504");
  const Type type = chipType(item.type());
  const double largest = largestOf(Type::Half);
  return node.data.apply("clamp",
                         {item.value(), scalar(node, type, -largest), scalar(node, type, largest)});
}

Item convert(NodeView& node, const Item& item, ElementType to, bool saturates) {
  if (item.type() == to) return item;
  if (item.type() == ElementType::Double && item.isKnown()) {
    return convert(node, narrowFor(node, item, to), to, saturates);
  }
  const std::optional elements = item.fewElements();
  if (auto derived =
          elements ? derive(node, {&item, 1}, to, item.shape(), *elements) : std::nullopt)
    return *derived;
  ir::Value value = to == ElementType::Half ? withinHalves(node, item) : item.value();
  if (const auto format = formatOf(item.type())) {
    value = node.data.apply("unpack", {value}, {{"format", *format}});
  }
  if (formatOf(to)) return {to, encode(node, value, to, saturates)};
  Item result(to, castValue(node, value, chipType(to)));
  if (elements) result = result.knownToBe(*elements);
  if (to == ElementType::Int64 && !result.isKnown() &&
      (isReal(value.type()) || value.type() == Type::UInt32)) {
    node.importer.note("the chip holds int64 as int32, so a cast to it keeps only that range");
  }
  return result.asMask(item.isMask() && to == ElementType::Float);
}

}  // namespace tilesim::onnx_import
