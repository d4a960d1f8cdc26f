// The MACs that lock step simulates in a second, against those that a scalar loop computes; and the
// cycles of whole matrix products.

#include <array>
#include <cmath>
#include <random>

#include <fmt/core.h>

#include "bench/race.hpp"
#include "support/shape.hpp"
#include "tilesim/isa/assembler.hpp"
#include "tilesim/isa/half.hpp"
#include "tilesim/model/simulation.hpp"
#include "tilesim/sim/engine.hpp"
#include "tilesim/sim/mapping.hpp"
#include "tilesim/sim/matmul.hpp"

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

enum class Operands : bool { Preferred, RowMajor };

/// From an empty graph to the result on the host.
struct WholeProduct {
  WholeProduct(Type operandType, Type partials, Shape xShape, Shape yShape,
               Operands layout = Operands::Preferred)
      : type(operandType),
        options{partials},
        shapes{std::move(xShape), std::move(yShape)},
        operands(layout) {
    std::mt19937 random(kSeed);
    std::normal_distribution<float> normal;
    for (const std::size_t side : {0, 1}) {
      for (std::size_t i = 0; i < countElements(shapes[side]); ++i) {
        const std::uint64_t bits =
            type == Type::Quarter ? 0x30 + (random() & 0x8F) : Scalar(normal(random)).bitsAs(type);
        for (unsigned byte = 0; byte < sizeOf(type); ++byte) {
          bytes[side].push_back(static_cast<std::byte>(bits >> 8 * byte));
        }
      }
    }
  }

  Tensor addOperand(Graph& graph, MatmulSide side) const {
    if (operands == Operands::Preferred) {
      return addMatmulInput(graph, side, type, shapes[0], shapes[1], options);
    }
    Tensor operand = graph.addVariable(type, shapes[side == MatmulSide::X ? 0 : 1]);
    mapTensorLinearly(graph, operand);
    return operand;
  }

  Cycles run(unsigned threads) const {
    Graph graph({.generation = type == Type::Quarter ? Generation::Ipu21 : Generation::Ipu2});
    const Tensor x = addOperand(graph, MatmulSide::X);
    const Tensor y = addOperand(graph, MatmulSide::Y);
    program::Sequence program;
    const Tensor product = matmul(graph, x, y, program, options);
    Engine engine(graph, program, {.threads = threads});
    engine.writeTensor(x, bytes[0]);
    engine.writeTensor(y, bytes[1]);
    const Cycles cycles = engine.run().cycles();
    benchmark::DoNotOptimize(engine.readTensor<std::uint8_t>(product));
    return cycles;
  }

  Type type;
  MatmulOptions options;
  std::array<Shape, 2> shapes;
  Operands operands;
  std::array<std::vector<std::byte>, 2> bytes;
};

/// Only the product's own MACs count, and not those of its padding. `peak` is a tile's, in a cycle.
void matmulShareOfPeak(benchmark::State& state, Type type, Type partials, double peak,
                       Operands operands) {
  const auto n = static_cast<std::size_t>(state.range());
  const WholeProduct product(type, partials, {n, n}, {n, n}, operands);
  double cycles = 0;
  while (state.KeepRunning()) cycles = static_cast<double>(product.run(0));
  state.SetLabel(fmt::format("{} cycles, {:.1f}% of peak", cycles,
                             100 * std::pow(n, 3) / (cycles * kTiles * peak)));
}

#define SHARE_OF_PEAK(...)                          \
  BENCHMARK_CAPTURE(matmulShareOfPeak, __VA_ARGS__) \
      ->Arg(1024)                                   \
      ->Arg(2048)                                   \
      ->Iterations(1)                               \
      ->Unit(benchmark::kMillisecond)

SHARE_OF_PEAK(half, Type::Half, Type::Half, 64, Operands::Preferred);
SHARE_OF_PEAK(half_row_major, Type::Half, Type::Half, 64, Operands::RowMajor);
SHARE_OF_PEAK(half_float_partials, Type::Half, Type::Float, 32, Operands::Preferred);
SHARE_OF_PEAK(float, Type::Float, Type::Float, 16, Operands::Preferred);
SHARE_OF_PEAK(fp8, Type::Quarter, Type::Half, 128, Operands::Preferred);

void matmulAgainstTripleLoop(benchmark::State& state, Type type, Type partials) {
  constexpr std::size_t kSize = 1024;
  const WholeProduct simulated(type, partials, {kSize, kSize}, {kSize, kSize});
  const std::vector<float> values = inputValues(kSize * kSize);
  std::vector<float> product(values.size());
  race(state, timed([&] {
         simulated.run(1);
         return std::pow(kSize, 3);
       }),
       timed([&] {
         tripleLoop(values.data(), values.data(), product.data(), kSize);
         return std::pow(kSize, 3);
       }));
}

RACE(matmulAgainstTripleLoop, half, Type::Half, Type::Half);
RACE(matmulAgainstTripleLoop, half_float_partials, Type::Half, Type::Float);
RACE(matmulAgainstTripleLoop, float, Type::Float, Type::Float);

void smallMatmul(benchmark::State& state, const Shape& x, const Shape& y) {
  const WholeProduct product(Type::Half, Type::Float, x, y, Operands::RowMajor);
  state.SetLabel(fmt::format("{} cycles", product.run(1)));  // That also assembles the code.
  while (state.KeepRunning()) product.run(1);
}

RACE(smallMatmul, layer, Shape({64, 32}), Shape({32, 16}));
RACE(smallMatmul, attention, Shape({8, 4, 32, 16}), Shape({8, 4, 16, 32}));

}  // namespace
}  // namespace tilesim::bench
