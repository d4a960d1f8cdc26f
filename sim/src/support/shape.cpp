#include "support/shape.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace tilesim {
namespace {

constexpr std::size_t kMaxElements = std::size_t{1} << 40;
constexpr std::size_t kMaxRank = 64;  // As in NumPy.

}  // namespace

std::string describeShape(const Shape& shape) {
  std::string text;
  for (const std::size_t size : shape) text += (text.empty() ? "" : ", ") + std::to_string(size);
  return '[' + text + ']';
}

std::size_t countElements(const Shape& shape) {
  if (shape.size() > kMaxRank) {
    throw Error(
        fmt::format("a shape of {} dimensions is past the limit of {}", shape.size(), kMaxRank));
  }
  std::size_t product = 1;  // Without the zeros, so that no part of a shape can overflow either.
  for (const std::size_t size : shape) {
    if (size > kMaxElements / product) {
      throw Error(fmt::format("the shape {} is too large: the limit is {} elements",
                              describeShape(shape), kMaxElements));
    }
    product *= std::max<std::size_t>(size, 1);
  }
  return std::ranges::count(shape, 0) > 0 ? 0 : product;
}

std::optional<Shape> commonShape(Shape first, Shape second) {
  if (first.size() < second.size()) std::swap(first, second);
  auto size = first.rbegin();
  for (auto other = second.rbegin(); other != second.rend(); ++other, ++size) {
    if (*size == 1) *size = *other;
    if (*other != 1 && *other != *size) return std::nullopt;
  }
  return first;
}

}  // namespace tilesim
