#include "ir/views.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "graph/views.hpp"
#include "support/shape.hpp"

namespace tilesim::ir {
namespace {

Shape shapeAfter(const Transpose& transpose, std::span<const Shape> sources) {
  std::vector<unsigned> all(sources[0].size());
  std::iota(all.begin(), all.end(), 0);
  if (!std::ranges::is_permutation(transpose.axes, all)) {
    throw Error(fmt::format("[{}] does not name each axis of {} once",
                            fmt::join(transpose.axes, ", "), describeShape(sources[0])));
  }
  Shape shape;
  for (const unsigned axis : transpose.axes) shape.push_back(sources[0][axis]);
  return shape;
}

Shape shapeAfter(const Expand& expand, std::span<const Shape> /*sources*/) { return expand.shape; }

Shape shapeAfter(const Take& take, std::span<const Shape> sources) {
  Shape shape = sources[0];
  shape.at(take.axis) = 0;
  for (const Interval& part : take.parts) shape[take.axis] += part.size();
  return shape;
}

Shape shapeAfter(const Concat& join, std::span<const Shape> sources) {
  Shape shape = sources[0];
  for (const Shape& source : sources.subspan(1)) {
    Shape others = source;
    if (others.size() == shape.size()) others.at(join.axis) = shape[join.axis];
    if (others != shape) {
      throw Error(fmt::format("{} cannot be joined to {} along axis {}", describeShape(source),
                              describeShape(sources[0]), join.axis));
    }
    shape[join.axis] += source[join.axis];
  }
  return shape;
}

/// For each axis, the elements between neighbours along it.
Shape stridesOf(const Shape& shape) {
  Shape strides(shape.size());
  std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), std::size_t{1},
                      std::multiplies());
  return strides;
}

/// How far each axis of the result moves in the source.
Shape stepsOf(const Arrangement& arrangement, const Shape& source) {
  const Shape strides = stridesOf(source);
  Shape steps;
  if (const auto* transpose = std::get_if<Transpose>(&arrangement)) {
    for (const unsigned axis : transpose->axes) steps.push_back(strides[axis]);
    return steps;
  }
  steps.resize(std::get<Expand>(arrangement).shape.size() - source.size());
  for (std::size_t axis = 0; axis < source.size(); ++axis)
    steps.push_back(source[axis] == 1 ? 0 : strides[axis]);
  return steps;
}

}  // namespace

void Take::append(std::size_t index) {
  if (parts.empty() || parts.back().end != index) {
    checkPieceCount(parts.size() + 1);
    parts.push_back({index, index});
  }
  ++parts.back().end;
}

Shape arrangedShape(const Arrangement& arrangement, std::span<const Shape> sources) {
  return std::visit([&](const auto& each) { return shapeAfter(each, sources); }, arrangement);
}

bool isOneToOne(const Arrangement& arrangement) {
  const auto* take = std::get_if<Take>(&arrangement);
  if (take == nullptr) return std::holds_alternative<Transpose>(arrangement);
  std::vector<Interval> parts = take->parts;
  std::ranges::sort(parts, {}, &Interval::begin);
  const auto overlaps = [](Interval first, Interval next) { return next.begin < first.end; };
  return std::ranges::adjacent_find(parts, overlaps) == parts.end();
}

Tensor arrange(const Arrangement& arrangement, std::span<const Tensor> sources) {
  if (const auto* transpose = std::get_if<Transpose>(&arrangement))
    return sources[0].dimShuffle(transpose->axes);
  if (const auto* expand = std::get_if<Expand>(&arrangement))
    return sources[0].broadcastTo(expand->shape);
  if (const auto* take = std::get_if<Take>(&arrangement))
    return concat(sources[0].slices(take->parts, take->axis), take->axis);
  return concat(sources, std::get<Concat>(arrangement).axis);
}

void arrange(const Arrangement& arrangement, std::span<const Shape> shapes,
             std::span<const std::span<const std::byte>> sources, std::span<std::byte> result) {
  if (result.empty()) return;
  const Shape shape = arrangedShape(arrangement, shapes);
  const std::size_t count = countElements(shape);
  const std::size_t width = result.size() / count;
  auto next = result.begin();
  const auto append = [&](std::size_t source, std::size_t first, std::size_t elements) {
    next = std::ranges::copy(sources[source].subspan(first * width, elements * width), next).out;
  };

  if (const auto* take = std::get_if<Take>(&arrangement)) {
    const std::size_t inner = stridesOf(shape)[take->axis];
    for (std::size_t row = 0; next != result.end(); row += shapes[0][take->axis]) {
      for (const Interval& part : take->parts)
        append(0, (row + part.begin) * inner, part.size() * inner);
    }
  } else if (const auto* join = std::get_if<Concat>(&arrangement)) {
    const std::size_t inner = stridesOf(shape)[join->axis];
    for (std::size_t block = 0; next != result.end(); ++block) {
      for (std::size_t source = 0; source < sources.size(); ++source) {
        const std::size_t length = shapes[source][join->axis] * inner;
        append(source, block * length, length);
      }
    }
  } else {
    const Shape steps = stepsOf(arrangement, shapes[0]);
    for (std::size_t index = 0; index < count; ++index) {
      std::size_t first = 0;
      std::size_t rest = index;
      for (std::size_t axis = shape.size(); axis-- > 0; rest /= shape[axis])
        first += rest % shape[axis] * steps[axis];
      append(0, first, 1);
    }
  }
}

}  // namespace tilesim::ir
