// The MACs that lock step simulates in a second, against those that a scalar loop computes.

#include <cmath>
#include <random>

#include <fmt/core.h>

#include "bench/race.hpp"
#include "tilesim/isa/assembler.hpp"
#include "tilesim/model/simulation.hpp"

namespace tilesim::bench {
namespace {

constexpr unsigned kBlocks = 16;  // Of 16 by 16 weights.
constexpr unsigned kRows = 64;    // That a worker streams past each block.
constexpr Address kInputs = 0x60000;
constexpr Address kPartials = 0x80000;
constexpr Address kResults = 0x88000;
constexpr Address kWeights = 0x90000;

/// The inner loop of a matrix product, with all three memory ports busy in every slot.
Program streamingProgram() {
  const Source source{"stream.S",
                      R"(
      .supervisor
      put $CCCSLOAD, $m0; setzi $m1, stream; setzi $m2, BLOCKS - 1
    1:.set WORD, 0; .rept 32; ld128putcs WORD; .set WORD, WORD + 2; .endr
      runall $m1, $m0, 0; sync 2; brnzdec $m2, 1b
      sync 3
      .worker; .align 8
    stream:
      get $m0, $WSR; mul $m0, $m0, 32 * ROWS
      setzi $m1, INPUTS; setzi $m2, PARTIALS; setzi $m3, RESULTS
      add $m1, $m1, $m0; add $m2, $m2, $m0; add $m3, $m3, $m0
      tapack $m0:1, $m1, $m2, $m3
      ld2x64pace $a0:1, $a2:3, $m0:1+=, $mzero, 0
      { rpt ROWS, 3; fnop }
      .irp phase, 0, 1, 2, 3
      { ld2xst64pace $a0:3, $a4:5, $m0:1+=, $mzero, 0; f16v4hihov4amp $a4:5, $a0:1, $a2:3, 24 + \phase }
      .endr
      exitz $mzero)",
                      {{"BLOCKS", kBlocks},
                       {"ROWS", kRows},
                       {"INPUTS", kInputs},
                       {"PARTIALS", kPartials},
                       {"RESULTS", kResults}}};
  return assemble({&source, 1});
}

/// Inputs, partials and weights are normally distributed halves, different on every tile.
Contender matrixUnit(unsigned vectorBits, double deviation) {
  const Target target{.tiles = 128};
  const auto chip = std::make_shared<Simulation>(
      target, SimulationOptions{.vectorBits = vectorBits, .threads = 1});
  chip->load(std::make_shared<const Program>(streamingProgram()));

  std::mt19937 random(kSeed);
  std::normal_distribution<double> normal(0, deviation);
  std::vector<HalfBits> halves(std::size_t{16} * kRows * target.workers);
  Schedule schedule{.supersteps = {{}}, .order = {SuperstepId{0}}};
  for (unsigned tile = 0; tile < target.tiles; ++tile) {
    schedule.supersteps[0].launches.push_back({TileId{tile}, kWeights});
    for (const Address address : {kInputs, kPartials, kWeights}) {
      for (HalfBits& half : halves) half = nearestHalf(normal(random));
      chip->tile(TileId{tile}).write(address, std::as_bytes(std::span(halves)));
    }
  }
  return timed([=] { return static_cast<double>(chip->run(schedule).matrix.macs); });
}

/// Of the orders of the three loops, this is the quickest: no addition waits for the one before.
[[gnu::noipa]] void tripleLoop(const float* x, const float* y, float* product, std::size_t n) {
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t k = 0; k < n; ++k) {
      const float factor = x[i * n + k];
      for (std::size_t j = 0; j < n; ++j) product[i * n + j] += factor * y[k * n + j];
    }
  }
}

void ampAgainstTripleLoop(benchmark::State& state, unsigned vectorBits, double deviation) {
  if (!hasVectors(state, vectorBits)) return;
  constexpr std::size_t kSize = 256;
  const std::vector<float> values = inputValues(kSize * kSize);
  std::vector<float> product(values.size());
  race(state, matrixUnit(vectorBits, deviation), timed([&] {
         tripleLoop(values.data(), values.data(), product.data(), kSize);
         return std::pow(kSize, 3);
       }));
}

RACE(ampAgainstTripleLoop, widest, 0, 1);
RACE(ampAgainstTripleLoop, small_values, 0, 1e-3);
RACE(ampAgainstTripleLoop, large_values, 0, 30);
RACE(ampAgainstTripleLoop, 256_bits, 256, 1);

}  // namespace
}  // namespace tilesim::bench
