#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "io/host_array.hpp"

namespace tilesim {

struct Differences {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// Compares two equally long lists of items.
Differences findDifferences(std::span<const std::byte> a, std::span<const std::byte> b,
                            std::size_t itemBytes);

/// Describes the first difference from as many elements, which come from `source`.
std::optional<std::string> compareElements(const HostArray& actual,
                                           std::span<const std::byte> expected,
                                           std::string_view source);

}  // namespace tilesim
