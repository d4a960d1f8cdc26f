#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tilesim/isa/rounding.hpp"
#include "tilesim/sim/engine.hpp"
#include "tilesim/sim/float_mode.hpp"

// What a chip carries from one program to the next: its generators, in the order of `getHwSeeds`,
// and its float mode. The host reads and writes them directly.
namespace tilesim {

inline constexpr unsigned kStateWords = 4;

inline std::vector<std::uint32_t> generatorWords(Engine& engine, const Target& target) {
  std::vector<std::uint32_t> words;
  for (unsigned tile = 0; tile < target.tiles; ++tile) {
    for (unsigned worker = 0; worker < target.workers; ++worker) {
      const GeneratorState state = engine.tile(TileId{tile}).generator(workerId(worker));
      for (unsigned n = 0; n < kStateWords; ++n) words.push_back(state.word(n));
    }
  }
  return words;
}

inline void setGeneratorWords(Engine& engine, const Target& target,
                              std::span<const std::uint32_t> words) {
  const auto join = [&](unsigned low) { return std::uint64_t{words[low + 1]} << 32 | words[low]; };
  for (unsigned tile = 0; tile < target.tiles; ++tile) {
    for (unsigned worker = 0; worker < target.workers; ++worker) {
      engine.tile(TileId{tile}).setGenerator(workerId(worker), {join(0), join(2)});
      words = words.subspan(kStateWords);
    }
  }
}

/// As $FP_CTL holds it.
constexpr std::uint32_t controlWordOf(const FloatMode& mode) {
  return (mode.stochasticRounding ? kFpStochasticRounding : 0) |
         (mode.nanOnOverflow ? kFpNanOnOverflow : 0) | (mode.trapInvalid ? kInvalid : 0) |
         (mode.trapDivideByZero ? kDivideByZero : 0) | (mode.trapOverflow ? kOverflow : 0);
}

inline void setControlWord(Engine& engine, const Target& target, std::uint32_t word) {
  for (unsigned tile = 0; tile < target.tiles; ++tile) {
    engine.tile(TileId{tile}).reg(ContextId::Supervisor, reg::kFpControl) = word;
  }
}

}  // namespace tilesim
