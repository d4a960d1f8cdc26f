#include "tilesim/golden/chip.hpp"

namespace tilesim::golden {
namespace {

constexpr int kWarmUpDraws = 15;

std::uint64_t join(std::uint32_t low, std::uint32_t high) {
  return std::uint64_t{high} << 32 | low;
}

}  // namespace

Chip::Chip(const Parameters& parameters)
    : parameters_(parameters),
      generators_(std::size_t{parameters.tiles} * parameters.workers,
                  {0, 0, parameters.algorithm, parameters.stepsInADraw}) {}

Generator& Chip::generator(unsigned tile, unsigned worker) {
  return generators_.at(std::size_t{tile} * parameters_.workers + worker);
}

void Chip::setSeed(const Seed& seed) {
  for (unsigned tile = 0; tile < parameters_.tiles; ++tile) {
    for (unsigned worker = 0; worker < parameters_.workers; ++worker) {
      Generator& state = generator(tile, worker);
      state.s0 = seed.value;
      state.s1 = join(((16 * tile) ^ 0xAAAAAAA0) | worker, seed.modifier ^ 0x55555555);
      for (int i = 0; i < kWarmUpDraws; ++i) state.draw();
    }
  }
}

std::vector<std::uint32_t> Chip::getHwSeeds() const {
  std::vector<std::uint32_t> words;
  for (const Generator& state : generators_) {
    for (const std::uint64_t word : {state.s0, state.s0 >> 32, state.s1, state.s1 >> 32}) {
      words.push_back(static_cast<std::uint32_t>(word));
    }
  }
  return words;
}

void Chip::setHwSeeds(std::span<const std::uint32_t> words) {
  for (Generator& state : generators_) {
    state.s0 = join(words[0], words[1]);
    state.s1 = join(words[2], words[3]);
    words = words.subspan(4);
  }
}

}  // namespace tilesim::golden
