#include "tilesim/golden/matmul.hpp"

#include <numeric>

#include "format.hpp"
#include "parallel.hpp"
#include "rounding.hpp"
#include "worker.hpp"

namespace tilesim::golden {
namespace {

std::size_t partsOf(std::size_t whole, std::size_t part) { return (whole + part - 1) / part; }

/// An operand as a stack of matrices, read along the depth.
struct Factor {
  Factor(const Array& operand, bool isSecond) : array(operand), batchShape(array.shape()) {
    const auto takeLast = [&] {
      const std::size_t size = batchShape.back();
      batchShape.pop_back();
      return size;
    };
    depth = takeLast();
    if (array.shape().size() > 1) lines = takeLast();
    isByColumn = isSecond && array.shape().size() > 1;
    if (isByColumn) std::swap(depth, lines);
  }

  /// Zero beyond the edges.
  double at(std::size_t matrix, std::size_t line, std::size_t k) const {
    if (line >= lines || k >= depth) return 0;
    return array.value(matrix * lines * depth + (isByColumn ? k * lines + line : line * depth + k));
  }

  /// The matrix that broadcasting gives to a batch of the result.
  std::size_t matrixFor(std::size_t batch, const Shape& resultBatches) const {
    std::size_t matrix = 0;
    std::size_t stride = 1;
    auto size = resultBatches.rbegin();
    for (auto own = batchShape.rbegin(); own != batchShape.rend(); ++own, ++size) {
      matrix += batch % *size % *own * stride;
      batch /= *size;
      stride *= *own;
    }
    return matrix;
  }

  /// Every finite value is a multiple of it.
  double smallest() const { return formatOf(array.type(), array.metadata()).decode(1); }

  const Array& array;
  bool isByColumn;
  Shape batchShape;
  std::size_t lines = 1;  // Rows of x, or columns of y.
  std::size_t depth;
};

std::size_t productOf(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
}

/// The exact sum of some products of halves or quarters, rounded once to float. All of them are
/// multiples of `unit`.
double exactDot(const double* x, const double* y, unsigned count, double unit) {
  double sum = x[0] * y[0];
  bool isExact = true;
  for (unsigned i = 1; i < count; ++i) {
    const double product = x[i] * y[i];
    const double next = sum + product;
    isExact = isExact && next - sum == product && next - product == sum;
    sum = next;
  }
  if (!std::isfinite(sum)) return kNan;
  if (isExact) return static_cast<float>(sum);
  __int128_t units = 0;
  for (unsigned i = 0; i < count; ++i) units += static_cast<__int128_t>(x[i] * y[i] / unit);
  return static_cast<float>(units) * unit;
}

class Product {
 public:
  Product(Chip& chip, const MatmulLayout& layout, const Array& x, const Array& y, Type partials)
      : chip_(chip),
        layout_(layout),
        x_(x, false),
        y_(y, true),
        type_(x.type()),
        partials_(partials),
        resultType_(type_ == Type::Float ? Type::Float : Type::Half),
        outputs_(type_ == Type::Half && partials == Type::Float ? 8 : 16),
        unit_(x_.smallest() * y_.smallest()) {
    if (productOf(y_.batchShape) == 1) {  // Then x is one tall matrix.
      x_.lines *= productOf(x_.batchShape);
      x_.batchShape = y_.batchShape = {};
    }
    batchShape_.assign(std::max(x_.batchShape.size(), y_.batchShape.size()), 1);
    for (const Shape& own : {x_.batchShape, y_.batchShape}) {
      std::transform(own.rbegin(), own.rend(), batchShape_.rbegin(), batchShape_.rbegin(),
                     [](std::size_t size, std::size_t other) { return size == 1 ? other : size; });
    }
    batches_ = productOf(batchShape_);
  }

  Array compute() {
    Array result(resultType_, {batches_ * x_.lines * y_.lines});
    if (result.size() == 0 || x_.depth == 0) return result;
    const std::size_t blocks = partsOf(batches_, layout_.batches) *
                               partsOf(x_.lines, layout_.rows) * partsOf(y_.lines, layout_.columns);
    for (std::size_t first = 0; first < blocks; first += layout_.blocksInPass) {
      runPass(first, std::min(layout_.blocksInPass, blocks - first), result);
    }
    return result;
  }

 private:
  /// Of a block's first element.
  struct Corner {
    std::size_t batch;
    std::size_t row;
    std::size_t column;
  };

  Corner cornerOf(std::size_t block) const {
    const std::size_t across = partsOf(y_.lines, layout_.columns);
    const std::size_t down = partsOf(x_.lines, layout_.rows);
    return {block / across / down * layout_.batches, block / across % down * layout_.rows,
            block % across * layout_.columns};
  }

  std::size_t parts() const { return partsOf(x_.depth, layout_.depth); }
  std::size_t blockSize() const { return layout_.batches * layout_.rows * layout_.columns; }
  std::size_t rowsOfWorker() const { return layout_.rows / chip_.parameters().workers; }

  unsigned tileOf(std::size_t part, std::size_t place) const {
    return static_cast<unsigned>((layout_.firstTile + part * layout_.blocksInPass + place) %
                                 chip_.parameters().tiles);
  }

  /// Calls `visit` with the row and column of each of a worker's sums, in the order of its work.
  void forEachSumOf(unsigned worker, const auto& visit) const {
    for (std::size_t first = 0; first < layout_.columns; first += outputs_) {
      for (std::size_t i = 0; i < rowsOfWorker(); ++i) {
        for (std::size_t j = 0; j < outputs_; ++j) visit(worker * rowsOfWorker() + i, first + j);
      }
    }
  }

  std::vector<double> linesOf(const Factor& factor, std::size_t batch, std::size_t first,
                              std::size_t count, std::size_t k) const {
    std::vector<double> values(count * 32 / sizeOf(type_));
    if (batch >= batches_) return values;
    const std::size_t matrix = factor.matrixFor(batch, batchShape_);
    auto value = values.begin();
    for (std::size_t line = first; line < first + count; ++line) {
      for (unsigned i = 0; i < 32 / sizeOf(type_); ++i) *value++ = factor.at(matrix, line, k + i);
    }
    return values;
  }

  /// Adds the products of 32 bytes of depth: each float's, or else those of 8 bytes at a time.
  double addRound(double sum, const double* x, const double* y) const {
    if (type_ == Type::Float) {
      for (unsigned i = 0; i < 8; ++i) sum = toFloat(sum + toFloat(x[i] * y[i]));
      return sum;
    }
    const unsigned count = lanesOf(type_);
    for (unsigned i = 0; i < 4 * count; i += count) {
      sum = toFloat(sum + exactDot(x + i, y + i, count, unit_));
    }
    return sum;
  }

  /// Four at a time, after the two rounds of four issues that fill the unit.
  void roundPartials(std::span<double> sums, Generator& generator) const {
    Parameters parameters = chip_.parameters();
    parameters.stochasticRounding &= layout_.unitMayDraw;
    Worker worker(Type::Half, parameters, generator);
    for (unsigned issue = 0; issue < 8; ++issue) worker.round({});
    for (std::size_t i = 0; i < sums.size(); i += 4) {
      std::ranges::copy(worker.round({sums[i], sums[i + 1], sums[i + 2], sums[i + 3]}), &sums[i]);
    }
  }

  /// A tile's partials, batch by batch and then worker by worker.
  std::vector<double> multiplyPart(Corner corner, std::size_t part, unsigned tile) const {
    const unsigned workers = chip_.parameters().workers;
    const std::size_t step = 32 / sizeOf(type_);
    const std::size_t share = rowsOfWorker() * layout_.columns;
    std::vector<double> sums(blockSize());
    for (std::size_t b = 0; b < layout_.batches; ++b) {
      for (std::size_t k = part * layout_.depth; k < (part + 1) * layout_.depth; k += step) {
        const auto x = linesOf(x_, corner.batch + b, corner.row, layout_.rows, k);
        const auto y = linesOf(y_, corner.batch + b, corner.column, layout_.columns, k);
        for (unsigned worker = 0; worker < workers; ++worker) {
          const std::span own = std::span(sums).subspan((b * workers + worker) * share, share);
          auto sum = own.begin();
          forEachSumOf(worker, [&](std::size_t row, std::size_t column) {
            *sum = addRound(*sum, &x[row * step], &y[column * step]);
            ++sum;
          });
          if (partials_ == Type::Half) roundPartials(own, chip_.generator(tile, worker));
        }
      }
    }
    return sums;
  }

  /// The tiles of the next block each sum an equal piece. A block of one part stays on its tile.
  Layout layoutOfSums(std::size_t blocks, std::size_t grain) const {
    Layout layout(chip_.parameters().tiles);
    const std::size_t piece = partsOf(blockSize() / grain, parts()) * grain;
    for (std::size_t place = 0; place < blocks; ++place) {
      const std::size_t host = parts() == 1 ? place : (place + 1) % layout_.blocksInPass;
      const std::size_t start = place * blockSize();
      for (std::size_t i = 0; i * piece < blockSize(); ++i) {
        layout[tileOf(i, host)] = {
            {start + i * piece, start + std::min(blockSize(), (i + 1) * piece)}};
      }
    }
    return layout;
  }

  /// `partials` is by block, and then by part.
  Array sumParts(const std::vector<std::vector<double>>& partials) {
    const std::size_t blocks = partials.size() / parts();
    Array sums(resultType_, {blocks * blockSize()});
    if (parts() == 1 && partials_ == resultType_) {
      for (std::size_t i = 0; i < sums.size(); ++i) {
        sums.setValue(i, partials[i / blockSize()][i % blockSize()]);
      }
      return sums;
    }
    const auto total = [&](std::size_t i) {
      double sum = 0;
      for (std::size_t part = 0; part < parts(); ++part) {
        sum = toFloat(sum + partials[i / blockSize() * parts() + part][i % blockSize()]);
      }
      return sum;
    };
    const unsigned grainSize = 16 / sizeOf(partials_);
    run(chip_, layoutOfSums(blocks, grainSize), {resultType_, grainSize},
        [&](Worker& worker, const Share& share) {
          for (const Grain grain : share) {
            for (std::size_t i = 0; i < grain.size(); i += 2) {
              store(sums, grain.subspan(i, 2),
                    worker.round({total(grain[i]), total(grain[i + 1])}));
            }
          }
        });
    return sums;
  }

  void runPass(std::size_t first, std::size_t blocks, Array& result) {
    std::vector<std::vector<double>> partials(blocks * parts());
    const std::size_t work = partials.size() * blockSize() * layout_.depth / 16;
    forEachPart(chip_, partials.size(), work, [&](std::size_t i) {
      const std::size_t place = i / parts();
      partials[i] = multiplyPart(cornerOf(first + place), i % parts(), tileOf(i % parts(), place));
    });
    const Array sums = sumParts(partials);

    std::size_t next = 0;
    for (std::size_t block = first; block < first + blocks; ++block) {
      const Corner corner = cornerOf(block);
      for (std::size_t b = corner.batch; b < corner.batch + layout_.batches; ++b) {
        for (unsigned worker = 0; worker < chip_.parameters().workers; ++worker) {
          forEachSumOf(worker, [&](std::size_t row, std::size_t column) {
            const std::uint64_t bits = sums.bits(next++);
            row += corner.row;
            column += corner.column;
            if (b >= batches_ || row >= x_.lines || column >= y_.lines) return;
            result.setBits((b * x_.lines + row) * y_.lines + column, bits);
          });
        }
      }
    }
  }

  Chip& chip_;
  const MatmulLayout& layout_;
  Factor x_;
  Factor y_;
  Type type_;
  Type partials_;
  Type resultType_;
  std::size_t outputs_;  // The columns that the unit works on at once.
  double unit_;
  Shape batchShape_;
  std::size_t batches_;
};

}  // namespace

Array matmul(Chip& chip, const MatmulLayout& layout, const Array& x, const Array& y,
             Type partials) {
  return Product(chip, layout, x, y, partials).compute();
}

}  // namespace tilesim::golden
