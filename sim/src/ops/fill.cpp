#include "tilesim/sim/fill.hpp"

#include <bit>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "ops/argument_checks.hpp"
#include "tilesim/codelets/variants.hpp"
#include "tilesim/isa/default_float_mode.hpp"
#include "tilesim/isa/rounding.hpp"
#include "tilesim/sim/mapping.hpp"

namespace tilesim {
namespace {

float nearestFloat(Scalar value) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(value.bitsAs(Type::Float)));
}

/// What the codelet's `value` field holds. Hosts differ in their NaNs, so all become the chip's.
Scalar encode(Type type, Scalar value) {
  const float single = nearestFloat(value);
  if (type == Type::Quarter) return single;
  if (type == Type::Float && std::isnan(single)) return kFloatNan;
  if (type == Type::Half && std::isnan(single)) return kHalfNan;
  return value.bitsAs(type);
}

/// Zero has one code in every quarter format, so the tile need not read the metadata.
Tensor withoutNeedlessMetadata(const Tensor& tensor, Scalar value) {
  const DefaultFloatMode hostMode;
  const bool isZeroQuarter = tensor.elementType() == Type::Quarter && nearestFloat(value) == 0;
  return isZeroQuarter ? tensor.reinterpret(Type::UInt8) : tensor;
}

/// Takes elements off the front of a list of runs.
class RunCursor {
 public:
  explicit RunCursor(std::span<const Tensor> runs) : runs_(runs) {}

  std::vector<Tensor> take(std::size_t elements) {
    std::vector<Tensor> taken;
    while (elements > 0) {
      const Tensor& run = runs_.front();
      const std::size_t end = std::min(used_ + elements, run.numElements());
      taken.push_back(run.slice(used_, end));
      elements -= end - used_;
      used_ = end % run.numElements();
      if (used_ == 0) runs_ = runs_.subspan(1);
    }
    return taken;
  }

 private:
  std::span<const Tensor> runs_;
  std::size_t used_ = 0;
};

/// One call of `fill`. Making it checks the tensor and the value, and changes nothing.
class Filler {
 public:
  Filler(Graph& graph, const Tensor& tensor, Scalar value)
      : graph_(graph),
        arguments_("fill"),
        tensor_(withoutNeedlessMetadata(tensor, value)),
        value_(arguments_.blame("value", [&] {
          return tensor_.elementType() == tensor.elementType() ? encode(tensor.elementType(), value)
                                                               : Scalar(0);
        })) {}

  const ArgumentChecks& arguments() const { return arguments_; }

  void checkTile(std::string_view argument, std::size_t tile) const {
    const unsigned tiles = graph_.getTarget().tiles;
    if (tile < tiles) return;
    arguments_.refuse(
        fmt::format("{}: there is no tile {}: the target has {}", argument, tile, tiles));
  }

  void checkIntervals(std::string_view argument, std::span<const Interval> intervals) const {
    arguments_.requireWritable(
        graph_, "tensor", arguments_.blame(argument, [&] { return tensor_.select(intervals); }));
  }

  void addVertices(ComputeSet computeSet, unsigned tile, std::span<const Interval> intervals) {
    std::vector<Tensor> runs;
    std::size_t elements = 0;
    for (const auto& region : graph_.getSortedContiguousRegions(tensor_, intervals)) {
      elements += runs.emplace_back(tensor_.select(region)).numElements();
    }
    const std::size_t grain = kMaxAlignment / sizeOf(tensor_.elementType());
    const SplitRule rule{.grain = grain,
                         .parts = graph_.getTarget().workers,
                         .minSize = 2 * grain,
                         .maxSize = maxFillElements(tensor_.elementType())};
    RunCursor cursor(runs);
    for (const Interval& part : splitElements(elements, rule)) {
      graph_.setTileMapping(addVertex(computeSet, cursor.take(part.size())), tile);
    }
  }

  void addVertices(ComputeSet computeSet, const TileMapping& mapping) {
    for (unsigned tile = 0; tile < mapping.size(); ++tile) {
      if (!mapping[tile].empty()) addVertices(computeSet, tile, mapping[tile]);
    }
  }

 private:
  VertexRef addVertex(ComputeSet computeSet, std::vector<Tensor> runs) {
    const Type type = tensor_.elementType();
    const Codelet& codelet = fillCodelet(type, runs.size() == 1 ? Layout::Span : Layout::SpanList);
    for (Tensor& run : runs) run = run.reinterpret(codelet.typeOf("out"));

    const VertexRef vertex = graph_.addVertex(computeSet, codelet.name);
    graph_.setInitialValue(vertex["value"], value_);
    if (type == Type::Quarter) graph_.connect(vertex["metadata"], tensor_.getMetadata());
    if (runs.size() == 1) {
      graph_.connect(vertex["out"], runs.front());
    } else {
      graph_.connect(vertex["out"], std::move(runs));
    }
    return vertex;
  }

  Graph& graph_;
  ArgumentChecks arguments_;
  Tensor tensor_;
  Scalar value_;
};

}  // namespace

void fill(Graph& graph, const Tensor& tensor, program::Sequence& program, Scalar value,
          const std::string& name) {
  Filler filler(graph, tensor, value);
  filler.arguments().requireMapped(graph, "tensor", tensor);
  filler.arguments().requireWritable(graph, "tensor", tensor);
  if (tensor.numElements() == 0) return;
  const TileMapping mapping = graph.getTileMapping(tensor);
  const ComputeSet computeSet = graph.addComputeSet(name);
  filler.addVertices(computeSet, mapping);
  program.add(program::Execute{computeSet});
}

void fill(Graph& graph, const Tensor& tensor, std::span<const Interval> intervals, unsigned tile,
          ComputeSet computeSet, Scalar value) {
  Filler filler(graph, tensor, value);
  filler.checkTile("tile", tile);
  filler.checkIntervals("intervals", intervals);
  filler.addVertices(computeSet, tile, intervals);
}

void fill(Graph& graph, const Tensor& tensor, unsigned tile, ComputeSet computeSet, Scalar value) {
  const Interval all{0, tensor.numElements()};
  fill(graph, tensor, {&all, 1}, tile, computeSet, value);
}

void fill(Graph& graph, const Tensor& tensor, const TileMapping& mapping, ComputeSet computeSet,
          Scalar value) {
  Filler filler(graph, tensor, value);
  std::vector<Interval> all;
  for (std::size_t tile = 0; tile < mapping.size(); ++tile) {
    if (!mapping[tile].empty()) filler.checkTile("mapping", tile);
    all.insert(all.end(), mapping[tile].begin(), mapping[tile].end());
  }
  filler.checkIntervals("mapping", all);
  filler.addVertices(computeSet, mapping);
}

}  // namespace tilesim
