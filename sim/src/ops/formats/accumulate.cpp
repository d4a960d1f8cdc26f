// A sum in order cannot be shared out, so a long row stays spread over tiles and its sum moves.

#include "tilesim/sim/accumulate.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "ops/formats/kernels.hpp"
#include "support/shape.hpp"
#include "tilesim/codelets/accumulate.hpp"

namespace tilesim {
namespace {

/// Groups of rows, each cut into the same parts. Every part of every group has a tile.
class RowPlan {
 public:
  /// Takes the fewest parts that leave room on the tiles. Failing that, it spreads the terms
  /// evenly, with as many rows together as the workers add at once, since they can share their
  /// factors.
  RowPlan(const Target& target, const Shape& shape)
      : rows_(countElements({shape.begin(), shape.end() - 1})), length_(shape.back()) {
    // A term, its factor and its random bits then take at most three quarters of a tile.
    const std::size_t roomy = target.memoryBytes / 4 / sizeOf(Type::Float);
    const std::size_t even = ceilDiv(rows_ * length_, target.tiles);
    const std::size_t enough = std::max(roomy, even + even / 16);
    // A worker adds two rows as quickly as one.
    const auto rowsWith = [&](std::size_t parts) {
      return std::max<std::size_t>(ceilDiv(rows_, target.tiles / parts), rows_ > 1 ? 2 : 1);
    };
    const auto termsWith = [&](std::size_t parts) {
      return rowsWith(parts) * ceilDiv(length_, parts);
    };
    for (std::size_t parts = 2; parts <= target.tiles && termsWith(parts_) > roomy; ++parts) {
      const bool isBetter = termsWith(parts_) > enough
                                ? termsWith(parts) < termsWith(parts_)
                                : termsWith(parts) <= enough &&
                                      rowsWith(parts) > rowsWith(parts_) &&
                                      rowsWith(parts) <= 2 * std::size_t{target.workers};
      if (isBetter) parts_ = parts;
    }
    rowsInAGroup_ = rowsWith(parts_);
  }

  std::size_t parts() const { return parts_; }
  std::size_t groups() const { return ceilDiv(rows_, rowsInAGroup_); }
  std::size_t rows() const { return rows_; }

  Interval columnsOf(std::size_t part) const {
    return {part * length_ / parts_, (part + 1) * length_ / parts_};
  }
  Interval rowsOf(std::size_t group) const {
    return {group * rowsInAGroup_, std::min((group + 1) * rowsInAGroup_, rows_)};
  }
  unsigned tileOf(std::size_t part, std::size_t group) const {
    return static_cast<unsigned>(part * groups() + group);
  }

  /// What one tile has of a tensor that is shaped like the terms.
  Tensor shareOf(const Tensor& tensor, std::size_t part, std::size_t group) const {
    return tensor.reshape({rows_, length_}).slice(rowsOf(group)).slice(columnsOf(part), 1);
  }

 private:
  std::size_t rows_;
  std::size_t length_;
  std::size_t parts_ = 1;
  std::size_t rowsInAGroup_;
};

void requireRows(const ArgumentChecks& arguments, const Shape& shape) {
  if (shape.empty()) arguments.refuse("each input must have an axis to sum along");
}

void checkAccumulation(const Graph& graph, const Tensor& terms, const AccumulateOptions& options) {
  const ArgumentChecks arguments("accumulate");
  const Shape& shape = terms.shape();
  arguments.requireType("the terms", terms.elementType(), {Type::Float, Type::Half});
  arguments.requireMapped(graph, "the terms", terms);
  requireRows(arguments, shape);
  if (const auto& factors = options.factors) {
    arguments.requireType("the factors", factors->elementType(), {terms.elementType()});
    arguments.requireMapped(graph, "the factors", *factors);
    if (factors->shape() != shape && factors->shape() != Shape{shape.back()}) {
      arguments.refuse(
          fmt::format("the factors must have the terms' shape {}, or be one row of {}, not {}",
                      describeShape(shape), shape.back(), describeShape(factors->shape())));
    }
  }
  if (!options.rounding && options.format != parseFloatFormat("float16")) {
    arguments.refuse("the tile's rounding unit rounds only to float16");
  }
  checkRandomBits(arguments, graph, options.randomBits, options.rounding.value_or(RoundConfig()),
                  shape);
  std::size_t previous = 0;
  for (const std::size_t checkpoint : options.checkpoints) {
    if (checkpoint <= std::exchange(previous, checkpoint) || checkpoint > shape.back()) {
      arguments.refuse(fmt::format("the checkpoints must rise from 1 to at most {}", shape.back()));
    }
  }
}

/// The codelet that a sum needs, and the fields that say how it rounds.
struct SumKernel {
  SumKernel(Type terms, const AccumulateOptions& options) {
    AccumulateVariant variant{terms, options.factors.has_value()};
    if (options.rounding) {
      cast.emplace(
          FormatConfig{
              .format = options.format, .calculation = Type::Float, .storage = Type::Float},
          *options.rounding);
      random = randomSettings(cast->rounding());
      QuantiseVariant& rounding = variant.rounding.emplace(Variants{cast->format(), false}.quantise(
          cast->rounding(), random, Type::Float, Type::Float));
      rounding.magic &= rounding.mode != RoundMode::RZ;
      rounding.givenBits = options.randomBits.has_value();
    }
    codelet = accumulateCodelet(variant);
  }

  std::optional<GfloatCast> cast;
  RandomSettings random;
  Codelet codelet;
};

/// The checkpoints that fall in some columns, and the runs of terms into which they cut those.
struct Runs {
  Runs(std::span<const std::size_t> all, Interval columns) {
    const auto upTo = [&](std::size_t terms) -> std::size_t {
      return std::ranges::upper_bound(all, terms) - all.begin();
    };
    checkpoints = {upTo(columns.begin), upTo(columns.end)};
    for (const std::size_t checkpoint : all.subspan(checkpoints.begin, checkpoints.size())) {
      lengths.push_back(checkpoint - std::exchange(columns.begin, checkpoint));
    }
    lengths.push_back(columns.size());
  }

  Interval checkpoints;
  std::vector<std::size_t> lengths;
};

}  // namespace

Accumulation accumulate(Graph& graph, const Tensor& terms, const AccumulateOptions& options,
                        program::Sequence& program, const std::string& name) {
  checkAccumulation(graph, terms, options);
  const SumKernel kernel(terms.elementType(), options);
  const RowPlan plan(graph.getTarget(), terms.shape());
  if (!graph.hasCodelet(kernel.codelet.name)) graph.addCodelet(kernel.codelet);
  std::vector<Connection> parameters;
  if (kernel.cast) {
    parameters.push_back({"parameters", addFormatParameters(graph, kernel.cast->format(),
                                                            Type::Float, program, "parameters")});
  }

  const Tensor partials =
      graph.addVariable(Type::Float, {plan.rows(), options.checkpoints.size()}, name + "/partials");
  Tensor before;
  for (std::size_t part = 0; part < plan.parts(); ++part) {
    const Interval columns = plan.columnsOf(part);
    const Runs runs(options.checkpoints, columns);
    const Tensor lengths =
        graph.addConstant(Type::UInt32, {runs.lengths.size()}, runs.lengths, name + "/runs");
    graph.setTileMapping(lengths, plan.tileOf(part, 0));
    const Tensor after = graph.addVariable(Type::Float, {plan.rows()}, name);
    const ComputeSet step = addStep(graph, program, name);
    for (std::size_t group = 0; group < plan.groups(); ++group) {
      const Interval rows = plan.rowsOf(group);
      const unsigned tile = plan.tileOf(part, group);
      const VertexRef vertex = graph.addVertex(step, kernel.codelet.name, parameters);
      graph.setTileMapping(vertex, tile);
      graph.connect(vertex["terms"], plan.shareOf(terms, part, group));
      graph.setInitialValue(vertex["rows"], rows.size());
      graph.setInitialValue(vertex["length"], columns.size());
      graph.connect(vertex["runs"], lengths);
      graph.connect(vertex["before"], part == 0 ? Tensor() : before.slice(rows));
      for (const auto& [field, output] :
           {Connection{"after", after.slice(rows)},
            Connection{"partials", partials.slice(rows).slice(runs.checkpoints, 1)}}) {
        graph.setTileMapping(output, tile);
        graph.connect(vertex[field], output);
      }
      if (const auto& factors = options.factors) {
        const bool isShared = factors->rank() == 1;
        graph.connect(vertex["factors"],
                      isShared ? factors->slice(columns) : plan.shareOf(*factors, part, group));
        graph.setInitialValue(vertex["factorStride"], isShared ? 0 : columns.size());
      }
      if (const auto& bits = options.randomBits) {
        graph.connect(vertex["randomBits"], plan.shareOf(*bits, part, group));
      }
      for (const auto& [field, pair] : kernel.random.fields) {
        graph.setInitialValue(vertex[field], pair);
      }
    }
    before = after;
  }
  Shape shape = terms.shape();
  shape.back() = options.checkpoints.size();
  return {before.reshape({shape.begin(), shape.end() - 1}), partials.reshape(shape)};
}

Tensor addAccumulateInput(Graph& graph, Type type, const Shape& shape, const std::string& name) {
  requireRows(ArgumentChecks("accumulate"), shape);
  const RowPlan plan(graph.getTarget(), shape);
  Tensor input = graph.addVariable(type, shape, name);
  for (std::size_t part = 0; part < plan.parts(); ++part) {
    for (std::size_t group = 0; group < plan.groups(); ++group) {
      graph.setTileMapping(plan.shareOf(input, part, group), plan.tileOf(part, group));
    }
  }
  return input;
}

Tensor addSharedFactors(Graph& graph, Type type, const Shape& terms, const std::string& name) {
  requireRows(ArgumentChecks("accumulate"), terms);
  const RowPlan plan(graph.getTarget(), terms);
  Tensor row = graph.addVariable(type, {terms.back()}, name);
  for (std::size_t part = 0; part < plan.parts(); ++part) {
    graph.setTileMapping(row.slice(plan.columnsOf(part)), plan.tileOf(part, 0));
  }
  return row;
}

}  // namespace tilesim
