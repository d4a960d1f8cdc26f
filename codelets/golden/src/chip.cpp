#include "tilesim/golden/chip.hpp"

#include <array>

namespace tilesim::golden {
namespace {

constexpr int kWarmUpDraws = 15;

std::uint64_t join(std::uint32_t low, std::uint32_t high) {
  return std::uint64_t{high} << 32 | low;
}

using Words = std::array<std::uint32_t, 4>;

Words wordsOf(const Seed& seed, Purpose purpose, unsigned tile, unsigned worker) {
  const auto low = static_cast<std::uint32_t>(seed.value);
  const auto high = static_cast<std::uint32_t>(seed.value >> 32);
  if (!seed.isMixed) {
    return {low, high, ((16 * tile) ^ 0xAAAAAAA0) | worker, seed.modifier ^ 0x55555555};
  }
  const unsigned stream = ((seed.replica * 65536 + tile) * 4 + static_cast<unsigned>(purpose)) * 8;
  return {low, high, stream + worker, seed.modifier};
}

std::uint32_t murmurFinaliser(std::uint32_t x) {
  x = (x ^ x >> 16) * 0x85EBCA6B;
  x = (x ^ x >> 13) * 0xC2B2AE35;
  return x ^ x >> 16;
}

/// Twice round the words, each taking in the one before it.
Words hashOf(Words words) {
  for (unsigned i = 0; i < 8; ++i)
    words[i % 4] = murmurFinaliser(words[i % 4] + words[(i + 3) % 4]);
  return words;
}

}  // namespace

Chip::Chip(const Parameters& parameters)
    : parameters_(parameters),
      generators_(std::size_t{parameters.tiles} * parameters.workers,
                  {0, 0, parameters.algorithm, parameters.stepsInADraw}) {}

Generator& Chip::generator(unsigned tile, unsigned worker) {
  return generators_.at(std::size_t{tile} * parameters_.workers + worker);
}

void Chip::setSeed(const Seed& seed) { setSeed(seed, Purpose::Rounding); }

void Chip::setSeed(const Seed& seed, Purpose purpose) {
  const bool hashes = seed.isMixed || parameters_.algorithm == Algorithm::Lfsr;
  for (unsigned tile = 0; tile < parameters_.tiles; ++tile) {
    for (unsigned worker = 0; worker < parameters_.workers; ++worker) {
      Generator& state = generator(tile, worker);
      Words words = wordsOf(seed, purpose, tile, worker);
      if (hashes) words = hashOf(words);
      state.s0 = join(words[0], words[1]);
      state.s1 = join(words[2], words[3]);
      for (int i = 0; i < kWarmUpDraws && !hashes; ++i) state.draw();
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
