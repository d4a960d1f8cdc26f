#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "support/host_array.hpp"
#include "tilesim/sim/engine.hpp"

namespace tilesim {

/// Something that a run left wrong.
struct Mismatch {
  std::string text;
  /// Where the wrong bytes are, if in memory.
  std::optional<TileAddress> place;
  unsigned bytes = 1;
};

struct Differences {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// Compares two equally long lists of items.
Differences findDifferences(std::span<const std::byte> a, std::span<const std::byte> b,
                            std::size_t itemBytes);

/// Compares `actual` with as many expected elements. `authority` is where those are from: "the
/// golden model".
std::optional<std::string> describeDifferences(const HostArray& actual,
                                               std::span<const std::byte> expected,
                                               std::string_view authority);

/// The same, where `actual` was read from the engine's `tensor`.
std::optional<Mismatch> compareElements(const Engine& engine, const Tensor& tensor,
                                        const HostArray& actual,
                                        std::span<const std::byte> expected,
                                        std::string_view authority);

/// The mismatch's text, and the store that wrote its bytes, or that none did. Runs are
/// deterministic, so no run need keep track of its stores: this does it again, on an engine that is
/// as the first was before its run, and watches one tile. The engine cannot be run afterwards.
std::string explain(const Mismatch& mismatch, Engine& fresh);

}  // namespace tilesim
