#include "ops/broadcast.hpp"

#include <utility>

namespace tilesim {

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
