#include "sim/graph/support.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tilesim {

void PrintTo(const Interval& interval, std::ostream* out) {
  *out << '[' << interval.begin << ", " << interval.end << ')';
}

namespace test {
namespace {

using Index = std::vector<std::size_t>;

std::size_t productOf(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{});
}

/// The model of `result`: `sourceOf` turns each index of `shape` into one of `from`.
ModelledView gather(const ModelledView& from, Tensor result, const Shape& shape,
                    const std::function<Index(Index)>& sourceOf) {
  ModelledView view{std::move(result), shape, std::vector<std::size_t>(productOf(shape))};
  for (std::size_t flat = 0; flat < view.ids.size(); ++flat) {
    Index index(shape.size());
    for (std::size_t d = shape.size(), rest = flat; d-- > 0; rest /= shape[d]) {
      index[d] = rest % shape[d];
    }
    const Index source = sourceOf(std::move(index));
    std::size_t position = 0;
    for (std::size_t d = 0; d < source.size(); ++d) position = position * from.shape[d] + source[d];
    view.ids[flat] = from.ids.at(position);
  }
  return view;
}

/// The same where only one dimension changes.
ModelledView along(const ModelledView& from, unsigned dimension, Tensor result, std::size_t length,
                   const std::function<std::size_t(std::size_t)>& sourceOf) {
  Shape shape = from.shape;
  shape[dimension] = length;
  return gather(from, std::move(result), shape, [&](Index index) {
    index[dimension] = sourceOf(index[dimension]);
    return index;
  });
}

ModelledView shuffled(const ModelledView& from, const std::vector<unsigned>& order) {
  Shape shape;
  for (const unsigned d : order) shape.push_back(from.shape[d]);
  return gather(from, from.tensor.dimShuffle(order), shape, [&](const Index& index) {
    Index source(index.size());
    for (std::size_t d = 0; d < order.size(); ++d) source[order[d]] = index[d];
    return source;
  });
}

ModelledView indexed(const ModelledView& from, std::size_t row) {
  return gather(from, from.tensor[row], {from.shape.begin() + 1, from.shape.end()},
                [&](Index index) {
                  index.insert(index.begin(), row);
                  return index;
                });
}

/// Each element `times` over, in a new last dimension.
ModelledView stuttered(const ModelledView& from, std::size_t times) {
  Shape shape = from.shape;
  shape.push_back(times);
  const Tensor result = from.tensor.expand({from.tensor.rank()}).broadcastTo(shape);
  return gather(from, result, shape, [](Index index) {
    index.pop_back();
    return index;
  });
}

}  // namespace

Tensor addOnTile(Graph& graph, Type type, const Shape& shape, unsigned tile, std::string name) {
  Tensor tensor = graph.addVariable(type, shape, std::move(name));
  graph.setTileMapping(tensor, tile);
  return tensor;
}

std::string errorOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(no error)";
}

std::string errorOf(const Graph& graph, const program::Program& main) {
  return errorOf([&] { const Engine engine(graph, main); });
}

std::vector<std::string> stepsOf(const RunStatistics& statistics) {
  std::vector<std::string> names;
  for (const StepStatistics& step : statistics.steps) {
    if (step.phase != Phase::Sync)
      names.push_back(step.name + ' ' + std::string(nameOf(step.phase)));
  }
  return names;
}

ModelledView ModelledView::part(std::size_t first, std::size_t count) const {
  const auto begin = ids.begin() + static_cast<std::ptrdiff_t>(first);
  return {tensor.flatten().slice(first, first + count),
          {count},
          {begin, begin + static_cast<std::ptrdiff_t>(count)}};
}

Target Dice::target() {
  const unsigned tiles = oneOf({1U, 2U, 3U, 19U});
  return chipOf(tiles, oneOf({1U, 4U, 6U, 8U}));
}

Type Dice::type() { return oneOf({Type::UInt8, Type::Half, Type::Float, Type::Int64}); }

std::vector<std::uint8_t> Dice::bytes(std::size_t count) {
  std::vector<std::uint8_t> values(count);
  for (std::uint8_t& value : values) value = static_cast<std::uint8_t>(below(256));
  return values;
}

ModelledView Dice::variable(Graph& graph, Type type, std::size_t firstId) {
  Shape shape(1 + below(3));
  for (std::size_t& size : shape) size = 1 + below(shape.size() == 1 ? 400 : 48 / shape.size());
  ModelledView view{graph.addVariable(type, shape), shape, Index(productOf(shape))};
  std::iota(view.ids.begin(), view.ids.end(), firstId);
  graph.setTileMapping(view.tensor, tileOf(graph));
  for (std::size_t i = below(3); i > 0; --i) map(graph, this->view(view, Aliases::Never).tensor);
  return view;
}

void Dice::map(Graph& graph, const Tensor& tensor) {
  if (below(2) == 0) return graph.setTileMapping(tensor, tileOf(graph));
  mapTensorLinearly(graph, tensor, {below(20), 1 + below(4), tileOf(graph), below(2) == 0});
}

ModelledView Dice::view(ModelledView of, Aliases aliases) {
  for (std::size_t i = below(4); i > 0; --i) of = applyOne(of, aliases);
  return of;
}

ModelledView Dice::applyOne(const ModelledView& of, Aliases aliases) {
  const Tensor& tensor = of.tensor;
  if (of.shape.empty()) return {tensor.expand({0}), {1}, of.ids};
  const auto d = static_cast<unsigned>(below(of.shape.size()));
  const std::size_t size = of.shape[d];
  const std::size_t cut = below(size / 2 + 1);
  const std::size_t factor = 2 + below(3);
  switch (below(aliases == Aliases::Allowed && of.ids.size() < 500 ? 10 : 8)) {
    case 0:
    case 1: {
      const std::size_t end = size - below((size - cut) / 2 + 2) % (size - cut + 1);
      return along(of, d, tensor.slice(cut, end, d), end - cut, [&](auto i) { return i + cut; });
    }
    case 2:
      return along(of, d, tensor.subSample(factor, d), (size + factor - 1) / factor,
                   [&](auto i) { return i * factor; });
    case 3:
      return along(of, d, concat(tensor.slice(cut, size, d), tensor.slice(0, cut, d), d), size,
                   [&](auto i) { return (i + cut) % size; });
    case 4:
    case 5: {
      std::vector<unsigned> order(of.shape.size());
      std::iota(order.begin(), order.end(), 0);
      std::swap(order[d], order[below(order.size())]);
      std::ranges::rotate(order, order.begin() + 1);
      return shuffled(of, order);
    }
    case 6: {
      const std::size_t count = of.ids.size();
      const Shape shape = count % factor == 0 ? Shape{count / factor, factor} : Shape{count};
      return {tensor.reshape(shape), shape, of.ids};
    }
    case 7: return of.shape[0] == 0 ? of : indexed(of, below(of.shape[0]));
    case 8:
      return along(of, d, tensor.broadcast(factor, d), size * factor,
                   [&](auto i) { return i % size; });
    default: return stuttered(of, factor);
  }
}

}  // namespace test
}  // namespace tilesim
