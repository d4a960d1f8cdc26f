#include "tilesim/sim/gfloat_cast.hpp"

#include "graph/aliases.hpp"
#include "ops/formats/kernels.hpp"
#include "ops/tile_shares.hpp"
#include "tilesim/sim/mapping.hpp"

namespace tilesim {

/// Checks a cast's input when it is made, and then adds the cast's vertices.
class GfloatCast::Builder {
 public:
  Builder(const GfloatCast& cast, Graph& graph, const Tensor& input, bool unpacks = false)
      : cast_(cast),
        graph_(graph),
        arguments_(unpacks ? "unpack" : "quantise"),
        kernels_{graph, {cast.format_, cast.formatVaries_}} {
    if (!cast.parameters_) {
      arguments_.refuse("there are no parameters: call createCastOpParamsTensor first");
    }
    kernels_.parameters = *cast.parameters_;
    arguments_.requireMapped(graph, "parameters", kernels_.parameters);
    if (!unpacks) {
      arguments_.requireType("input", input.elementType(), {Type::Float, Type::Half});
    } else if (cast.isPacked()) {
      arguments_.requireType("input", input.elementType(), {cast.storage_});
    } else {
      arguments_.refuse("input cannot be codes, since this format is stored as values");
    }
    arguments_.requireMapped(graph, "input", input);
  }

  void useRandomBits(const Tensor& randomBits, const Shape& shape) {
    randomBits_ = randomBits;
    checkRandomBits(arguments_, graph_, randomBits_, cast_.rounding_, shape);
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
    kernels_.quantise(input, output, cast_.rounding_, randomBits_,
                      graph_.getTileMappingInMemoryOrder(output), computeSet);
  }

  Tensor toStorage(const Tensor& input, program::Sequence& program, const std::string& name) const {
    Tensor output = addResult(cast_.storage_, input, name);
    if (cast_.isPacked()) {
      quantiseAndPack(input, output, program, name);
    } else {
      quantise(input, output, addStep(graph_, program, name));
    }
    return output;
  }

  void unpack(const Tensor& codes, const Tensor& values, ComputeSet computeSet) const {
    kernels_.unpack(codes, values, graph_.getTileMappingInMemoryOrder(values), computeSet);
  }

 private:
  void quantiseAndPack(const Tensor& input, const Tensor& codes, program::Sequence& program,
                       const std::string& name) const {
    if (kernels_.variants.roundsWhilePacking(cast_.rounding_, input.elementType())) {
      kernels_.pack({PackRoute::NearestBfloat16, Type::UInt16}, input, codes,
                    graph_.getTileMappingInMemoryOrder(codes), addStep(graph_, program, name));
      return;
    }
    const PackVariant packing = kernels_.variants.pack(cast_.storage_, input.elementType());
    const std::vector<TileMapping> chunks =
        chunksFor(graph_, codes, {&input, 1}, sizeOf(packing.values));
    const Tensor values = addChunkBuffer(graph_, packing.values, codes, chunks, name + "/values");
    for (const TileMapping& chunk : chunks) {
      kernels_.quantise(input, values, cast_.rounding_, randomBits_, chunk,
                        addStep(graph_, program, name));
      kernels_.pack(packing, values, codes, chunk, addStep(graph_, program, name + "/pack"));
    }
  }

  const GfloatCast& cast_;
  Graph& graph_;
  ArgumentChecks arguments_;
  FormatKernels kernels_;
  std::optional<Tensor> randomBits_;
};

void GfloatCast::createCastOpParamsTensor(Graph& graph, program::Sequence& program,
                                          const std::string& name) {
  parameters_ = addFormatParameters(graph, format_, storage_, program, name);
  formatVaries_ = false;
}

void GfloatCast::createCastOpParamsTensor(Graph& graph, program::Sequence& program,
                                          const Tensor& descriptor, const std::string& name) {
  const ArgumentChecks arguments("createCastOpParamsTensor");
  arguments.requireType("descriptor", descriptor.elementType(), {Type::UInt32, Type::Int32});
  if (descriptor.numElements() != 1) arguments.refuse("descriptor must have one element");
  arguments.requireMapped(graph, "descriptor", descriptor);

  parameters_ = addFormatParameters(graph, descriptor, storage_, program, name);
  formatVaries_ = true;
}

Tensor GfloatCast::castNativeToGfloat(Graph& graph, const Tensor& input, program::Sequence& program,
                                      const std::string& name) const {
  return Builder(*this, graph, input).toStorage(input, program, name);
}

Tensor GfloatCast::castNativeToGfloat(Graph& graph, const Tensor& input, const Tensor& randomBits,
                                      program::Sequence& program, const std::string& name) const {
  Builder builder(*this, graph, input);
  builder.useRandomBits(randomBits, input.shape());
  return builder.toStorage(input, program, name);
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
