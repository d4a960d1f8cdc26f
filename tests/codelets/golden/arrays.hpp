#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "tilesim/golden/array.hpp"
#include "tilesim/golden/chip.hpp"
#include "tilesim/golden/layout.hpp"

namespace tilesim::golden {

using Bits = std::vector<std::uint64_t>;
using Values = std::vector<double>;
using Counts = std::vector<int>;

inline constexpr double kInf = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
inline constexpr std::uint64_t kHalfNan = 0x7ECE;
inline constexpr std::uint64_t kFloatNan = 0x7FD9C07E;

inline Array fromBits(Type type, const Bits& bits, std::uint8_t metadata = 0) {
  Array array(type, {bits.size()}, metadata);
  for (std::size_t i = 0; i < bits.size(); ++i) array.setBits(i, bits[i]);
  return array;
}

inline Array shaped(Type type, const Shape& shape, const Values& values) {
  Array array(type, shape);
  for (std::size_t i = 0; i < values.size(); ++i) array.setValue(i, values[i]);
  return array;
}

inline Array fromValues(Type type, const Values& values) {
  return shaped(type, {values.size()}, values);
}

inline Bits bitsOf(const Array& array) {
  Bits bits(array.size());
  for (std::size_t i = 0; i < bits.size(); ++i) bits[i] = array.bits(i);
  return bits;
}

inline Values valuesOf(const Array& array) {
  Values values(array.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = array.value(i);
  return values;
}

inline Layout onTileZero(std::size_t elements) { return {{{0, elements}}}; }

inline Chip seededChip(const Parameters& parameters) {
  Chip chip(parameters);
  chip.setSeed({.value = 42});
  return chip;
}

/// The state whose next draw starts with `bits`: with s1 clear, a step outputs s0.
inline Generator aboutToDraw(std::uint64_t bits) { return {bits, 0}; }

/// How many draws each worker of a tile has made between two states, or -1 if over 10,000.
inline Counts drawsBetween(Chip before, Chip after, unsigned tile = 0) {
  Counts counts;
  for (unsigned worker = 0; worker < before.parameters().workers; ++worker) {
    Generator state = before.generator(tile, worker);
    const Generator goal = after.generator(tile, worker);
    int draws = 0;
    for (; draws <= 10000 && (state.s0 != goal.s0 || state.s1 != goal.s1); ++draws) state.draw();
    counts.push_back(draws > 10000 ? -1 : draws);
  }
  return counts;
}

/// The draws that `operation` takes from each worker of a seeded, one-tile chip.
template <typename Operation>
Counts drawsOf(const Parameters& parameters, Operation operation) {
  const Chip before = seededChip(parameters);
  Chip chip = before;
  operation(chip);
  return drawsBetween(before, chip);
}

inline constexpr Parameters kNearest{.tiles = 1};
inline constexpr Parameters kStochastic{.tiles = 1, .stochasticRounding = true};
inline constexpr Parameters kNanOnOverflow{.tiles = 1, .nanOnOverflow = true};

}  // namespace tilesim::golden
