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
    addBuffers();
    if (plan_.leavesResultInPlace()) {
      return sums_.select(addPass(0, program).inSums).reshape(plan_.shape.result);
    }
    Tensor result = graph_.addVariable(plan_.types.result, plan_.shape.result, name_);
    mapTensorLinearly(graph_, result, {.offset = firstTile_});
    for (std::size_t first = 0; first < plan_.blocks(); first += plan_.blocksInPass) {
      const auto [inSums, inResult] = addPass(first, program);
      program.add(program::Copy{sums_.select(inSums), result.select(inResult), name_ + "/unpack"});
    }
    return result;
  }

 private:
  // A place is a block's number within its pass.

  /// The elements that a pass computes, in the result's order.
  struct Computed {
    std::vector<Interval> inSums;
    std::vector<Interval> inResult;
  };

  Computed addPass(std::size_t first, program::Sequence& program) {
    const std::size_t blocks = std::min(plan_.blocksInPass, plan_.blocks() - first);
    for (std::size_t stage = 0; stage < plan_.stages; ++stage) {
      multiply(first, blocks, stage, program);
    }
    if (plan_.needsSums()) sum(blocks, program);
    return locate(first, first + blocks);
  }

  unsigned tileOf(std::size_t part, std::size_t place) const {
    return static_cast<unsigned>((firstTile_ + part * plan_.blocksInPass + place) %
                                 graph_.getTarget().tiles);
  }

  /// A tile sends even its last piece at full length. With one short message, the others would fall
  /// out of step and wait for each other's ports.
  std::size_t partialsPitch() const {
    return roundUp(plan_.blockElements(), plan_.pieceElements());
  }

  std::size_t startOfPartials(std::size_t part, std::size_t place) const {
    return (part * plan_.blocksInPass + place) * partialsPitch();
  }

  /// Passes `visit` the elements of each piece of a block, and the tile that sums them.
  void forEachPiece(std::size_t place, auto visit) const {
    const std::size_t host = plan_.placeOfSums(place);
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
    sums_ = partials_ = graph_.addVariable(plan_.types.partials, {plan_.tiles() * partialsPitch()},
                                           name_ + "/partials");
    for (std::size_t part = 0; part < plan_.depth.count; ++part) {
      for (std::size_t place = 0; place < plan_.blocksInPass; ++place) {
        graph_.setTileMapping(flatSlice(partials_, startOfPartials(part, place), partialsPitch()),
                              tileOf(part, place));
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
          const std::size_t start = startOfPartials(part, place) + piece.begin;
          terms[part] = {start, start + plan_.pieceElements()};
        }
        const VertexRef vertex =
            graph_.addVertex(computeSet, codelet.name,
                             {{"terms", partials_.select(terms)}, {"sums", sumsOf(place, piece)}});
        graph_.setTileMapping(vertex, tile);
        graph_.setInitialValue(vertex["parts"], terms.size());
        graph_.setInitialValue(vertex["pitch"], plan_.pieceElements());
      });
    }
    program.add(program::Execute{computeSet});
  }

  /// The sums are in the codelet's order, with padding between them.
  Computed locate(std::size_t firstBlock, std::size_t endBlock) const {
    const MatmulShape& shape = plan_.shape;
    const std::size_t width = blockColumns();
    const std::size_t rowsOfWorker = plan_.rows.size / graph_.getTarget().workers;
    Computed computed;
    const auto addRow = [&](std::size_t block, std::size_t batch, std::size_t row) {
      const MatmulPlan::Block corner = plan_.block(block);
      const std::size_t resultBatch = corner.batch * plan_.batches.size + batch;
      const std::size_t resultRow = corner.row * plan_.rows.size + row;
      if (resultBatch >= shape.batches || resultRow >= shape.rows) return;
      const std::size_t left = corner.column * plan_.columns.size;
      const std::size_t columns = std::min(plan_.columns.size, shape.columns - left);
      const std::size_t to = (resultBatch * shape.rows + resultRow) * shape.columns + left;
      computed.inResult.push_back({to, to + columns});

      const std::size_t ownRow = row % rowsOfWorker;
      const std::size_t from = (block - firstBlock) * plan_.blockElements() +
                               (batch * plan_.rows.size + row - ownRow) * plan_.columns.size +
                               ownRow * width;
      for (std::size_t column = 0; column < columns; column += width) {
        const std::size_t start = from + column * rowsOfWorker;
        computed.inSums.push_back({start, start + std::min(width, columns - column)});
      }
    };
    // A block with several batches has all of their rows and columns.
    for (std::size_t begin = firstBlock, end = 0; begin < endBlock; begin = end) {
      end = std::min(endBlock, roundUp(begin + 1, plan_.columns.count));
      for (std::size_t batch = 0; batch < plan_.batches.size; ++batch) {
        for (std::size_t row = 0; row < plan_.rows.size; ++row) {
          for (std::size_t block = begin; block < end; ++block) addRow(block, batch, row);
        }
      }
    }
    return computed;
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
