#pragma once

#include <bit>
#include <chrono>
#include <cstdint>
#include <span>
#include <vector>

#include "bench/native_loops.hpp"

// What the benchmark has in common with the program that it runs under qemu.
namespace tilesim::bench {

inline constexpr std::size_t kTiles = 1472;
inline constexpr std::size_t kEven = kTiles * 12'288;
inline constexpr std::uint32_t kSeed = 42;

using NativeLoop = void (*)(const TileMapping&, std::span<const float>, std::span<float>);

inline void dropoutLoop(const TileMapping& shares, std::span<const float> in,
                        std::span<float> out) {
  nativeDropout(kSeed, shares, in, 0.8F, 1.25F, out);
}

inline void uniformLoop(const TileMapping& shares, std::span<const float> /*in*/,
                        std::span<float> out) {
  nativeUniform(kSeed, shares, 6, 2, out);
}

/// Uniform on [-4, 4], from a linear congruential generator that is quick even when emulated.
inline std::vector<float> inputValues(std::size_t elements) {
  std::vector<float> values(elements);
  std::uint64_t state = 1;
  for (float& value : values) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    value = static_cast<float>(static_cast<std::int32_t>(state >> 32)) * 0x1p-29F;
  }
  return values;
}

inline std::uint64_t checksumOf(std::span<const float> values) {
  std::uint64_t sum = 0;
  for (const float value : values) sum = sum * 31 + std::bit_cast<std::uint32_t>(value);
  return sum;
}

/// `work` returns how much it did.
template <typename Work>
double rateOf(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  const double amount = work();
  return amount / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace tilesim::bench
