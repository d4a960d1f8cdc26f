#include "ops/formats/kernels.hpp"

#include <cstdlib>

#include <fmt/core.h>

#include "ops/tile_shares.hpp"
#include "support/shape.hpp"

namespace tilesim {

namespace {

Type unsignedType(Type codes) { return sizeOf(codes) == 1 ? Type::UInt8 : Type::UInt16; }

unsigned storedFractionBits(const FloatFormat& format, Type codes) {
  const unsigned padded = paddedWidthIn(codes);
  return padded == 0 ? format.fractionBits : padded - 1 - format.exponentBits;
}

PackRoute routeForWideExponent(const Variants& variants, Type codes) {
  const bool fills = codes == Type::Int16 || (!variants.varies && variants.format.width() == 16);
  return fills ? PackRoute::TopBits : PackRoute::ShiftedTopBits;
}

/// Whether the kernels for four halves can scale between its bias and a half's.
bool hasQuadBias(const FloatFormat& format) { return format.bias >= 1 && format.bias <= 15; }

bool isSignCodeNan(const FloatFormat& format) {
  return format.specialCodes == SpecialCodes::SignCode ||
         format.specialCodes == SpecialCodes::SignAndTopCode;
}

/// The route between floats and bytes by way of a half, or else the general one.
PackRoute routeByHalf(const Variants& variants, Type codes) {
  const FloatFormat& format = variants.format;
  const bool hasTopExponent = format.specialCodes == SpecialCodes::TopExponent;
  const unsigned fractionBits = storedFractionBits(format, codes);
  if (variants.varies || sizeOf(codes) != 1 || std::abs(format.bias) > 100 ||
      (hasTopExponent && fractionBits == 0)) {
    return PackRoute::General;
  }
  if (format.exponentBits <= 4) return PackRoute::LowHalf;
  return format.exponentBits == 5 && fractionBits == 2 && hasTopExponent ? PackRoute::HighHalf
                                                                         : PackRoute::General;
}

/// The same between halves and bytes.
PackRoute routeForQuads(const Variants& variants, Type codes) {
  const FloatFormat& format = variants.format;
  const PackRoute route = routeByHalf(variants, codes);
  if (route == PackRoute::LowHalf && hasQuadBias(format)) return route;
  if (route == PackRoute::HighHalf && format.bias == 15) return route;
  const bool isRaised =
      !variants.varies && sizeOf(codes) == 1 && format.exponentBits == 5 &&
      storedFractionBits(format, codes) == 2 && format.bias == 16 &&
      (format.specialCodes == SpecialCodes::None || format.specialCodes == SpecialCodes::SignCode);
  return isRaised ? PackRoute::RaisedHalf : PackRoute::General;
}

PackRoute generalRoute(const Variants& variants, Type codes) {
  const FloatFormat& format = variants.format;
  const bool isPlain =
      !variants.varies && sizeOf(codes) == 2 && !format.subnormals && format.bias >= 1;
  return isPlain ? PackRoute::NoSubnormals : PackRoute::General;
}

}  // namespace

unsigned paddedWidthIn(Type storage) {
  return storage == Type::Int8 || storage == Type::Int16 ? 8 * sizeOf(storage) : 0;
}

QuantiseVariant Variants::quantise(const RoundConfig& rounding, const RandomSettings& random,
                                   Type input, Type output) const {
  using enum RoundMode;
  const RoundMode mode = rounding.mode;
  const bool isSmall = !varies && format.exponentBits <= 5 && format.fractionBits >= 1 &&
                       format.fractionBits <= 10 && std::abs(format.bias) <= 30;
  const bool quads = isSmall && input == Type::Half && output == Type::Half && mode <= RA &&
                     format.fractionBits <= 8 && hasQuadBias(format);
  // Only these kernels have to tell an infinity from overflow.
  const bool treatsInfinity = format.ieee ? output == Type::Half && !rounding.saturate
                                          : output == Type::Half || rounding.saturate;
  return {.input = input,
          .output = output,
          .mode = mode,
          .scheme = rounding.scheme,
          .noise = random.source,
          .rejects = random.rejects,
          .quads = quads,
          .magic = isSmall && !quads && mode != RU && mode != RD && mode != SX && mode != RO,
          .anyPrecision = ((mode == RN || mode == RO) && (varies || format.fractionBits == 0)) ||
                          (mode == SR && (varies || format.fractionBits > 10)),
          .lifts = format.ieee && format.exponentBits == 8,
          .ieee = format.ieee,
          .saturates = rounding.saturate,
          .flushes = varies || !format.negativeZero,
          .infinities = treatsInfinity && (varies || format.hasInfinity()),
          .varies = varies && rounding.saturate && !format.ieee};
}

PackVariant Variants::pack(Type codes, Type input) const {
  PackVariant variant{.codes = unsignedType(codes)};
  if (format.exponentBits == 8) {
    variant.route = routeForWideExponent(*this, codes);
  } else if (input == Type::Half && routeForQuads(*this, codes) != PackRoute::General) {
    variant.route = routeForQuads(*this, codes);
    variant.values = Type::Half;
    variant.unusualNan = variant.route == PackRoute::RaisedHalf && isSignCodeNan(format);
  } else if (varies || (format.specialCodes == SpecialCodes::TopExponent &&
                        storedFractionBits(format, codes) == 0)) {
    variant.unusualNan = true;
  } else {
    variant.route = sizeOf(codes) == 1 ? routeByHalf(*this, codes) : generalRoute(*this, codes);
  }
  return variant;
}

PackVariant Variants::unpack(Type codes, Type values) const {
  PackVariant variant{.codes = unsignedType(codes), .values = values};
  if (format.exponentBits == 8) {
    variant.route = routeForWideExponent(*this, codes);
    return variant;
  }
  const PackRoute quads = values == Type::Half ? routeForQuads(*this, codes) : PackRoute::General;
  variant.flushes = quads == PackRoute::LowHalf && !format.subnormals && !isSignCodeNan(format);
  const bool usesQuads = quads != PackRoute::General && (format.subnormals || variant.flushes);
  variant.route = usesQuads ? quads : generalRoute(*this, codes);
  variant.unusualNan = varies || isSignCodeNan(format);
  variant.infinities = values == Type::Half && (varies || format.hasInfinity());
  return variant;
}

bool Variants::roundsWhilePacking(const RoundConfig& rounding, Type input) const {
  return !varies && input == Type::Float && rounding.mode == RoundMode::RN && !rounding.saturate &&
         format == parseFloatFormat("bfloat16");
}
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
