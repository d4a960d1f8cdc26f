#include "ops/matmul/plan.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include <fmt/core.h>

#include "ops/argument_checks.hpp"
#include "support/shape.hpp"

namespace tilesim {
namespace {

/// The ways to cut a dimension into at most `mostParts` of whole grains, with no part to spare.
std::vector<MatmulCut> cutsOf(std::size_t length, std::size_t grain, std::size_t least,
                              std::size_t most, std::size_t mostParts = SIZE_MAX) {
  const std::size_t grains = ceilDiv(length, grain);
  std::vector<MatmulCut> cuts;
  std::size_t count = ceilDiv(grains, std::max<std::size_t>(most / grain, 1));
  while (count <= mostParts) {
    const std::size_t size = std::max(ceilDiv(grains, count) * grain, roundUp(least, grain));
    cuts.push_back({size, ceilDiv(length, size)});
    if (size < least + grain) break;
    count = ceilDiv(grains, size / grain - 1);
  }
  return cuts;
}

/// Tries the cuts against an estimate of their cycles. The estimate only chooses: what is reported
/// comes from running the plan.
class MatmulPlanner {
 public:
  MatmulPlanner(const Target& target, const MatmulShape& shape, const MatmulTypes& types)
      : target_(target),
        trial_{shape, types},
        blockColumns_(matmulBlockColumns(types.input, types.partials)),
        resultBytes_(static_cast<double>(countElements(shape.result)) * sizeOf(types.result)) {
    const double operands = static_cast<double>(shape.depth) * sizeOf(types.input) *
                            static_cast<double>(shape.matrices(MatmulSide::X) * shape.rows +
                                                shape.matrices(MatmulSide::Y) * shape.columns);
    // The plan must not depend on the rest of the program, which probably has twice as much again.
    // Where that guess leaves little, the product is probably alone.
    const double own = (operands + resultBytes_) / target.tiles;
    room_ = std::max(0.6 * (target.memoryBytes - 3 * own), 0.35 * (target.memoryBytes - own));
  }

  std::optional<MatmulPlan> search(std::optional<std::size_t> parts) && {
    const MatmulShape& shape = trial_.shape;
    const std::size_t workers = target_.workers;
    // A transposition moves whole words.
    const std::size_t rowGrain = std::lcm<std::size_t>(workers, 4 / sizeOf(trial_.types.input));
    const auto rowCuts =
        cutsOf(shape.rows, rowGrain, kLeastMatmulRows * workers, kMostMatmulRows * workers);
    const auto columnCuts = cutsOf(shape.columns, blockColumns_, 1, kMostColumns);
    auto depthCuts = cutsOf(shape.depth, trial_.roundDepth(), 1, SIZE_MAX,
                            std::min<std::size_t>(parts.value_or(SIZE_MAX), target_.tiles));
    if (parts) depthCuts = {depthCuts.back()};

    for (const MatmulCut batches : cutsOf(shape.batches, 1, 1, kMostBatches)) {
      trial_.batches = batches;
      // A tile takes several batches only if it takes the whole of each.
      if (batches.size > 1 && (rowCuts[0].count > 1 || columnCuts[0].count > 1)) continue;
      const auto choices = [&](const std::vector<MatmulCut>& cuts) {
        return std::span(cuts).first(batches.size == 1 ? cuts.size() : 1);
      };
      for (const MatmulCut rows : choices(rowCuts)) {
        trial_.rows = rows;
        for (const MatmulCut columns : choices(columnCuts)) {
          trial_.columns = columns;
          for (const MatmulCut depth : choices(depthCuts)) consider(depth);
        }
      }
    }
    return std::move(best_);
  }

 private:
  // No tile has room for more.
  static constexpr std::size_t kMostColumns = 4096;
  static constexpr std::size_t kMostBatches = 256;

  void consider(MatmulCut depth) {
    trial_.depth = depth;
    const std::size_t blocks = trial_.blocks();
    trial_.blocksInPass = ceilDiv(blocks, ceilDiv(blocks, target_.tiles / depth.count));
    trial_.leavesResultInPlace = isResultLarge() && paddingOfResult() <= resultBytes_ / 4;

    const std::size_t rounds = depth.size / trial_.roundDepth();
    const double mostRounds = (room_ - fixedBytes()) / bytesForRound();
    if (mostRounds < 1) return;
    trial_.stages = ceilDiv(rounds, static_cast<std::size_t>(mostRounds));
    if (trial_.stages > 1 && trial_.batches.size > 1) return;
    trial_.depth.size = roundUp(rounds, trial_.stages) * trial_.roundDepth();
    if (ceilDiv(trial_.shape.depth, trial_.depth.size) != depth.count) return;

    // Each tile takes the host's time, so it has to save a cycle.
    const double cost = cycles() + static_cast<double>(trial_.tiles());
    if (cost >= bestCost_) return;
    bestCost_ = cost;
    best_ = trial_;
  }

  /// A linear result suits later operations best. But a large one would be dear to move, and so
  /// would the lists of its pieces be to keep.
  bool isResultLarge() const {
    constexpr double kManyElements = 1 << 20;
    return resultBytes_ >= kManyElements * sizeOf(trial_.types.result) ||
           resultBytes_ / target_.tiles >= target_.memoryBytes / 8.0;
  }

  double paddingOfResult() const {
    const std::size_t elements = trial_.blocks() * trial_.blockElements();
    return static_cast<double>(elements * sizeOf(trial_.types.result)) - resultBytes_;
  }

  double partialBytes() const {
    return static_cast<double>(trial_.blockElements() * sizeOf(trial_.types.partials));
  }

  /// Of one round's depth, for one batch.
  double operandBytes() const {
    return static_cast<double>((trial_.rows.size + trial_.columns.size) * kMatmulRoundBytes);
  }

  /// The partials, the terms and results of their sums, and the unevenness of packed operands.
  double fixedBytes() const {
    const double sums = 1 + 1 / static_cast<double>(trial_.depth.count);
    return partialBytes() * (trial_.needsSums() ? 1 + sums : 1) + 2 * operandBytes() +
           (trial_.leavesResultInPlace ? paddingOfResult() / target_.tiles : 0);
  }

  /// A tile has its own operands, and a share of all that a stage packs, before and after their
  /// transposition.
  double bytesForRound() const {
    const std::size_t blocks = trial_.blocksInPass;
    const std::size_t across = trial_.columns.count;
    const std::size_t xPanels = std::min(blocks, ceilDiv(blocks, across) + 1);
    const std::size_t yPanels = std::min(
        blocks, across * std::min(trial_.batches.count, blocks / (across * trial_.rows.count) + 2));
    const auto packed = static_cast<double>(
        (xPanels * trial_.rows.size + yPanels * trial_.columns.size) * trial_.depth.count);
    return static_cast<double>(trial_.batches.size) *
           (operandBytes() + 2 * packed * kMatmulRoundBytes / target_.tiles);
  }

  double cycles() const {
    const MatmulTypes& types = trial_.types;
    const double workers = target_.workers;
    const double byte = 1.0 / target_.exchangeBytesPerCycle;
    const double step = target_.syncCycles + target_.exchangeLatency + 30 * workers;

    const auto phases = static_cast<double>(blockColumns_ * sizeOf(types.partials)) / 8;
    const double fill = (2 * phases + 7) * workers;
    const double launch = phases * static_cast<double>(trial_.rows.size) +
                          2 * static_cast<double>(blockColumns_) + 5 * workers;
    const auto launches = static_cast<double>(ceilDiv(trial_.columns.size, blockColumns_));
    const double sweep = launches * launch + fill * (types.input == Type::Float ? launches : 1);
    const std::size_t sweeps = trial_.batches.size * trial_.depth.size / trial_.roundDepth();
    double pass = static_cast<double>(sweeps) * (operandBytes() * byte + sweep) +
                  30 * workers * static_cast<double>(trial_.batches.size) +
                  4 * step * static_cast<double>(trial_.stages);

    const auto parts = static_cast<double>(trial_.depth.count);
    const auto piece = static_cast<double>(trial_.pieceElements());
    if (parts > 1) pass += partialBytes() * byte;
    if (trial_.needsSums())
      pass += step + piece * sizeOf(types.partials) / kQuadBytes * (parts + 5);
    if (!trial_.leavesResultInPlace) pass += piece * sizeOf(types.result) * byte;
    return pass * static_cast<double>(ceilDiv(trial_.blocks(), trial_.blocksInPass));
  }

  const Target& target_;
  MatmulPlan trial_;
  std::size_t blockColumns_;
  double resultBytes_;
  double room_;  // On a tile, in bytes.
  std::optional<MatmulPlan> best_;
  double bestCost_ = std::numeric_limits<double>::infinity();
};

}  // namespace

MatmulShape::MatmulShape(const Shape& x, const Shape& y) {
  const auto refuse = [&](std::string_view why) {
    ArgumentChecks("matmul").refuse(fmt::format("x {} cannot be multiplied by y {}: {}",
                                                describeShape(x), describeShape(y), why));
  };
  if (x.empty() || y.empty()) refuse("each needs at least one axis");
  const auto batchesOf = [](const Shape& shape) {
    return shape.size() <= 2 ? Shape() : Shape(shape.begin(), shape.end() - 2);
  };
  depth = x.back();
  rows = x.size() > 1 ? x[x.size() - 2] : 1;
  columns = y.size() > 1 ? y.back() : 1;
  if (const std::size_t yDepth = y[y.size() > 1 ? y.size() - 2 : 0]; yDepth != depth) {
    refuse(
        fmt::format("the rows of x have {} elements, and the columns of y have {}", depth, yDepth));
  }
  xBatches_ = batchesOf(x);
  yBatches_ = batchesOf(y);
  const std::optional<Shape> common = commonShape(xBatches_, yBatches_);
  if (!common) refuse("the axes before the last two do not broadcast");

  result = resultBatches_ = *common;
  if (x.size() > 1) result.push_back(rows);
  if (y.size() > 1) result.push_back(columns);
  countElements(result);  // For its refusal.
  if (countElements(yBatches_) == 1) {
    rows *= countElements(xBatches_);
    xBatches_ = yBatches_ = resultBatches_ = {};
  }
  batches = countElements(resultBatches_);
}

std::size_t MatmulShape::matrices(MatmulSide side) const {
  return countElements(side == MatmulSide::X ? xBatches_ : yBatches_);
}

std::size_t MatmulShape::matrixOf(MatmulSide side, std::size_t batch) const {
  const Shape& own = side == MatmulSide::X ? xBatches_ : yBatches_;
  std::size_t matrix = 0;
  std::size_t stride = 1;
  for (std::size_t i = 1; i <= own.size(); ++i) {
    const std::size_t size = resultBatches_[resultBatches_.size() - i];
    if (own[own.size() - i] != 1) matrix += batch % size * std::exchange(stride, stride * size);
    batch /= size;
  }
  return matrix;
}

MatmulTypes::MatmulTypes(Type operands, const MatmulOptions& options)
    : input(operands),
      partials(options.partials.value_or(operands == Type::Quarter ? Type::Half : Type::Float)),
      result(operands == Type::Float ? Type::Float : Type::Half) {
  const ArgumentChecks arguments("matmul");
  arguments.requireType("x", operands, {Type::Float, Type::Half, Type::Quarter});
  arguments.requireType("partials", partials, {Type::Float, Type::Half});
  if (operands == Type::Float && partials == Type::Half) {
    arguments.refuse(
        "the matrix unit has no float16 partials for float32; cast x and y to float16");
  }
  if (options.parts == 0) arguments.refuse("parts must be at least 1");
  if (operands == Type::Quarter && partials == Type::Float) input = Type::Half;
}

MatmulPlan planMatmul(const Target& target, const MatmulShape& shape, Type operands,
                      const MatmulOptions& options) {
  auto plan = MatmulPlanner(target, shape, MatmulTypes(operands, options)).search(options.parts);
  if (!plan) {
    ArgumentChecks("matmul").refuse(fmt::format(
        "the operands and the result leave too little room to work in {} {} of {} bytes",
        target.tiles, target.tiles == 1 ? "tile" : "tiles", target.memoryBytes));
  }
  return *std::move(plan);
}

}  // namespace tilesim
