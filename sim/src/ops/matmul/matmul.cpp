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
    Tensor result;
    if (plan_.leavesResultInPlace) {
      result = sums_.select(sourcesOf(locate({0, plan_.blocks()}))).reshape(plan_.shape.result);
    } else {
      result = graph_.addVariable(plan_.types.result, plan_.shape.result, name_);
      mapTensorLinearly(graph_, result, {.offset = firstTile_});
    }
    for (std::size_t first = 0; first < plan_.blocks(); first += plan_.blocksInPass) {
      const Interval blocks{first, std::min(first + plan_.blocksInPass, plan_.blocks())};
      for (std::size_t stage = 0; stage < plan_.stages; ++stage) multiply(blocks, stage, program);
      if (plan_.needsSums()) sum(blocks, program);
      if (!plan_.leavesResultInPlace) unpack(blocks, result, program);
    }
    return result;
  }

 private:
  /// Neighbouring elements of a row of the result.
  struct Stretch {
    std::size_t inSums;
    std::size_t inResult;
    std::size_t size;
  };

  static std::vector<Interval> sourcesOf(const std::vector<Stretch>& stretches) {
    std::vector<Interval> intervals;
    intervals.reserve(stretches.size());
    for (const auto& [first, inResult, size] : stretches)
      intervals.push_back({first, first + size});
    return intervals;
  }

  unsigned tileOf(std::size_t part, std::size_t block) const {
    const std::size_t slot = part * plan_.blocksInPass + block % plan_.blocksInPass;
    return static_cast<unsigned>((firstTile_ + slot) % graph_.getTarget().tiles);
  }

  // Each pass uses the memory of the one before, except for that which is the result.
  std::size_t blocksOfSums() const {
    return plan_.leavesResultInPlace ? plan_.blocks() : plan_.blocksInPass;
  }
  std::size_t blocksOfPartials() const {
    return plan_.needsSums() ? plan_.blocksInPass : blocksOfSums();
  }

  /// A tile sends even its last piece at full length. With one short message, the others would fall
  /// out of step and wait for each other's ports.
  std::size_t partialsPitch() const {
    return roundUp(plan_.blockElements(), plan_.pieceElements());
  }
  std::size_t startOfPartials(std::size_t part, std::size_t block) const {
    return (part * blocksOfPartials() + block % blocksOfPartials()) * partialsPitch();
  }
  std::size_t startOfSums(std::size_t block) const {
    return block % blocksOfSums() * plan_.blockElements();
  }
  Tensor sumsOf(std::size_t block, Interval piece) const {
    return flatSlice(sums_, startOfSums(block) + piece.begin, piece.size());
  }

  /// Passes `visit` the elements of each piece of a block, and the tile that sums them.
  void forEachPiece(std::size_t block, auto visit) const {
    const std::size_t host = plan_.placeOfSums(block % plan_.blocksInPass);
    const std::size_t size = plan_.pieceElements();
    for (std::size_t i = 0; i * size < plan_.blockElements(); ++i) {
      visit(Interval{i * size, std::min(plan_.blockElements(), (i + 1) * size)}, tileOf(i, host));
    }
  }

  void addBuffers() {
    sums_ = partials_ = graph_.addVariable(plan_.types.partials,
                                           {plan_.depth.count, blocksOfPartials(), partialsPitch()},
                                           name_ + "/partials");
    for (std::size_t part = 0; part < plan_.depth.count; ++part) {
      for (std::size_t block = 0; block < blocksOfPartials(); ++block) {
        graph_.setTileMapping(flatSlice(partials_, startOfPartials(part, block), partialsPitch()),
                              tileOf(part, block));
      }
    }
    if (!plan_.needsSums()) return;
    sums_ = graph_.addVariable(plan_.types.result, {blocksOfSums(), plan_.blockElements()},
                               name_ + "/sums");
    for (std::size_t block = 0; block < blocksOfSums(); ++block) {
      forEachPiece(block, [&](Interval piece, unsigned tile) {
        graph_.setTileMapping(sumsOf(block, piece), tile);
      });
    }
  }

  std::size_t blockColumns() const {
    return matmulBlockColumns(plan_.types.input, plan_.types.partials);
  }

  void multiply(Interval blocks, std::size_t stage, program::Sequence& program) {
    PackingSteps packing;
    const std::vector<Tensor> x = x_.supply(blocks.begin, stage, firstTile_, packing);
    const std::vector<Tensor> y = y_.supply(blocks.begin, stage, firstTile_, packing);
    packing.addTo(graph_, program, name_);

    const Codelet& codelet = matmulCodelet(plan_.types.input, plan_.types.partials);
    const auto counts = std::to_array<std::pair<const char*, std::size_t>>(
        {{"batches", plan_.batches.size},
         {"rows", plan_.rows.size / graph_.getTarget().workers},
         {"depthBlocks", plan_.stageDepth() / plan_.roundDepth()},
         {"columnBlocks", plan_.columns.size / blockColumns()},
         {"resumes", stage}});
    const ComputeSet computeSet = graph_.addComputeSet(name_);
    for (std::size_t i = 0; i < x.size(); ++i) {
      const std::size_t part = i / blocks.size();
      const std::size_t block = blocks.begin + i % blocks.size();
      const Tensor partials =
          flatSlice(partials_, startOfPartials(part, block), plan_.blockElements());
      const VertexRef vertex = graph_.addVertex(computeSet, codelet.name,
                                                {{"x", x[i]}, {"y", y[i]}, {"partials", partials}});
      graph_.setTileMapping(vertex, tileOf(part, block));
      for (const auto& [field, count] : counts) graph_.setInitialValue(vertex[field], count);
      for (const auto& [field, byte] : metadata_) graph_.connect(vertex[field], byte);
    }
    program.add(program::Execute{computeSet});
  }

  void sum(Interval blocks, program::Sequence& program) {
    const Codelet& codelet = matmulSumCodelet(plan_.types.partials, plan_.types.result);
    const ComputeSet computeSet = graph_.addComputeSet(name_ + "/sum");
    std::vector<Interval> terms(plan_.depth.count);
    for (std::size_t block = blocks.begin; block < blocks.end; ++block) {
      forEachPiece(block, [&](Interval piece, unsigned tile) {
        for (std::size_t part = 0; part < terms.size(); ++part) {
          const std::size_t start = startOfPartials(part, block) + piece.begin;
          terms[part] = {start, start + plan_.pieceElements()};
        }
        const VertexRef vertex =
            graph_.addVertex(computeSet, codelet.name,
                             {{"terms", partials_.select(terms)}, {"sums", sumsOf(block, piece)}});
        graph_.setTileMapping(vertex, tile);
        graph_.setInitialValue(vertex["parts"], terms.size());
        graph_.setInitialValue(vertex["pitch"], plan_.pieceElements());
      });
    }
    program.add(program::Execute{computeSet});
  }

  std::size_t rowsOfWorker() const { return plan_.rows.size / graph_.getTarget().workers; }

  /// The sums are in the codelet's order, with padding between them. This is in the result's.
  std::vector<Stretch> locate(Interval blocks) const {
    const MatmulShape& shape = plan_.shape;
    const std::size_t width = blockColumns();
    std::vector<Stretch> stretches;
    const auto addRow = [&](std::size_t block, std::size_t batch, std::size_t row) {
      const MatmulPlan::Block corner = plan_.block(block);
      const std::size_t resultBatch = corner.batch * plan_.batches.size + batch;
      const std::size_t resultRow = corner.row * plan_.rows.size + row;
      if (resultBatch >= shape.batches || resultRow >= shape.rows) return;
      const std::size_t left = corner.column * plan_.columns.size;
      const std::size_t columns = std::min(plan_.columns.size, shape.columns - left);
      const std::size_t to = (resultBatch * shape.rows + resultRow) * shape.columns + left;

      const std::size_t ownRow = row % rowsOfWorker();
      const std::size_t from = startOfSums(block) + ownRow * width +
                               (batch * plan_.rows.size + row - ownRow) * plan_.columns.size;
      for (std::size_t column = 0; column < columns; column += width) {
        stretches.push_back(
            {from + column * rowsOfWorker(), to + column, std::min(width, columns - column)});
      }
    };
    // A block with several batches has all of their rows and columns.
    for (std::size_t begin = blocks.begin, end = 0; begin < blocks.end; begin = end) {
      end = std::min(blocks.end, roundUp(begin + 1, plan_.columns.count));
      for (std::size_t batch = 0; batch < plan_.batches.size; ++batch) {
        for (std::size_t row = 0; row < plan_.rows.size; ++row) {
          for (std::size_t block = begin; block < end; ++block) addRow(block, batch, row);
        }
      }
    }
    return stretches;
  }

  void unpack(Interval blocks, const Tensor& result, program::Sequence& program) const {
    std::vector<Stretch> stretches = locate(blocks);
    // A tile copies evenly spaced stretches in one loop, so they go whichever way is longer.
    if (rowsOfWorker() * blockColumns() > plan_.columns.size) {
      std::ranges::sort(stretches, {}, &Stretch::inSums);
    }
    std::vector<Interval> destinations;
    destinations.reserve(stretches.size());
    for (const auto& [inSums, first, size] : stretches)
      destinations.push_back({first, first + size});
    program.add(program::Copy{sums_.select(sourcesOf(stretches)), result.select(destinations),
                              name_ + "/unpack"});
  }

  Graph& graph_;
  const MatmulPlan& plan_;
  const std::string& name_;
  PanelSupply x_;
  PanelSupply y_;
  unsigned firstTile_;
  std::vector<Connection> metadata_;
  Tensor partials_;  // [parts, blocks, pitch]
  Tensor sums_;      // [blocks, elements]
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
  std::optional<MatmulPlan> plan;
  if (shape.hasProducts() && types.input == type) {
    plan = planMatmul(graph.getTarget(), shape, type, options);
  }
  const auto addElements = [&](Type bits) {
    if (plan && PanelLayout(*plan, side).suitsOperand(graph.getTarget())) {
      return PanelLayout(*plan, side).addOperand(graph, name).reshape(own).reinterpret(bits);
    }
    Tensor linear = graph.addVariable(bits, own, name);
    mapTensorLinearly(graph, linear);
    return linear;
  };
  if (type != Type::Quarter) return addElements(type);
  const Tensor metadata = graph.addVariable(Type::UInt8, {}, name + "/metadata");
  graph.setTileMapping(metadata, 0);
  return addElements(Type::UInt8).asQuarter(metadata);
}

}  // namespace tilesim
