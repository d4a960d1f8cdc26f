// An MX cast is an ordinary one, of elements that have been divided by their blocks' scales.

#include "tilesim/sim/mx.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "ops/apply.hpp"
#include "ops/formats/kernels.hpp"
#include "ops/tile_shares.hpp"
#include "support/shape.hpp"
#include "tilesim/codelets/mx.hpp"
#include "tilesim/sim/mapping.hpp"

namespace tilesim {
namespace {

/// Beside a scale of this code or more, a float subnormal is negligible in every format, and no
/// element stands for one.
constexpr unsigned kLeastOrdinaryScale = 64;
constexpr unsigned kAboveEveryScale = 256;
/// The smallest store is a word.
constexpr std::size_t kScalesInAWord = 4;

/// The blocks of a shape, and the tiles that they are spread over.
class BlockLayout {
 public:
  BlockLayout(const Target& target, const Shape& shape)
      : shape_(shape),
        length_(shape.empty() ? 1 : shape.back()),
        inARow_(ceilDiv(length_, kMxBlockSize)),
        blocks_(target.tiles),
        elements_(target.tiles) {
    const std::size_t count = countElements(mxScalesShape(shape));
    for (std::size_t tile = 0;
         const Interval part : splitElements(count, {.parts = target.tiles})) {
      blocks_[tile] = {part};
      elements_[tile++] = {elementsOf(part)};
    }
  }

  std::size_t rowLength() const { return length_; }
  const TileMapping& blocks() const { return blocks_; }
  const TileMapping& elements() const { return elements_; }

  Interval elementsOf(Interval blocks) const {
    return {startOf(blocks.begin), startOf(blocks.end)};
  }
  std::size_t blockOf(std::size_t element) const {
    return element / length_ * inARow_ + element % length_ / kMxBlockSize;
  }

  Tensor addElements(Graph& graph, Type type, const std::string& name) const {
    Tensor tensor = graph.addVariable(type, shape_, name);
    graph.setTileMapping(tensor, elements_);
    return tensor;
  }

 private:
  std::size_t startOf(std::size_t block) const {
    return block / inARow_ * length_ + block % inARow_ * kMxBlockSize;
  }

  Shape shape_;
  std::size_t length_;
  std::size_t inARow_;
  TileMapping blocks_;
  TileMapping elements_;
};

/// Adds the steps that work with the scales.
class MxSteps {
 public:
  MxSteps(Graph& graph, MxFormat format, const Shape& shape, program::Sequence& program,
          const std::string& name)
      : layout(graph.getTarget(), shape),
        graph_(graph),
        format_(format),
        program_(program),
        name_(name) {}

  Tensor findScales(const Tensor& input) const {
    Tensor scales =
        graph_.addVariable(Type::UInt8, mxScalesShape(input.shape()), name_ + "/scales");
    graph_.setTileMapping(scales, layout.blocks());
    const Codelet codelet = declare({MxStep::Find, input.elementType()});
    const ComputeSet step = addStep(graph_, program_, name_ + "/scales");
    const int largestPower = isIntegers() ? 0 : std::ilogb(elementFormatOf(format_).largest());
    for (const unsigned tile : tilesOf(layout.blocks())) {
      std::vector<Interval> shares = byWorker(layout.blocks()[tile].front(), kScalesInAWord);
      for (Interval& share : shares) share = layout.elementsOf(share);
      const VertexRef vertex = addVertex(step, codelet, tile, shares, input, scales);
      graph_.setInitialValue(vertex["largestPower"], largestPower);
    }
    return scales;
  }

  void divide(const Tensor& input, const Tensor& scales, const Tensor& output,
              const TileMapping& chunk, RoundMode mode) const {
    // These round away from zero even what is too small for a float.
    const bool seesUnderflow =
        mode == RoundMode::RU || mode == RoundMode::RD || mode == RoundMode::RO;
    scale({MxStep::Divide, input.elementType(), isIntegers()}, input, scales, output, chunk,
          seesUnderflow ? kAboveEveryScale : kLeastOrdinaryScale);
  }

  void multiplyInPlace(const Tensor& values, const Tensor& scales) const {
    scale({MxStep::Multiply, Type::Float, isIntegers()}, values, scales, values, layout.elements(),
          kLeastOrdinaryScale);
  }

  bool isIntegers() const { return format_ == MxFormat::Int8; }

  const BlockLayout layout;

 private:
  Codelet declare(const MxVariant& variant) const {
    Codelet codelet = mxCodelet(variant);
    if (!graph_.hasCodelet(codelet.name)) graph_.addCodelet(codelet);
    return codelet;
  }

  std::vector<Interval> byWorker(Interval whole, std::size_t grain) const {
    std::vector<Interval> shares =
        splitElements(whole.size(), {.grain = grain, .parts = graph_.getTarget().workers});
    for (Interval& share : shares) share = {whole.begin + share.begin, whole.begin + share.end};
    return shares;
  }

  void scale(const MxVariant& variant, const Tensor& input, const Tensor& scales,
             const Tensor& output, const TileMapping& chunk, unsigned leastOrdinary) const {
    const Codelet codelet = declare(variant);
    const ComputeSet step = addStep(
        graph_, program_, name_ + (variant.step == MxStep::Divide ? "/divide" : "/multiply"));
    for (const unsigned tile : tilesOf(chunk)) {
      const VertexRef vertex =
          addVertex(step, codelet, tile, byWorker(chunk[tile].front(), 2), input, scales);
      graph_.connect(vertex["out"], output.select(chunk[tile]));
      graph_.setInitialValue(vertex["leastOrdinary"], leastOrdinary);
    }
  }

  /// The workers' shares of the elements follow one another.
  VertexRef addVertex(ComputeSet step, const Codelet& codelet, unsigned tile,
                      std::span<const Interval> shares, const Tensor& input,
                      const Tensor& scales) const {
    const Interval elements = {shares.front().begin, shares.back().end};
    const Interval blocks = {layout.blockOf(elements.begin), layout.blockOf(elements.end - 1) + 1};
    std::vector<std::size_t> words;
    for (const Interval share : shares) {
      words.insert(words.end(),
                   {share.begin - elements.begin, share.size(),
                    layout.blockOf(share.begin) - blocks.begin, share.begin % layout.rowLength()});
    }
    words.resize(kMxShareWords);
    const VertexRef vertex = graph_.addVertex(
        step, codelet.name,
        {{"in", input.flatten().slice(elements)}, {"scales", scales.flatten().slice(blocks)}});
    graph_.setInitialValue(vertex["shares"], words);
    graph_.setInitialValue(vertex["rowLength"], layout.rowLength());
    graph_.setTileMapping(vertex, tile);
    return vertex;
  }

  Graph& graph_;
  MxFormat format_;
  program::Sequence& program_;
  const std::string& name_;
};

/// Checks the arguments, and gives the cast that rounds the elements.
GfloatCast elementCast(const Graph& graph, const Tensor& input, const MxOptions& options) {
  const ArgumentChecks arguments("quantise");
  arguments.requireType("input", input.elementType(), {Type::Float, Type::Half});
  arguments.requireMapped(graph, "input", input);
  checkRandomBits(arguments, graph, options.randomBits, options.rounding, input.shape());
  return elementCastOf(options.format, options.rounding);
}

FormatKernels kernelsFor(Graph& graph, const FloatFormat& format, program::Sequence& program) {
  return {graph,
          {format, false},
          addFormatParameters(graph, format, Type::UInt8, program, "parameters")};
}

std::vector<Tensor> operandsOf(const Tensor& input, const MxOptions& options) {
  return options.randomBits ? std::vector{input, *options.randomBits} : std::vector{input};
}

}  // namespace

FloatFormat elementFormatOf(MxFormat format) {
  constexpr std::array kElements = {"e4m3fn", "e5m2",   "e3m2fn",
                                    "e2m3fn", "e2m1fn", "e=0,m=8,bias=-7"};
  return parseFloatFormat(kElements.at(static_cast<std::size_t>(format)));
}

GfloatCast elementCastOf(MxFormat format, RoundConfig rounding) {
  rounding.saturate = true;
  return {{.format = elementFormatOf(format), .calculation = Type::Float, .storage = Type::Float},
          rounding};
}

Shape mxScalesShape(Shape elements) {
  if (!elements.empty()) elements.back() = ceilDiv(elements.back(), kMxBlockSize);
  return elements;
}

Tensor quantiseMx(Graph& graph, const Tensor& input, const MxOptions& options,
                  program::Sequence& program, const std::string& name) {
  const GfloatCast cast = elementCast(graph, input, options);
  const FormatKernels kernels = kernelsFor(graph, cast.format(), program);
  const MxSteps steps(graph, options.format, input.shape(), program, name);
  const Tensor scales = steps.findScales(input);
  Tensor values = steps.layout.addElements(graph, Type::Float, name);
  steps.divide(input, scales, values, steps.layout.elements(), cast.rounding().mode);
  kernels.quantise(values, values, cast.rounding(), options.randomBits, steps.layout.elements(),
                   addStep(graph, program, name));
  steps.multiplyInPlace(values, scales);
  return values;
}

MxCodes packMx(Graph& graph, const Tensor& input, const MxOptions& options,
               program::Sequence& program, const std::string& name) {
  const GfloatCast cast = elementCast(graph, input, options);
  const FormatKernels kernels = kernelsFor(graph, cast.format(), program);
  const MxSteps steps(graph, options.format, input.shape(), program, name);
  const Tensor scales = steps.findScales(input);
  const Tensor codes = steps.layout.addElements(graph, Type::UInt8, name);
  const std::vector<TileMapping> chunks =
      chunksFor(graph, codes, operandsOf(input, options), sizeOf(Type::Float));
  const Tensor values = addChunkBuffer(graph, Type::Float, codes, chunks, name + "/values");
  for (const TileMapping& chunk : chunks) {
    steps.divide(input, scales, values, chunk, cast.rounding().mode);
    kernels.quantise(values, values, cast.rounding(), options.randomBits, chunk,
                     addStep(graph, program, name));
    if (steps.isIntegers()) {
      castInto(graph, values, codes.reinterpret(Type::Int8), chunk, program, name + "/pack");
    } else {
      kernels.pack(kernels.variants.pack(Type::UInt8, Type::Float), values, codes, chunk,
                   addStep(graph, program, name + "/pack"));
    }
  }
  return {codes, scales};
}

Tensor unpackMx(Graph& graph, const MxCodes& codes, MxFormat format, program::Sequence& program,
                const std::string& name) {
  const auto& [elements, scales] = codes;
  const ArgumentChecks arguments("unpack");
  arguments.requireType("the codes", elements.elementType(), {Type::UInt8});
  arguments.requireType("the scales", scales.elementType(), {Type::UInt8});
  arguments.requireMapped(graph, "the codes", elements);
  arguments.requireMapped(graph, "the scales", scales);
  if (const Shape wanted = mxScalesShape(elements.shape()); scales.shape() != wanted) {
    arguments.refuse(fmt::format("codes of the shape {} need scales of the shape {}, not {}",
                                 describeShape(elements.shape()), describeShape(wanted),
                                 describeShape(scales.shape())));
  }
  const MxSteps steps(graph, format, elements.shape(), program, name);
  Tensor values = steps.layout.addElements(graph, Type::Float, name);
  if (steps.isIntegers()) {
    castInto(graph, elements.reinterpret(Type::Int8), values, steps.layout.elements(), program,
             name);
  } else {
    const FloatFormat element = elementFormatOf(format);
    const FormatKernels kernels = kernelsFor(graph, element, program);
    kernels.unpack(elements, values, steps.layout.elements(), addStep(graph, program, name));
  }
  steps.multiplyInPlace(values, scales);
  return values;
}

Tensor addMxInput(Graph& graph, Type type, const Shape& shape, const std::string& name) {
  return BlockLayout(graph.getTarget(), shape).addElements(graph, type, name);
}

}  // namespace tilesim
