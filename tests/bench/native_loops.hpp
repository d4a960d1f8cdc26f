#pragma once

#include <cstdint>
#include <span>

#include "tilesim/sim/graph.hpp"

namespace tilesim::bench {

// The plain scalar C++ that computes what the chip does, with six workers and a modifier of zero.
// Each tile's share is one interval.

void nativeDropout(std::uint64_t seed, const TileMapping& shares, std::span<const float> in,
                   float keep, float scale, std::span<float> out);

/// On [offset - scale / 2, offset + scale / 2].
void nativeUniform(std::uint64_t seed, const TileMapping& shares, float scale, float offset,
                   std::span<float> out);

// The same work on one stream, whose state stays in registers. They ignore the shares, and an odd
// last element.
void singleStreamDropout(const TileMapping& shares, std::span<const float> in,
                         std::span<float> out);
void singleStreamUniform(const TileMapping& shares, std::span<const float> in,
                         std::span<float> out);

}  // namespace tilesim::bench
