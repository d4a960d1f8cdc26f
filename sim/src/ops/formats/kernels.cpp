#include "ops/formats/kernels.hpp"

#include <fmt/core.h>

#include "ops/tile_shares.hpp"
#include "support/shape.hpp"

namespace tilesim {
namespace {

/// The kernels take codes as unsigned, however they are aligned.
Tensor asUnsigned(const Tensor& tensor) {
  if (tensor.elementType() == Type::Int8) return tensor.reinterpret(Type::UInt8);
  return tensor.elementType() == Type::Int16 ? tensor.reinterpret(Type::UInt16) : tensor;
}

std::vector<VertexRef> addKernel(const FormatKernels& kernels, const Codelet& codelet,
                                 std::vector<Connection> inputs, const Tensor& output,
                                 const TileMapping& mapping, ComputeSet computeSet) {
  if (!kernels.graph.hasCodelet(codelet.name)) kernels.graph.addCodelet(codelet);
  return addVertexPerTile(
      kernels.graph, computeSet, mapping,
      {{"out", asUnsigned(output)}, std::move(inputs), {{"parameters", kernels.parameters}}},
      [&](std::size_t) -> std::string_view { return codelet.name; });
}

}  // namespace

ComputeSet addStep(Graph& graph, program::Sequence& program, const std::string& name) {
  const ComputeSet computeSet = graph.addComputeSet(name);
  program.add(program::Execute{computeSet});
  return computeSet;
}

Tensor addFormatParameters(Graph& graph, const Tensor& descriptor, Type storage,
                           program::Sequence& program, const std::string& name) {
  Tensor parameters = graph.addVariable(Type::UInt32, {formatParameterWords()}, name);
  graph.setTileMapping(parameters, 0);
  const VertexRef vertex =
      graph.addVertex(addStep(graph, program, name), kFormatParametersCodelet,
                      {{"descriptor", descriptor.reinterpret(Type::UInt32)}, {"out", parameters}});
  graph.setInitialValue(vertex["paddedWidth"], paddedWidthIn(storage));
  graph.setTileMapping(vertex, 0);
  return parameters;
}

Tensor addFormatParameters(Graph& graph, const FloatFormat& format, Type storage,
                           program::Sequence& program, const std::string& name) {
  const Tensor descriptor =
      graph.addConstant(Type::UInt32, {1}, format.descriptor(), name + "/descriptor");
  graph.setTileMapping(descriptor, 0);
  return addFormatParameters(graph, descriptor, storage, program, name);
}

void checkRandomBits(const ArgumentChecks& arguments, const Graph& graph,
                     const std::optional<Tensor>& randomBits, const RoundConfig& rounding,
                     const Shape& shape) {
  if (!randomBits) return;
  if (!takesRandomBits(rounding)) {
    arguments.refuse("random bits can be given only to the modes sr and sx, without a density");
  }
  arguments.requireType("the random bits", randomBits->elementType(), {Type::UInt32});
  if (randomBits->shape() != shape) {
    arguments.refuse(fmt::format("the random bits must have the input's shape {}, not {}",
                                 describeShape(shape), describeShape(randomBits->shape())));
  }
  arguments.requireMapped(graph, "the random bits", *randomBits);
}

void FormatKernels::quantise(const Tensor& input, const Tensor& output, const RoundConfig& rounding,
                             const std::optional<Tensor>& randomBits, const TileMapping& mapping,
                             ComputeSet computeSet) const {
  const RandomSettings random = randomSettings(rounding);
  QuantiseVariant variant =
      variants.quantise(rounding, random, input.elementType(), output.elementType());
  variant.givenBits = randomBits.has_value();
  std::vector<Connection> inputs = {{"in", input}};
  if (randomBits) inputs.push_back({"randomBits", *randomBits});
  for (const VertexRef vertex :
       addKernel(*this, quantiseCodelet(variant), std::move(inputs), output, mapping, computeSet)) {
    for (const auto& [field, pair] : random.fields) graph.setInitialValue(vertex[field], pair);
  }
}

void FormatKernels::pack(const PackVariant& variant, const Tensor& values, const Tensor& codes,
                         const TileMapping& mapping, ComputeSet computeSet) const {
  addKernel(*this, packCodelet(variant), {{"in", values}}, codes, mapping, computeSet);
}

void FormatKernels::unpack(const Tensor& codes, const Tensor& values, const TileMapping& mapping,
                           ComputeSet computeSet) const {
  addKernel(*this, unpackCodelet(variants.unpack(codes.elementType(), values.elementType())),
            {{"in", asUnsigned(codes)}}, values, mapping, computeSet);
}

}  // namespace tilesim
