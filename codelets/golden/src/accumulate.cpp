#include "tilesim/golden/accumulate.hpp"

#include <algorithm>

#include "format_rounding.hpp"

namespace tilesim::golden {
namespace {

/// In the chip's float arithmetic, whose NaN is positive.
double withTerm(double sum, const Array& terms, const Array* factors, std::size_t index) {
  double term = terms.value(index);
  if (factors != nullptr) term = toFloat(term * factors->value(index % factors->size()));
  const double result = toFloat(sum + term);
  return std::isnan(result) ? kNan : result;
}

}  // namespace

Accumulation accumulate(Chip& chip, const Layout& layout, const Array& terms,
                        const Accumulator& accumulator) {
  const std::vector<std::size_t>& checkpoints = accumulator.checkpoints;
  const GenericFormat& format = accumulator.format;
  const std::size_t rows = elementCount(layout);
  const std::size_t length = terms.shape().back();
  Accumulation result{{Type::Float, {rows}}, {Type::Float, {rows, checkpoints.size()}}};
  if (rows == 0) return result;

  std::vector<double> sums(rows);
  const auto add = [&](Worker& worker, Grain pair, std::size_t column) {
    const std::array at = {pair.front() * length + column, pair.back() * length + column};
    const Lanes x = {withTerm(sums[pair.front()], terms, accumulator.factors, at[0]),
                     withTerm(sums[pair.back()], terms, accumulator.factors, at[1])};
    const Lanes y = accumulator.rounding ? roundPair(worker, format, *accumulator.rounding, x,
                                                     wordsAt(accumulator.randomBits, at))
                                         : worker.round(x);
    const auto [checkpoint, end] = std::ranges::equal_range(checkpoints, column + 1);
    for (std::size_t i = 0; i < pair.size(); ++i) {
      sums[pair[i]] = y[i];
      if (checkpoint == end) continue;
      setRounded(result.partials, pair[i] * checkpoints.size() + (checkpoint - checkpoints.begin()),
                 format, y[i]);
    }
  };

  Layout groups = layout;
  std::erase_if(groups, [](const auto& tile) { return tile.empty(); });
  const std::size_t firstTile = std::ranges::find(layout, groups.front()) - layout.begin();
  const std::size_t parts = firstTile / groups.size() + 1;
  const Vertex vertex{accumulator.rounding ? Type::Float : Type::Half, 2};
  for (std::size_t part = 0; part < parts; ++part) {
    Layout tiles(part * groups.size());
    tiles.insert(tiles.end(), groups.begin(), groups.end());
    run(chip, tiles, vertex, [&](Worker& worker, const Share& share) {
      for (const Grain pair : share) {
        const std::size_t end = pair.empty() ? 0 : (part + 1) * length / parts;
        for (std::size_t column = part * length / parts; column < end; ++column) {
          add(worker, pair, column);
        }
      }
    });
  }
  for (std::size_t row = 0; row < rows; ++row) setRounded(result.sums, row, format, sums[row]);
  return result;
}

}  // namespace tilesim::golden
