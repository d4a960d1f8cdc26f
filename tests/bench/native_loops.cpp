#include "bench/native_loops.hpp"

#include <array>
#include <bit>

#include "tilesim/isa/generator.hpp"

namespace tilesim::bench {
namespace {

constexpr unsigned kWorkers = 6;

/// Sets `out[i] = element(i, its 32 random bits)`.
template <typename Element>
void generate(std::uint64_t seed, const TileMapping& shares, std::span<float> out,
              Element element) {
  for (unsigned tile = 0; tile < shares.size(); ++tile) {
    std::array<GeneratorState, kWorkers> states;
    for (unsigned worker = 0; worker < kWorkers; ++worker) {
      states[worker] = {seed, 0x55555555'00000000U | (16 * tile ^ 0xAAAAAAA0) | worker};
      for (unsigned i = 0; i < 15; ++i) draw(states[worker]);
    }
    for (const auto [begin, end] : shares[tile]) {
      unsigned worker = 0;
      std::size_t i = begin;
      for (; i + 2 <= end; i += 2, worker = worker + 1 == kWorkers ? 0 : worker + 1) {
        const std::uint64_t bits = draw(states[worker]).r0;
        out[i] = element(i, static_cast<std::uint32_t>(bits));
        out[i + 1] = element(i + 1, static_cast<std::uint32_t>(bits >> 32));
      }
      if (i < end) out[i] = element(i, static_cast<std::uint32_t>(draw(states[worker]).r0));
    }
  }
}

template <typename Element>
void generateInOneStream(std::span<float> out, Element element) {
  GeneratorState state{1, 2};
  for (std::size_t i = 0; i + 2 <= out.size(); i += 2) {
    const std::uint64_t bits = draw(state).r0;
    out[i] = element(i, static_cast<std::uint32_t>(bits));
    out[i + 1] = element(i + 1, static_cast<std::uint32_t>(bits >> 32));
  }
}

/// With a mask, since a branch would be mispredicted and flatter the simulator.
auto droppedOut(std::span<const float> in, float keep, float scale) {
  const auto threshold = static_cast<std::uint32_t>(keep * 65536);
  return [=](std::size_t i, std::uint32_t bits) {
    const std::uint32_t mask = -static_cast<std::uint32_t>((bits & 0xFFFF) < threshold);
    return std::bit_cast<float>(std::bit_cast<std::uint32_t>(in[i]) & mask) * scale;
  };
}

}  // namespace

void nativeDropout(std::uint64_t seed, const TileMapping& shares, std::span<const float> in,
                   float keep, float scale, std::span<float> out) {
  generate(seed, shares, out, droppedOut(in, keep, scale));
}

void nativeUniform(std::uint64_t seed, const TileMapping& shares, float scale, float offset,
                   std::span<float> out) {
  generate(seed, shares, out, [=](std::size_t /*i*/, std::uint32_t bits) {
    const auto centred = static_cast<float>(2 * std::int64_t{bits} + 1 - (std::int64_t{1} << 32));
    return centred * 0x1p-33F * scale + offset;
  });
}

void singleStreamDropout(const TileMapping& /*shares*/, std::span<const float> in,
                         std::span<float> out) {
  generateInOneStream(out, droppedOut(in, 0.8F, 1.25F));
}

/// It rounds twice where the chip rounds once, which is quicker.
void singleStreamUniform(const TileMapping& /*shares*/, std::span<const float> /*in*/,
                         std::span<float> out) {
  generateInOneStream(out, [](std::size_t /*i*/, std::uint32_t bits) {
    return (static_cast<float>(static_cast<std::int32_t>(bits)) * 0x1p-32F + 0x1p-33F) * 6 + 2;
  });
}

}  // namespace tilesim::bench
