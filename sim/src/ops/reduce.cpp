#include "tilesim/sim/reduce.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "ops/apply.hpp"
#include "ops/argument_checks.hpp"
#include "ops/tile_shares.hpp"
#include "support/shape.hpp"
#include "tilesim/model/ids.hpp"
#include "tilesim/sim/fill.hpp"
#include "tilesim/sim/mapping.hpp"

namespace tilesim {
namespace {

/// So few terms are added up in a single stage.
constexpr std::size_t kFewTerms = 64;
/// In place of a row, where the tree has no term.
constexpr std::size_t kNoRow = std::numeric_limits<std::size_t>::max();

/// A sum or a maximum. Both climb the same tree, so below a "sum" stands for either.
struct Reduction {
  bool isMaximum;
  std::string name;  // Of its steps.

  /// The term that changes nothing. Adding -0 keeps even a zero's sign.
  double identity(Type type) const {
    if (!isMaximum) return isReal(type) ? -0.0 : 0.0;
    return isReal(type) ? -std::numeric_limits<double>::infinity() : INT32_MIN;
  }
  bool needsOrder(Type type) const { return !isMaximum && isReal(type); }
};

/// The order of the additions. On each level, the second half of the values is added to the first,
/// and an odd one is carried over to the end. So only the last value of a level can lack terms.
class SumTree {
 public:
  explicit SumTree(std::size_t terms) : sizes_{terms} {
    while (sizes_.back() > 1) sizes_.push_back(ceilDiv(sizes_.back(), 2));
  }

  std::size_t sizeOf(unsigned level) const { return sizes_[level]; }

  /// The 2^level terms of a value, listed so that their own tree adds them in the same order.
  std::vector<std::size_t> termsOf(unsigned level, std::size_t index) const {
    std::vector<std::size_t> terms = {index};
    while (level-- > 0) {
      const std::size_t half = sizes_[level] / 2;
      const std::size_t count = terms.size();
      terms.resize(2 * count, kNoRow);
      for (std::size_t i = 0; i < count; ++i) {
        if (terms[i] < half) terms[count + i] = terms[i] + half;
        if (terms[i] == half) terms[i] = sizes_[level] - 1;
      }
    }
    return terms;
  }

  /// The `groups` of sum.S.
  std::vector<std::int64_t> groups() const {
    std::vector<std::int64_t> words;
    addGroups(words, static_cast<unsigned>(sizes_.size() - 1), 0);
    words.push_back(-1);
    return words;
  }

  /// The `steps` of sum.S.
  std::vector<std::int64_t> steps(std::size_t width) const {
    std::vector<std::int64_t> steps(kMaxSumTreeDepth);
    std::int64_t travelled = 0;
    for (std::size_t level = 0; level < std::min(steps.size(), sizes_.size()); ++level) {
      const auto half = static_cast<std::int64_t>(sizes_[level] / 2 * width);
      steps[level] = half - std::exchange(travelled, travelled + half);
    }
    return steps;
  }

 private:
  void addGroups(std::vector<std::int64_t>& words, unsigned level, std::size_t index) const {
    if (level <= kMaxSumTreeDepth && std::ranges::count(termsOf(level, index), kNoRow) == 0) {
      words.insert(words.end(), {static_cast<std::int64_t>(index), kMaxSumTreeDepth - level, 0});
      return;
    }
    const std::size_t half = sizes_[level - 1] / 2;
    if (index == half) return addGroups(words, level - 1, sizes_[level - 1] - 1);
    addGroups(words, level - 1, index);
    addGroups(words, level - 1, index + half);
    ++words.back();
  }

  std::vector<std::size_t> sizes_;  // By level. The terms are level 0.
};

unsigned tileOf(const Graph& graph, const Tensor& tensor, std::size_t index) {
  return tilesOf(graph.getTileMapping(tensor.flatten()[index])).front();
}

/// Takes [outer, n, inner] up some levels of the tree, to [outer, m, inner], in one exchange and
/// one compute step for each chunk.
class SumStage {
 public:
  /// `rows` terms go into each sum. That is all n, or else a power of two.
  SumStage(Graph& graph, const Tensor& terms, std::size_t rows, const Reduction& reduction)
      : graph_(graph),
        reduction_(reduction),
        terms_(terms.flatten()),
        n_(terms.dim(1)),
        inner_(terms.dim(2)),
        rows_(rows),
        tree_(rows) {
    const Type type = terms.elementType();
    const unsigned tile = tileOf(graph, terms, 0);
    if (rows == n_) {
      lastRows_.resize(rows);
      std::iota(lastRows_.begin(), lastRows_.end(), 0);
    } else {
      const SumTree whole(n_);
      const auto level = static_cast<unsigned>(std::countr_zero(rows));
      m_ = whole.sizeOf(level);
      firstRows_ = whole.termsOf(level, 0);
      lastRows_ = whole.termsOf(level, m_ - 1);
      // Each row has its own padding, because a word that one tile wants twice is received once
      // and then copied, in a further step.
      const Tensor padding =
          graph.addConstant(type, {rows, 1}, reduction.identity(type), reduction.name + "/padding");
      graph.setTileMapping(padding, tile);
      terms_ = concat(terms_, padding.broadcast(inner_, 1).flatten());
    }
    shape_ = {terms.dim(0), m_, inner_};
    if (!reduction.needsOrder(type)) return;
    const std::vector<std::int64_t> groups = tree_.groups();
    groups_ = graph.addConstant(Type::Int32, {groups.size()}, groups, reduction.name + "/order");
    graph.setTileMapping(groups_, tile);
  }

  const Shape& shape() const { return shape_; }

  /// How many terms a tile may fetch at once. The exchange may need to stage them too.
  static std::size_t termsInChunk(const Graph& graph, Type type) {
    return temporaryBytes(graph.getTarget()) / 2 / sizeOf(type);
  }

  /// Works out the sums that the mapping lists, on its tiles.
  void addSteps(const Tensor& sums, TileMapping mapping, program::Sequence& program) const {
    const std::size_t pairs = termsInChunk(graph_, terms_.elementType()) / rows_ / 2;
    for (const TileMapping& chunk :
         splitIntoChunks(std::move(mapping), 2 * std::max<std::size_t>(pairs, 1), 1)) {
      const ComputeSet computeSet = graph_.addComputeSet(reduction_.name);
      for (unsigned tile = 0; tile < chunk.size(); ++tile) {
        for (const Interval share : chunk[tile]) {
          graph_.setTileMapping(addVertex(computeSet, sums, share), tile);
        }
      }
      program.add(program::Execute{computeSet});
    }
  }

 private:
  /// The terms of a vertex, as blocks of `rows_` rows.
  struct Blocks {
    Tensor terms;
    std::size_t width;
    std::size_t firstColumn;
  };

  /// Whole blocks need not move if they are on the tile already, but a few sums should not fetch a
  /// wide one.
  Blocks blocksFor(Interval share) const {
    if (m_ > 1 || 2 * share.size() < inner_) return {gather(share), share.size(), 0};
    const std::size_t block = n_ * inner_;
    return {terms_.slice(share.begin / inner_ * block, ceilDiv(share.end, inner_) * block), inner_,
            share.begin % inner_};
  }

  /// One block, with a column for each of the sums.
  Tensor gather(Interval share) const {
    const std::size_t width = m_ * inner_;
    const std::size_t lastAt = width - inner_;
    std::vector<Interval> intervals;
    for (std::size_t row = 0; row < rows_; ++row) {
      for (std::size_t sum = share.begin; sum < share.end; sum += intervals.back().size()) {
        const std::size_t column = sum % width;
        const bool isLast = column >= lastAt;
        const std::size_t count = std::min(share.end - sum, (isLast ? width : lastAt) - column);
        const std::size_t term = isLast ? lastRows_[row] : firstRows_[row];
        const std::size_t rowAt = term == kNoRow ? terms_.numElements() - (rows_ - row) * inner_
                                                 : (sum / width * n_ + term) * inner_;
        const std::size_t begin = rowAt + column - (isLast ? lastAt : 0);
        intervals.push_back({begin, begin + count});
      }
    }
    return terms_.select(intervals);
  }

  VertexRef addVertex(ComputeSet computeSet, const Tensor& sums, Interval share) const {
    const auto [terms, width, firstColumn] = blocksFor(share);
    const Type type = terms.elementType();
    const VertexRef vertex = graph_.addVertex(
        computeSet, (reduction_.isMaximum ? maxCodelet(type) : sumCodelet(type)).name,
        {{"terms", terms}, {"sums", sums.flatten().slice(share)}});
    const auto bytesTo = [&, width = width](std::size_t sum) {
      return (sum / width * rows_ * width + sum % width) * sizeOf(type);
    };
    std::vector<std::size_t> starts;
    std::vector<std::size_t> columns;
    for (std::size_t sum = firstColumn; sum < firstColumn + kMaxWorkers; ++sum) {
      starts.push_back(bytesTo(sum));
      columns.push_back(sum % width);
    }
    const unsigned workers = graph_.getTarget().workers;
    graph_.setInitialValue(vertex["starts"], starts);
    graph_.setInitialValue(vertex["columns"], columns);
    graph_.setInitialValue(vertex["rows"], rows_);
    graph_.setInitialValue(vertex["width"], width);
    graph_.setInitialValue(vertex["pitch"], width * sizeOf(type));
    graph_.setInitialValue(vertex["hop"], bytesTo(workers));
    graph_.setInitialValue(vertex["columnsInHop"], workers % width);
    if (reduction_.needsOrder(type)) {
      graph_.connect(vertex["groups"], groups_);
      graph_.setInitialValue(vertex["steps"], tree_.steps(width));
    }
    return vertex;
  }

  Graph& graph_;
  const Reduction& reduction_;
  Tensor terms_;  // Flat, and then `rows_` rows of padding.
  std::size_t n_;
  std::size_t inner_;
  std::size_t rows_;
  std::size_t m_ = 1;
  Shape shape_;
  SumTree tree_;
  Tensor groups_;
  /// The terms of the first and the last of the m sums. Those between follow on from the first.
  std::vector<std::size_t> firstRows_;
  std::vector<std::size_t> lastRows_;
};

/// The partial sums start on the tile after the terms' last. If the chip has room for both, no tile
/// then has to copy terms of its own to join those that it receives.
Tensor addPartialSums(Graph& graph, const Tensor& terms, std::size_t rows,
                      program::Sequence& program, const Reduction& reduction) {
  const SumStage stage(graph, terms, rows, reduction);
  const Type type = isReal(terms.elementType()) ? Type::Float : Type::Int32;
  Tensor sums = graph.addVariable(type, stage.shape(), reduction.name + "/partials");
  mapTensorLinearly(
      graph, sums,
      {.minElementsPerTile = 0, .offset = tileOf(graph, terms, terms.numElements() - 1) + 1});
  stage.addSteps(sums, graph.getTileMapping(sums), program);
  return sums;
}

/// How many terms of [outer, n, inner] the next stage puts into each sum.
std::size_t radixFor(const Graph& graph, const Tensor& terms) {
  const Target& target = graph.getTarget();
  const std::size_t chunk = SumStage::termsInChunk(graph, terms.elementType());
  const std::size_t n = terms.dim(1);
  if (terms.dim(0) >= target.tiles && 2 * n * terms.dim(2) <= chunk) return n;
  // A larger radix leaves less for later stages, and takes no longer while every worker has a sum.
  // But it cuts the exchange into more messages, of which a long sum already has many.
  const std::size_t most = terms.numElements() <= chunk * target.tiles ? 128 : 64;
  std::size_t radix = std::size_t{1} << kMaxSumTreeDepth;
  while (radix < most && terms.numElements() > radix * target.tiles * target.workers) radix *= 2;
  return std::min(radix, n);
}

/// Sums the runs of neighbouring axes from the last to the first, but leaves the very last stage.
/// Returns its terms, as [outer, n, inner].
Tensor sumAllButLastStage(Graph& graph, const Tensor& x, const std::vector<bool>& isSummed,
                          program::Sequence& program, const Reduction& reduction) {
  std::optional<Tensor> terms;
  std::size_t inner = 1;
  for (std::size_t end = x.rank(); end > 0;) {
    const bool sums = isSummed[end - 1];
    std::size_t n = 1;
    while (end > 0 && isSummed[end - 1] == sums) n *= x.shape()[--end];
    if (!sums) inner *= n;
    if (!sums || n == 1) continue;
    const Tensor next =
        terms ? addPartialSums(graph, *terms, terms->dim(1), program, reduction) : x;
    terms = next.reshape({next.numElements() / (n * inner), n, inner});
    while (terms->dim(1) > kFewTerms) {
      terms = addPartialSums(graph, *terms, radixFor(graph, *terms), program, reduction);
    }
  }
  return terms.value_or(x.reshape({x.numElements(), 1, 1}));
}

Tensor reduceAlong(Graph& graph, const Tensor& x, const std::vector<unsigned>& dimensions,
                   program::Sequence& program, const Reduction& reduction) {
  const std::string& name = reduction.name;
  const ArgumentChecks arguments(reduction.isMaximum ? "max" : "sum");
  const Type type = x.elementType();
  arguments.requireType("x", type, {Type::Float, Type::Half, Type::Int32});
  arguments.requireMapped(graph, "x", x);
  std::vector<bool> isSummed(x.rank());
  for (const unsigned dimension : dimensions) {
    if (dimension >= x.rank() || isSummed[dimension]) {
      arguments.refuse(fmt::format("dimensions must be distinct, and below {}", x.rank()));
    }
    isSummed[dimension] = true;
  }
  Shape shape;
  for (unsigned dimension = 0; dimension < x.rank(); ++dimension) {
    if (!isSummed[dimension]) shape.push_back(x.dim(dimension));
  }

  Tensor result = graph.addVariable(type, shape, name);
  mapTensorLinearly(graph, result, {.offset = x.numElements() == 0 ? 0 : tileOf(graph, x, 0)});
  if (x.numElements() == 0) {
    fill(graph, result, program, reduction.isMaximum ? reduction.identity(type) : 0, name);
    return result;
  }
  const Tensor terms = sumAllButLastStage(graph, x, isSummed, program, reduction);
  const SumStage last(graph, terms, terms.dim(1), reduction);
  if (type != Type::Half) {
    last.addSteps(result, graph.getTileMapping(result), program);
    return result;
  }
  // The floats get half of the room for temporaries, because the terms need some too.
  const std::vector<TileMapping> chunks = chunksFor(graph, result, {}, 2 * sizeof(float));
  const Tensor floats = addChunkBuffer(graph, Type::Float, result, chunks, name + "/floats");
  for (const TileMapping& chunk : chunks) {
    last.addSteps(floats, chunk, program);
    castInto(graph, floats, result, chunk, program, name + "/round");
  }
  return result;
}

}  // namespace

Tensor sum(Graph& graph, const Tensor& x, const std::vector<unsigned>& dimensions,
           program::Sequence& program, const std::string& name) {
  return reduceAlong(graph, x, dimensions, program, {.isMaximum = false, .name = name});
}

Tensor reduceMax(Graph& graph, const Tensor& x, const std::vector<unsigned>& dimensions,
                 program::Sequence& program, const std::string& name) {
  return reduceAlong(graph, x, dimensions, program, {.isMaximum = true, .name = name});
}

}  // namespace tilesim
