#include "tilesim/sim/matmul.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "graph/capacity.hpp"
#include "ops/argument_checks.hpp"
#include "ops/matmul/panels.hpp"
#include "ops/tile_shares.hpp"
#include "tilesim/sim/cast.hpp"
#include "tilesim/sim/fill.hpp"
#include "tilesim/sim/mapping.hpp"

namespace tilesim {
namespace {

Tensor flatSlice(const Tensor& tensor, std::size_t first, std::size_t count) {
  const Interval elements{first, first + count};
  return tensor.select({&elements, 1});
}

/// Adds the variables and steps of a plan.
class MatmulBuilder {
 public:
  MatmulBuilder(Graph& graph, const MatmulPlan& plan, const Tensor& x, const Tensor& y,
                const std::string& name)
      : graph_(graph),
        plan_(plan),
        name_(name),
        x_(graph, plan, MatmulSide::X, x, name),
        y_(graph, plan, MatmulSide::Y, y, name),
        // A model moves its small tensors on from tile to tile, and their products should follow.
        firstTile_(x_.isPacked() ? 0 : tilesOf(graph.getTileMapping(flatSlice(x, 0, 1))).front()) {
    if (x.elementType() == Type::Quarter) {
      metadata_ = {{"xMetadata", x.getMetadata()}, {"yMetadata", y.getMetadata()}};
    }
  }

  Tensor build(program::Sequence& program) && {
    Tensor result = graph_.addVariable(plan_.types.result, plan_.shape.result, name_);
    mapTensorLinearly(graph_, result, {.offset = firstTile_});
    addBuffers();
    for (std::size_t first = 0; first < plan_.blocks(); first += plan_.blocksInPass) {
      const std::size_t blocks = std::min(plan_.blocksInPass, plan_.blocks() - first);
      for (std::size_t stage = 0; stage < plan_.stages; ++stage) {
        multiply(first, blocks, stage, program);
      }
      if (plan_.needsSums()) sum(blocks, program);
      unpack(first, blocks, result, program);
    }
    return result;
  }

 private:
  // A place is a block's number within its pass.

  unsigned tileOf(std::size_t part, std::size_t place) const {
    return static_cast<unsigned>((firstTile_ + part * plan_.blocksInPass + place) %
                                 graph_.getTarget().tiles);
  }

  std::size_t startOfPartials(std::size_t part, std::size_t place) const {
    return (part * plan_.blocksInPass + place) * plan_.blockElements();
  }

  /// Passes `visit` the elements of each piece of a block, and the tile that sums them. That is one
  /// of the next block's, because a tile would take longer to copy its own terms than to receive
  /// them.
  void forEachPiece(std::size_t place, auto visit) const {
    const std::size_t host = plan_.depth.count == 1 ? place : (place + 1) % plan_.blocksInPass;
    const std::size_t size = plan_.pieceElements();
    for (std::size_t i = 0; i * size < plan_.blockElements(); ++i) {
      visit(Interval{i * size, std::min(plan_.blockElements(), (i + 1) * size)}, tileOf(i, host));
    }
  }

  Tensor partialsOf(std::size_t part, std::size_t place) const {
    return flatSlice(partials_, startOfPartials(part, place), plan_.blockElements());
  }

  Tensor sumsOf(std::size_t place, Interval piece) const {
    return flatSlice(sums_, place * plan_.blockElements() + piece.begin, piece.size());
  }

  void addBuffers() {
    const std::size_t size = plan_.blockElements();
    sums_ = partials_ =
        graph_.addVariable(plan_.types.partials, {plan_.tiles() * size}, name_ + "/partials");
    for (std::size_t part = 0; part < plan_.depth.count; ++part) {
      for (std::size_t place = 0; place < plan_.blocksInPass; ++place) {
        graph_.setTileMapping(partialsOf(part, place), tileOf(part, place));
      }
    }
    if (!plan_.needsSums()) return;
    sums_ = graph_.addVariable(plan_.types.result, {plan_.blocksInPass * size}, name_ + "/sums");
    for (std::size_t place = 0; place < plan_.blocksInPass; ++place) {
      forEachPiece(place, [&](Interval piece, unsigned tile) {
        graph_.setTileMapping(sumsOf(place, piece), tile);
      });
    }
  }

  std::size_t blockColumns() const {
    return matmulBlockColumns(plan_.types.input, plan_.types.partials);
  }

  void multiply(std::size_t first, std::size_t blocks, std::size_t stage,
                program::Sequence& program) {
    PackingSteps packing;
    const std::vector<Tensor> x = x_.supply(first, stage, firstTile_, packing);
    const std::vector<Tensor> y = y_.supply(first, stage, firstTile_, packing);
    packing.addTo(graph_, program, name_);

    const Codelet& codelet = matmulCodelet(plan_.types.input, plan_.types.partials);
    const std::pair<const char*, std::size_t> counts[] = {
        {"batches", plan_.batches.size},
        {"rows", plan_.rows.size / graph_.getTarget().workers},
        {"depthBlocks", plan_.stageDepth() / plan_.roundDepth()},
        {"columnBlocks", plan_.columns.size / blockColumns()},
        {"resumes", stage}};
    const ComputeSet computeSet = graph_.addComputeSet(name_);
    for (std::size_t i = 0; i < x.size(); ++i) {
      const VertexRef vertex = graph_.addVertex(
          computeSet, codelet.name,
          {{"x", x[i]}, {"y", y[i]}, {"partials", partialsOf(i / blocks, i % blocks)}});
      graph_.setTileMapping(vertex, tileOf(i / blocks, i % blocks));
      for (const auto& [field, count] : counts) graph_.setInitialValue(vertex[field], count);
      for (const auto& [field, byte] : metadata_) graph_.connect(vertex[field], byte);
    }
    program.add(program::Execute{computeSet});
  }

  void sum(std::size_t blocks, program::Sequence& program) {
    const Codelet& codelet = matmulSumCodelet(plan_.types.partials, plan_.types.result);
    const ComputeSet computeSet = graph_.addComputeSet(name_ + "/sum");
    std::vector<Interval> terms(plan_.depth.count);
    for (std::size_t place = 0; place < blocks; ++place) {
      forEachPiece(place, [&](Interval piece, unsigned tile) {
        for (std::size_t part = 0; part < terms.size(); ++part) {
          const std::size_t start = startOfPartials(part, place);
          terms[part] = {start + piece.begin, start + piece.end};
        }
        const VertexRef vertex =
            graph_.addVertex(computeSet, codelet.name,
                             {{"terms", partials_.select(terms)}, {"sums", sumsOf(place, piece)}});
        graph_.setTileMapping(vertex, tile);
        graph_.setInitialValue(vertex["parts"], terms.size());
      });
    }
    program.add(program::Execute{computeSet});
  }

  /// Copies the sums from the codelet's order to the result's, and leaves the padding behind.
  void unpack(std::size_t first, std::size_t blocks, const Tensor& result,
              program::Sequence& program) const {
    const MatmulShape& shape = plan_.shape;
    const std::size_t width = blockColumns();
    const std::size_t rowsOfWorker = plan_.rows.size / graph_.getTarget().workers;
    std::vector<Interval> from;
    std::vector<Interval> to;
    for (std::size_t line = 0; line < blocks * plan_.blockElements() / width; ++line) {
      std::size_t rest = line;
      const auto next = [&](std::size_t count) {
        return std::exchange(rest, rest / count) % count;
      };
      std::size_t row = next(rowsOfWorker);
      std::size_t column = next(plan_.columns.size / width) * width;
      row += next(graph_.getTarget().workers) * rowsOfWorker;
      std::size_t batch = next(plan_.batches.size);
      const MatmulPlan::Block block = plan_.block(first + rest);
      batch += block.batch * plan_.batches.size;
      row += block.row * plan_.rows.size;
      column += block.column * plan_.columns.size;
      if (batch >= shape.batches || row >= shape.rows || column >= shape.columns) continue;
      const std::size_t count = std::min(width, shape.columns - column);
      const std::size_t start = (batch * shape.rows + row) * shape.columns + column;
      from.push_back({line * width, line * width + count});
      to.push_back({start, start + count});
    }
    program.add(program::Copy{sums_.select(from), result.select(to), name_ + "/unpack"});
  }

  Graph& graph_;
  const MatmulPlan& plan_;
  const std::string& name_;
  PanelSupply x_;
  PanelSupply y_;
  unsigned firstTile_;
  std::vector<Connection> metadata_;
  Tensor partials_;  // By part, and then by place.
  Tensor sums_;      // By place.
};

}  // namespace

Tensor matmul(Graph& graph, const Tensor& x, const Tensor& y, program::Sequence& program,
              const MatmulOptions& options, const std::string& name) {
  const ArgumentChecks arguments("matmul");
  const Target& target = graph.getTarget();
  const MatmulTypes types(x.elementType(), options);
  arguments.requireType("y", y.elementType(), {x.elementType()});
  arguments.requireMapped(graph, "x", x);
  arguments.requireMapped(graph, "y", y);
  if (types.input == Type::Quarter && target.generation != Generation::Ipu21) {
    arguments.refuse(
        "only the ipu21's matrix unit takes FP8; use the target c600, or float32 partials");
  }
  const MatmulShape shape(x.shape(), y.shape());
  checkFitsChip(target, types.result, shape.result, name);
  if (!shape.hasProducts()) {
    Tensor zeros = graph.addVariable(types.result, shape.result, name);
    mapTensorLinearly(graph, zeros);
    fill(graph, zeros, program, 0, name);
    return zeros;
  }
  const MatmulPlan plan = planMatmul(target, shape, x.elementType(), options);
  const auto widened = [&](const Tensor& operand) {
    if (operand.elementType() == types.input) return operand;
    return cast(graph, operand, types.input, program, name + "/widen");
  };
  const Tensor first = widened(x);
  return MatmulBuilder(graph, plan, first, widened(y), name).build(program);
}

Tensor addMatmulInput(Graph& graph, MatmulSide side, Type type, const Shape& x, const Shape& y,
                      const MatmulOptions& options, const std::string& name) {
  const MatmulTypes types(type, options);
  const MatmulShape shape(x, y);
  const Shape& own = side == MatmulSide::X ? x : y;
  checkFitsChip(graph.getTarget(), type, own, name);
  if (shape.hasProducts() && types.input == type) {
    const MatmulPlan plan = planMatmul(graph.getTarget(), shape, type, options);
    if (const PanelLayout layout(plan, side); layout.suitsOperand(graph.getTarget())) {
      const Tensor bits = layout.addOperand(graph, name).reshape(own);
      if (type != Type::Quarter) return bits.reinterpret(type);
      const Tensor metadata = graph.addVariable(Type::UInt8, {}, name + "/metadata");
      graph.setTileMapping(metadata, 0);
      return bits.asQuarter(metadata);
    }
  }
  Tensor operand = graph.addVariable(type, own, name);
  mapTensorLinearly(graph, operand);
  return operand;
}

}  // namespace tilesim
