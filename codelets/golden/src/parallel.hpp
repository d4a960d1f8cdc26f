#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

#include "tilesim/golden/chip.hpp"

namespace tilesim::golden {

/// About as many as take the time of starting a thread.
inline constexpr std::size_t kElementsInABlock = 16384;

/// Calls `work` for each of some independent parts, which have `elements` between them, on the
/// host's threads. Between parts it looks at whether it should stop.
void forEachPart(const Chip& chip, std::size_t parts, std::size_t elements,
                 const std::function<void(std::size_t)>& work);

/// The same, for independent elements.
void forEachElement(const Chip& chip, std::size_t elements, const auto& work) {
  const std::size_t blocks = (elements + kElementsInABlock - 1) / kElementsInABlock;
  forEachPart(chip, blocks, elements, [&](std::size_t block) __attribute__((flatten)) {
    const std::size_t end = std::min(elements, (block + 1) * kElementsInABlock);
    for (std::size_t i = block * kElementsInABlock; i < end; ++i) work(i);
  });
}

}  // namespace tilesim::golden
