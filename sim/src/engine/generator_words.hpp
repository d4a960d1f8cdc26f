#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tilesim/sim/engine.hpp"

// The host reads and writes the states of all generators directly, in the order of `getHwSeeds`.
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

}  // namespace tilesim
