#include <bit>

#include <fmt/format.h>

#include "ir/onnx/operators.hpp"

namespace tilesim::onnx_import {
namespace {

/// Dropout's is an integer, and the others' a float, whose bits count. Zero is a seed like any
/// other. In an unrolled loop each trip's copy of the node needs a seed far from the others'.
ir::Seed seedOf(NodeView& node) {
  const onnx::AttributeProto* seed = node.attribute("seed");
  if (seed == nullptr) return {};
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  const std::uint64_t given =
      seed->type() == onnx::AttributeProto::INT
          ? static_cast<std::uint64_t>(seed->i())
          : std::bit_cast<std::uint32_t>(static_cast<float>(node.real("seed", 0)));
  return given + node.importer.countCopy(*seed) * kGoldenRatio;
}

Type realType(ElementType type) {
  if (type == ElementType::Float || type == ElementType::Half) return chipType(type);
  throw Error(fmt::format("it is supported for float32 and float16, not for {}", nameOf(type)));
}

TensorType shaped(NodeView& node) {
  const auto sizes = node.integers("shape");
  if (!sizes) throw Error("the attribute shape is missing");
  return {realType(node.elementType("dtype", ElementType::Float)), shapeOf(*sizes)};
}

/// The input's elements are not read.
TensorType like(NodeView& node) {
  return {realType(node.elementType("dtype", node.input(0).type())), node.input(0).shape()};
}

template <TensorType (*Result)(NodeView&)>
Items randomUniform(NodeView& node) {
  const Settings bounds = {{"min", node.real("low", 0)}, {"max", node.real("high", 1)}};
  return {Item(node.data.generate("uniform", Result(node), bounds, seedOf(node)))};
}

template <TensorType (*Result)(NodeView&)>
Items randomNormal(NodeView& node) {
  const Settings scaling = {{"mean", node.real("mean", 0)}, {"stddev", node.real("scale", 1)}};
  return {Item(node.data.generate("normal", Result(node), scaling, seedOf(node)))};
}

/// One where U < p, for U on [0, 1).
Items bernoulli(NodeView& node) {
  const Item& p = node.input(0);
  realType(p.type());
  const ir::Value u = node.data.generate("uniform", {Type::Float, p.shape()},
                                         {{"max", 0x1.fffffep-1}}, seedOf(node));
  const ir::Value ones = node.data.apply("less", {u, convert(node, p, ElementType::Float).value()});
  return {convert(node, Item(ones), node.elementType("dtype", p.type()))};
}

/// Outside training the ratio is ignored, whatever it is.
double dropoutRatio(NodeView& node) {
  const std::int64_t opset = node.importer.opset();
  if (opset < 12) {
    const double ratio = node.real("ratio", 0.5);
    return opset < 7 && node.integer("is_test", 0) == 0 ? ratio : 0;
  }
  const Item* ratio = node.optionalInput(1);
  const Item* training = node.optionalInput(2);
  if (training == nullptr || training->number("training_mode") == 0) return 0;
  return ratio != nullptr ? ratio->number("the ratio") : 0.5;
}

Items dropout(NodeView& node) {
  const Item& x = node.input(0);
  const double ratio = dropoutRatio(node);
  const ir::Seed seed = seedOf(node);
  if (!(ratio >= 0 && ratio < 1))
    throw Error(fmt::format("the ratio must be in [0, 1), not {}", ratio));
  ir::ModelData& model = node.data;
  const ElementType maskType = node.importer.opset() < 10 ? x.type() : ElementType::Bool;
  if (ratio == 0) {
    if (!node.wantsOutput(1)) return {x};
    const ir::Value ones = model.generate("fill", {Type::Bool, x.shape()}, {{"value", 1}});
    return {x, convert(node, Item(ones), maskType)};
  }

  const Type type = realType(x.type());
  const Settings keep = {{"keep", 1 - ratio}};
  if (!node.wantsOutput(1)) return {Item(model.apply("dropout", {x.value()}, keep, seed))};

  // The mask is read from the result of that same operation, so that asking for it changes no
  // answer. Zeros go through it as ones, to show whether they are kept.
  const auto isNonZero = [&](const Item& item, ElementType as) {
    return convert(node, convert(node, item, ElementType::Bool), as);
  };
  const ir::Value nonZeros = isNonZero(x, x.type()).value();
  const ir::Value zeros = model.apply("subtract", {scalar(node, type, 1), nonZeros});
  const ir::Value kept =
      model.apply("dropout", {model.apply("add", {x.value(), zeros})}, keep, seed);
  return {Item(model.apply("multiply", {kept, nonZeros})), isNonZero(Item(kept), maskType)};
}

}  // namespace

std::vector<Operator> randomOperators() {
  return {
      {"RandomUniform", 0, randomUniform<shaped>},
      {"RandomUniformLike", 1, randomUniform<like>},
      {"RandomNormal", 0, randomNormal<shaped>},
      {"RandomNormalLike", 1, randomNormal<like>},
      {"Bernoulli", 1, bernoulli},
      {"Dropout", 3, dropout},
  };
}

}  // namespace tilesim::onnx_import
