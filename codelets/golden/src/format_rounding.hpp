#pragma once

#include <optional>

#include "tilesim/golden/quantise.hpp"
#include "worker.hpp"

// What every operation that rounds to a generic format does, for a pair of numbers at a time.
namespace tilesim::golden {

/// The caller's words for a grain of one or two elements, if there are any.
std::optional<std::uint64_t> wordsAt(const Array* randomBits, Grain grain);

/// Rounds the first two lanes. A random mode draws, unless it is given the words.
Lanes roundPair(Worker& worker, const GenericFormat& format, const Rounding& rounding,
                const Lanes& x, std::optional<std::uint64_t> givenWords);

/// Stores a result of `roundPair` as a float or a half.
void setRounded(Array& array, std::size_t index, const GenericFormat& format, double value);

}  // namespace tilesim::golden
