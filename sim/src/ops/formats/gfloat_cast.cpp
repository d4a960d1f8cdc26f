#include "tilesim/sim/gfloat_cast.hpp"

#include "graph/aliases.hpp"
#include "ops/argument_checks.hpp"
#include "ops/formats/variants.hpp"
#include "ops/tile_shares.hpp"
#include "tilesim/sim/mapping.hpp"

namespace tilesim {
namespace {

ComputeSet addStep(Graph& graph, program::Sequence& program, const std::string& name) {
  const ComputeSet computeSet = graph.addComputeSet(name);
  program.add(program::Execute{computeSet});
  return computeSet;
}

/// The kernels take codes as unsigned, however they are aligned.
Tensor asUnsigned(const Tensor& tensor) {
  if (tensor.elementType() == Type::Int8) return tensor.reinterpret(Type::UInt8);
  return tensor.elementType() == Type::Int16 ? tensor.reinterpret(Type::UInt16) : tensor;
}

}  // namespace

/// Checks a cast's input when it is made, and then adds the cast's vertices.
class GfloatCast::Builder {
 public:
  Builder(const GfloatCast& cast, Graph& graph, const Tensor& input, bool unpacks = false)
      : cast_(cast),
        graph_(graph),
        arguments_(unpacks ? "unpack" : "quantise"),
        variants_{cast.format_, cast.formatVaries_} {
    if (!cast.parameters_) {
      arguments_.refuse("there are no parameters: call createCastOpParamsTensor first");
    }
    parameters_ = *cast.parameters_;
    arguments_.requireMapped(graph, "parameters", parameters_);
    if (!unpacks) {
      arguments_.requireType("input", input.elementType(), {Type::Float, Type::Half});
    } else if (cast.isPacked()) {
      arguments_.requireType("input", input.elementType(), {cast.storage_});
    } else {
      arguments_.refuse("input cannot be codes, since this format is stored as values");
    }
    arguments_.requireMapped(graph, "input", input);
  }

  void requireInPlace(const Tensor& tensor) const {
    arguments_.requireWritable(graph_, "input", tensor);
    if (tensor.elementType() == Type::Half && !cast_.format_.fitsHalf()) {
      arguments_.refuse("input is float16, which does not hold the format's values");
    }
  }

  Tensor addResult(Type type, const Tensor& input, const std::string& name) const {
    if (!containsAliases(input)) return graph_.clone(type, input, name);
    Tensor result = graph_.addVariable(type, input.shape(), name);
    mapTensorLinearly(graph_, result, {.minElementsPerTile = 0});
    return result;
  }

  void quantise(const Tensor& input, const Tensor& output, ComputeSet computeSet) const {
    quantise(input, output, graph_.getTileMappingInMemoryOrder(output), computeSet);
  }

  void quantiseAndPack(const Tensor& input, const Tensor& codes, program::Sequence& program,
                       const std::string& name) const {
    if (variants_.roundsWhilePacking(cast_.rounding_, input.elementType())) {
      add(packCodelet({PackRoute::NearestBfloat16, Type::UInt16}), input, codes,
          graph_.getTileMappingInMemoryOrder(codes), addStep(graph_, program, name));
      return;
    }
    const PackVariant packing = variants_.pack(cast_.storage_, input.elementType());
    const std::vector<TileMapping> chunks =
        chunksFor(graph_, codes, {&input, 1}, sizeOf(packing.values));
    const Tensor values = addChunkBuffer(graph_, packing.values, codes, chunks, name + "/values");
    for (const TileMapping& chunk : chunks) {
      quantise(input, values, chunk, addStep(graph_, program, name));
      add(packCodelet(packing), values, codes, chunk, addStep(graph_, program, name + "/pack"));
    }
  }

  void unpack(const Tensor& codes, const Tensor& values, ComputeSet computeSet) const {
    add(unpackCodelet(variants_.unpack(cast_.storage_, values.elementType())), codes, values,
        graph_.getTileMappingInMemoryOrder(values), computeSet);
  }

 private:
  void quantise(const Tensor& input, const Tensor& output, const TileMapping& mapping,
                ComputeSet computeSet) const {
    const RandomSettings random = randomSettings(cast_.rounding_);
    const QuantiseVariant variant =
        variants_.quantise(cast_.rounding_, random, input.elementType(), output.elementType());
    for (const VertexRef vertex :
         add(quantiseCodelet(variant), input, output, mapping, computeSet)) {
      for (const auto& [field, pair] : random.fields) graph_.setInitialValue(vertex[field], pair);
    }
  }

  std::vector<VertexRef> add(const Codelet& codelet, const Tensor& input, const Tensor& output,
                             const TileMapping& mapping, ComputeSet computeSet) const {
    if (!graph_.hasCodelet(codelet.name)) graph_.addCodelet(codelet);
    return addVertexPerTile(
        graph_, computeSet, mapping,
        {{"out", asUnsigned(output)}, {{"in", asUnsigned(input)}}, {{"parameters", parameters_}}},
        [&](std::size_t) -> std::string_view { return codelet.name; });
  }

  const GfloatCast& cast_;
  Graph& graph_;
  ArgumentChecks arguments_;
  Variants variants_;
  Tensor parameters_;
};

void GfloatCast::createCastOpParamsTensor(Graph& graph, program::Sequence& program,
                                          const std::string& name) {
  const Tensor descriptor =
      graph.addConstant(Type::UInt32, {1}, format_.descriptor(), name + "/descriptor");
  graph.setTileMapping(descriptor, 0);
  createCastOpParamsTensor(graph, program, descriptor, name);
  formatVaries_ = false;
}

void GfloatCast::createCastOpParamsTensor(Graph& graph, program::Sequence& program,
                                          const Tensor& descriptor, const std::string& name) {
  const ArgumentChecks arguments("createCastOpParamsTensor");
  arguments.requireType("descriptor", descriptor.elementType(), {Type::UInt32, Type::Int32});
  if (descriptor.numElements() != 1) arguments.refuse("descriptor must have one element");
  arguments.requireMapped(graph, "descriptor", descriptor);

  const Tensor parameters = graph.addVariable(Type::UInt32, {formatParameterWords()}, name);
  graph.setTileMapping(parameters, 0);
  const VertexRef vertex =
      graph.addVertex(addStep(graph, program, name), kFormatParametersCodelet,
                      {{"descriptor", descriptor.reinterpret(Type::UInt32)}, {"out", parameters}});
  graph.setInitialValue(vertex["paddedWidth"], paddedWidthIn(storage_));
  graph.setTileMapping(vertex, 0);
  parameters_ = parameters;
  formatVaries_ = true;
}

Tensor GfloatCast::castNativeToGfloat(Graph& graph, const Tensor& input, program::Sequence& program,
                                      const std::string& name) const {
  const Builder builder(*this, graph, input);
  Tensor output = builder.addResult(storage_, input, name);
  if (isPacked()) {
    builder.quantiseAndPack(input, output, program, name);
  } else {
    builder.quantise(input, output, addStep(graph, program, name));
  }
  return output;
}

Tensor GfloatCast::castNativeToGfloat(Graph& graph, const Tensor& input,
                                      ComputeSet computeSet) const {
  const Builder builder(*this, graph, input);
  Tensor output = builder.addResult(isPacked() ? calculation_ : storage_, input, "quantised");
  builder.quantise(input, output, computeSet);
  return output;
}

void GfloatCast::castNativeToGfloatInPlace(Graph& graph, const Tensor& tensor,
                                           program::Sequence& program,
                                           const std::string& name) const {
  const Builder builder(*this, graph, tensor);
  builder.requireInPlace(tensor);
  builder.quantise(tensor, tensor, addStep(graph, program, name));
}

void GfloatCast::castNativeToGfloatInPlace(Graph& graph, const Tensor& tensor,
                                           ComputeSet computeSet) const {
  const Builder builder(*this, graph, tensor);
  builder.requireInPlace(tensor);
  builder.quantise(tensor, tensor, computeSet);
}

Tensor GfloatCast::castGfloatToNative(Graph& graph, const Tensor& codes, program::Sequence& program,
                                      const std::string& name) const {
  const Builder builder(*this, graph, codes, true);
  Tensor values = builder.addResult(native_, codes, name);
  builder.unpack(codes, values, addStep(graph, program, name));
  return values;
}

Tensor GfloatCast::castGfloatToNative(Graph& graph, const Tensor& codes,
                                      ComputeSet computeSet) const {
  const Builder builder(*this, graph, codes, true);
  Tensor values = builder.addResult(calculation_, codes, "unpacked");
  builder.unpack(codes, values, computeSet);
  return values;
}

}  // namespace tilesim
