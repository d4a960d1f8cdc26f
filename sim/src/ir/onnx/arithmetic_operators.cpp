// The operators that work element by element, and the reductions.

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "ir/onnx/operators.hpp"
#include "ops/real_types.hpp"
#include "support/shape.hpp"

namespace tilesim::onnx_import {
namespace {

/// What an operation needs of integers.
enum class Needs : std::uint8_t {
  Wrapping,  // Arithmetic, which bools lack.
  Order,
  Bits,
};

/// Adding 2^31, which wraps, puts uint32 in the order of int32, and back again.
ir::Value flipTopBit(NodeView& node, const ir::Value& value) {
  return node.data.apply("add", {value, scalar(node, Type::Int32, INT32_MIN)});
}

/// The tiles compute on floats, halves and int32, so other integers go by way of that.
ir::Value operand(NodeView& node, const Item& item, Needs needs) {
  const ElementType type = item.type();
  if (formatOf(type) || (type == ElementType::Bool && needs == Needs::Wrapping)) {
    throw Error(
        fmt::format("it is not supported for {}; cast to another type first", nameOf(type)));
  }
  if (type == ElementType::Half && needs == Needs::Wrapping) return withinHalves(node, item);
  if (isReal(chipType(type))) return item.value();
  const ir::Value value = convert(node, item, ElementType::Int32).value();
  return needs == Needs::Order && type == ElementType::UInt32 ? flipTopBit(node, value) : value;
}

/// Undoes `operand`.
Item resultAs(NodeView& node, const ir::Value& result, ElementType type, Needs needs) {
  if (type == ElementType::Double) return {type, result};
  const bool isFlipped = needs == Needs::Order && type == ElementType::UInt32;
  return convert(node, Item(isFlipped ? flipTopBit(node, result) : result), type);
}

void noteWrapping(NodeView& node, const Item& result) {
  if (result.type() != ElementType::Int64 || result.isKnown()) return;
  node.importer.note("the chip holds int64 as int32, so its arithmetic wraps at 32 bits");
}

/// Before opset 7, `axis` says where the second one's dimensions lie among the first's. Without it,
/// they broadcast as in NumPy.
Items twoInputs(NodeView& node) {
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

using Operands = std::span<const double>;

/// An elementwise operation of the registry.
struct Elementwise {
  std::string_view operation;
  Needs needs = Needs::Wrapping;
  /// A shape or a trip count may be worked out with it, so the host follows small known values.
  double (*onHost)(Operands) = nullptr;
  bool givesBool = false;
};

// clang-format off
constexpr Elementwise kAdd      = {"add",      Needs::Wrapping, [](Operands x) { return x[0] + x[1]; }};
constexpr Elementwise kSubtract = {"subtract", Needs::Wrapping, [](Operands x) { return x[0] - x[1]; }};
constexpr Elementwise kMultiply = {"multiply", Needs::Wrapping, [](Operands x) { return x[0] * x[1]; }};
constexpr Elementwise kDivide   = {"divide",   Needs::Wrapping, [](Operands x) { return x[0] / x[1]; }};
constexpr Elementwise kQuotient = {"quotient", Needs::Wrapping, [](Operands x) { return x[0] / x[1]; }};
constexpr Elementwise kNegate   = {"negate",   Needs::Wrapping, [](Operands x) { return -x[0]; }};
constexpr Elementwise kSqrt     = {"sqrt",     Needs::Wrapping, [](Operands x) { return std::sqrt(x[0]); }};
constexpr Elementwise kMaximum  = {"maximum",  Needs::Order,    [](Operands x) { return std::max(x[0], x[1]); }};
constexpr Elementwise kMinimum  = {"minimum",  Needs::Order,    [](Operands x) { return std::min(x[0], x[1]); }};
constexpr Elementwise kLess     = {"less",     Needs::Order,    [](Operands x) { return x[0] < x[1] ? 1.0 : 0.0; }, true};
constexpr Elementwise kEqual    = {"equal",    Needs::Bits,     [](Operands x) { return x[0] == x[1] ? 1.0 : 0.0; }, true};
constexpr Elementwise kWhere    = {"where",    Needs::Bits,     [](Operands x) { return x[0] != 0 ? x[1] : x[2]; }};
constexpr Elementwise kRelu     = {"relu"};
constexpr Elementwise kExp      = {"exp"};
constexpr Elementwise kLog      = {"log"};
constexpr Elementwise kSigmoid  = {"sigmoid"};
constexpr Elementwise kTanh     = {"tanh"};
// clang-format on

struct FewElements {
  Shape shape;
  std::vector<double> elements;
};

/// Empty unless the host is sure of the result.
std::optional<FewElements> followOnHost(const Elementwise& row, const Items& inputs) {
  const std::optional known = fewElementsOf(inputs);
  std::optional<Shape> shape = Shape();
  for (const Item& input : inputs) shape = shape ? commonShape(*shape, input.shape()) : shape;
  if (row.onHost == nullptr || !known || !shape || countElements(*shape) > Item::kFewElements)
    return std::nullopt;

  // A double rounds the largest int64, which stands for no limit, but still puts it in order.
  const double limit = row.needs == Needs::Wrapping ? 0x1p53 : 0x1p64;
  FewElements result{*shape};
  std::vector<double> operands(inputs.size());
  for (std::size_t index = 0; index < countElements(*shape); ++index) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      operands[i] = (*known)[i][broadcastIndex(inputs[i].shape(), *shape, index)];
      if (!(std::abs(operands[i]) < limit)) return std::nullopt;
    }
    result.elements.push_back(row.onHost(operands));
  }
  return result;
}

Item compute(NodeView& node, const Elementwise& row, const Items& inputs) {
  const std::size_t first = findOperation(row.operation).referenceInput();
  if (first > 0 && inputs[0].type() != ElementType::Bool) {
    throw Error(fmt::format("the condition must be bool, not {}", nameOf(inputs[0].type())));
  }
  requireOneType(std::span(inputs).subspan(first));
  const ElementType type = row.givesBool ? ElementType::Bool : inputs[first].type();
  const std::optional known = followOnHost(row, inputs);
  if (auto derived =
          known ? derive(node, inputs, type, known->shape, known->elements) : std::nullopt)
    return *derived;

  ir::ValueList values;
  for (const Item& input : inputs) {
    values.push_back(values.size() < first ? input.value() : operand(node, input, row.needs));
  }
  Item result = resultAs(node, node.data.apply(row.operation, values), type, row.needs);
  if (known) result = result.knownToBe(known->elements);
  if (row.needs == Needs::Wrapping) noteWrapping(node, result);
  const bool keepsInfinity = &row == &kWhere || (&row == &kAdd && type == ElementType::Float);
  return result.asMask(keepsInfinity && std::ranges::any_of(inputs, &Item::isMask));
}

template <const Elementwise& Row>
Items unary(NodeView& node) {
  return {compute(node, Row, {node.input(0)})};
}

template <const Elementwise& Row>
Items binary(NodeView& node) {
  return {compute(node, Row, twoInputs(node))};
}

template <const Elementwise& Row>
Items variadic(NodeView& node) {
  Item result = node.input(0);
  for (std::size_t i = 1; i < node.inputCount(); ++i)
    result = compute(node, Row, {result, node.input(i)});
  return {result};
}

Items greater(NodeView& node) {
  const Items inputs = twoInputs(node);
  return {compute(node, kLess, {inputs[1], inputs[0]})};
}

Item inverted(NodeView& node, const Item& truth) {
  return compute(node, kEqual, {truth, scalarItem(node, ElementType::Bool, 0)});
}

Item divided(NodeView& node, const Items& inputs) {
  const ElementType type = inputs[0].type();
  if (type == ElementType::UInt32) throw Error("it is not supported for uint32");
  return compute(node, isReal(chipType(type)) ? kDivide : kQuotient, inputs);
}

Item reciprocalOf(NodeView& node, const Item& x) {
  return compute(node, kDivide, {scalarItem(node, x.type(), 1), x});
}

Items modulo(NodeView& node) {
  const Item& x = node.input(0);
  const Item& y = node.input(1);
  if (isReal(chipType(x.type())))
    throw Error(fmt::format("it is not supported for {}", nameOf(x.type())));
  const Item rest =
      compute(node, kSubtract, {x, compute(node, kMultiply, {divided(node, {x, y}), y})});
  if (node.integer("fmod", 0) != 0) return {rest};
  // The result takes the divisor's sign.
  const Item zero = scalarItem(node, x.type(), 0);
  const auto below = [&](const Item& a, const Item& b) { return compute(node, kLess, {a, b}); };
  const Item isOpposite =
      compute(node, kWhere, {below(y, zero), below(zero, rest), below(rest, zero)});
  return {compute(node, kWhere, {isOpposite, compute(node, kAdd, {rest, y}), rest})};
}

/// The chip has no general power, and exporters write this for squares and roots.
Items power(NodeView& node) {
  constexpr double kLargestExponent = 4;
  const Item& x = node.input(0);
  const Item& y = node.input(1);
  const double exponent =
      y.isKnown() && countElements(y.shape()) == 1 ? y.number("the exponent") : 0;
  const double size = std::abs(exponent);
  if (size != 0.5 && (size < 1 || size > kLargestExponent || size != std::trunc(size))) {
    throw Error(
        "an exponent is not supported unless it is one known number: 0.5, 1, 2, 3, 4, or minus one "
        "of those");
  }
  Item result = size == 0.5 ? compute(node, kSqrt, {x}) : x;
  for (int factors = 1; factors < size; ++factors) result = compute(node, kMultiply, {result, x});
  if (exponent < 0) result = reciprocalOf(node, result);
  return {result.reshape(*commonShape(x.shape(), y.shape()))};
}

/// Which elements are kept depends on the shape alone, so that is a constant.
Items triangle(NodeView& node) {
  const Item& x = node.input(0);
  if (x.shape().size() < 2)
    throw Error(fmt::format("{} is not a matrix", describeShape(x.shape())));
  const Item* given = node.optionalInput(1);
  const double diagonal = given != nullptr ? given->number("k") : 0;
  const bool isUpper = node.integer("upper", 1) != 0;
  if (countElements(x.shape()) == 0) return {x};
  const Shape shape(x.shape().end() - 2, x.shape().end());
  HostArray kept = node.importer.addTable(Type::Bool, shape);
  for (std::size_t i = 0; i < kept.size(); ++i) {
    const std::size_t row = i / shape[1];
    const double above = static_cast<double>(i % shape[1]) - static_cast<double>(row);
    kept.setBits(i, (isUpper ? above >= diagonal : above <= diagonal) ? 1 : 0);
  }
  return {compute(node, kWhere,
                  {node.importer.constant(ElementType::Bool, std::move(kept), node.name()), x,
                   scalarItem(node, x.type(), 0)})};
}

Items clip(NodeView& node) {
  const ElementType type = node.input(0).type();
  if (type == ElementType::Bool) throw Error("it is not supported for bool");
  const ir::Value x = operand(node, node.input(0), Needs::Order);
  const double largest = largestOf(x.type());
  const double lowest = isReal(x.type()) ? -largest : -largest - 1;
  const auto bound = [&](std::size_t index, const char* attribute, double otherwise) {
    if (const Item* given = node.optionalInput(index)) {
      // Exporters write the ends of int64 for no bound.
      if (given->type() != ElementType::Int64 || x.type() != Type::Int32 || !given->isKnown()) {
        requireOneType(Items{node.input(0), *given});
        return operand(node, *given, Needs::Order);
      }
      otherwise = given->number(attribute);
    }
    const double value = node.importer.opset() < 11 ? node.real(attribute, otherwise) : otherwise;
    const bool isInfinity = isReal(x.type()) && std::isinf(value);
    return scalar(node, x.type(), isInfinity ? value : std::clamp(value, lowest, largest));
  };
  if (type == ElementType::UInt32 && node.importer.opset() < 11)
    throw Error("it takes uint32 only from opset 12");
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
  return {resultAs(node, node.data.apply("clamp", {x, low, high}), type, Needs::Order)};
}

/// Applies `reduce(x, axes)`, which keeps those axes. They became an input in opset `since`.
Items reduction(NodeView& node, std::int64_t since,
                Item (*reduce)(NodeView&, const Item&, const Axes&)) {
  const Item& x = node.input(0);
  const std::vector given = node.integers("axes", since, 1).value_or(std::vector<std::int64_t>());
  const bool keepsAxes = node.integer("keepdims", 1) != 0;
  if (node.integer("noop_with_empty_axes", 0) != 0 && given.empty()) return {x};

  const Axes axes = given.empty() ? Axes(x.shape().size(), true) : axesOf(given, x.shape().size());
  const Item result = reduce(node, x, axes);
  Shape others;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (!axes[axis]) others.push_back(x.shape()[axis]);
  }
  return {keepsAxes ? result : result.reshape(others)};
}

Item sumOf(NodeView& node, const Item& x, const Axes& axes) {
  const ir::Value total = reduceAlong(node, "sum", operand(node, x, Needs::Wrapping), axes);
  Item result = resultAs(node, total, x.type(), Needs::Wrapping);
  noteWrapping(node, result);
  return result;
}

Item maxOf(NodeView& node, const Item& x, const Axes& axes) {
  ir::Value largest = reduceAlong(node, "max", operand(node, x, Needs::Order), axes);
  // The largest of nothing is the lowest value of the type, which may be above that of int32.
  if (const Type type = chipType(x.type());
      countElements(x.shape()) == 0 && !isReal(type) && sizeOf(type) < 4) {
    const int lowest = isSignedInteger(type) ? -(1 << (8 * sizeOf(type) - 1)) : 0;
    largest = node.data.apply("maximum", {largest, scalar(node, Type::Int32, lowest)});
  }
  return resultAs(node, largest, x.type(), Needs::Order);
}

/// Halves and narrow integers could not hold the sum.
Item meanOf(NodeView& node, const Item& x, const Axes& axes) {
  const Type type = chipType(x.type());
  const bool isNarrow = sizeOf(type) < 4 && !formatOf(x.type());
  const ElementType wide = isReal(type) ? ElementType::Float : ElementType::Int32;
  const Item total = sumOf(node, isNarrow ? convert(node, x, wide) : x, axes);
  const std::size_t terms =
      countElements(x.shape()) / std::max<std::size_t>(countElements(total.shape()), 1);
  return convert(node,
                 divided(node, {total, scalarItem(node, total.type(), static_cast<double>(terms))}),
                 x.type());
}

Items castTo(NodeView& node, ElementType type) {
  if (type == ElementType::Double) node.importer.noteFloat64();  // CastLike of a constant.
  node.attribute("round_mode");                                  // It is for float8_e8m0fnu alone.
  return {convert(node, node.input(0), type, node.integer("saturate", 1) != 0)};
}

}  // namespace

std::vector<Operator> arithmeticOperators() {
  return {
      {"Add", 2, binary<kAdd>},
      {"Sub", 2, binary<kSubtract>},
      {"Mul", 2, binary<kMultiply>},
      {"Div", 2, [](NodeView& node) { return Items{divided(node, twoInputs(node))}; }},
      {"Reciprocal", 1, [](NodeView& node) { return Items{reciprocalOf(node, node.input(0))}; }},
      {"Mod", 2, modulo},
      {"Pow", 2, power},
      {"Max", kAnyNumber, variadic<kMaximum>},
      {"Min", kAnyNumber, variadic<kMinimum>},
      {"Neg", 1, unary<kNegate>},
      {"Relu", 1, unary<kRelu>},
      {"Exp", 1, unary<kExp>},
      {"Log", 1, unary<kLog>},
      {"Sqrt", 1, unary<kSqrt>},
      {"Sigmoid", 1, unary<kSigmoid>},
      {"Tanh", 1, unary<kTanh>},
      {"Less", 2, binary<kLess>},
      {"Greater", 2, greater},
      {"Equal", 2, binary<kEqual>},
      {"Not", 1, [](NodeView& node) { return Items{inverted(node, node.input(0))}; }},
      {"IsNaN", 1,
       [](NodeView& node) {
         return Items{inverted(node, compute(node, kEqual, {node.input(0), node.input(0)}))};
       }},
      {"Where", 3,
       [](NodeView& node) {
         return Items{compute(node, kWhere, {node.input(0), node.input(1), node.input(2)})};
       }},
      {"Trilu", 2, triangle},
      {"Clip", 3, clip},
      {"ReduceSum", 2, [](NodeView& node) { return reduction(node, 13, sumOf); }},
      {"ReduceMax", 2, [](NodeView& node) { return reduction(node, 18, maxOf); }},
      {"ReduceMean", 2, [](NodeView& node) { return reduction(node, 18, meanOf); }},
      {"Cast", 1,
       [](NodeView& node) { return castTo(node, node.elementType("to", ElementType::Undefined)); }},
      {"CastLike", 2, [](NodeView& node) { return castTo(node, node.input(1).type()); }},
  };
}

}  // namespace tilesim::onnx_import
