// Whole operations on the simulated chip, against native loops and against each other.

#include <algorithm>
#include <cstring>
#include <functional>
#include <memory>
#include <sstream>

#include "bench/empty_clock.hpp"
#include "bench/native_loops.hpp"
#include "bench/race.hpp"
#include "support/process.hpp"
#include "tilesim/isa/error.hpp"
#include "tilesim/isa/half.hpp"
#include "tilesim/sim/checker.hpp"
#include "tilesim/sim/engine.hpp"
#include "tilesim/sim/float_mode.hpp"
#include "tilesim/sim/gfloat_cast.hpp"
#include "tilesim/sim/mapping.hpp"
#include "tilesim/sim/random.hpp"

namespace tilesim::bench {
namespace {

constexpr std::size_t kUneven = 18'000'001;
/// So short that the tiles spend most of the step apart, in their leftovers and last grains.
constexpr std::size_t kShort = kTiles * 67 + 1;

struct Operation {
  Type type;
  /// Gets the seed and the input, and returns the output.
  std::function<Tensor(Graph&, const Tensor&, const Tensor&, program::Sequence&)> build;
  /// The same as a native loop, where there is one.
  NativeLoop native = nullptr;
  FloatMode mode;
  /// A quicker one, which does as much work but makes other draws.
  NativeLoop singleStream = nullptr;
  /// The bytes that it reads and writes for an element.
  unsigned traffic = 0;
};

const Operation kDropout{
    Type::Float,
    [](Graph& graph, const Tensor& seed, const Tensor& x, program::Sequence& steps) {
      return dropout(graph, &seed, 0, x, x, 0.8, 1.25, steps);
    },
    dropoutLoop,
    {},
    singleStreamDropout,
    8};

const Operation kUniform{
    Type::Float,
    [](Graph& graph, const Tensor& seed, const Tensor& x, program::Sequence& steps) {
      return uniform(graph, &seed, 0, x, Type::Float, -1, 5, steps);
    },
    uniformLoop,
    {},
    singleStreamUniform,
    4};

Operation stochasticCastToE4m3fn(Type storage) {
  return {Type::Float,
          [storage](Graph& graph, const Tensor& seed, const Tensor& x, program::Sequence& steps) {
            GfloatCast cast({.format = parseFloatFormat("e4m3fn"), .storage = storage},
                            {RoundMode::SR});
            setSeed(graph, seed, 0, steps);
            cast.createCastOpParamsTensor(graph, steps);
            return cast.castNativeToGfloat(graph, x, steps);
          }};
}

const Operation kStochasticDropout{
    .type = Type::Half, .build = kDropout.build, .mode = {.stochasticRounding = true}};

/// The tiles differ in how often they draw again. Only stochastic halves branch on that at once.
Operation truncatedNormalOf(Type type, const FloatMode& mode = {}) {
  return {.type = type,
          .build =
              [](Graph& graph, const Tensor& seed, const Tensor& x, program::Sequence& steps) {
                return truncatedNormal(graph, &seed, 0, x, x.elementType(), 0, 1, 2, steps);
              },
          .mode = mode};
}

const Operation kTruncatedFloat = truncatedNormalOf(Type::Float);
const Operation kTruncatedHalf = truncatedNormalOf(Type::Half);
const Operation kTruncatedStochastic = truncatedNormalOf(Type::Half, {.stochasticRounding = true});

/// An operation on the whole chip, in a `Repeat`, as `tilesim run --repeat` builds it.
class Simulated {
 public:
  Simulated(const Operation& operation, std::size_t elements, const SimulationOptions& options,
            unsigned repeats = 4, const Target& target = {})
      : work_(static_cast<double>(elements) * repeats) {
    Graph graph(target);
    const Tensor seed = graph.addConstant(Type::UInt32, {2}, {kSeed, 0U});
    const Tensor input = graph.addVariable(operation.type, {elements});
    graph.setTileMapping(seed, 0);
    mapTensorLinearly(graph, input);
    program::Sequence steps;
    output_ = operation.build(graph, seed, input, steps);
    program::Sequence main;
    if (operation.mode != FloatMode{}) setFloatMode(graph, operation.mode, main);
    main.add(program::Repeat(repeats, steps));
    engine_ = std::make_shared<Engine>(graph, main, options);

    const std::vector<float> values = inputValues(elements);
    if (operation.type == Type::Float) {
      engine_->writeTensor(input, values);
    } else {
      std::vector<HalfBits> halves(elements);
      std::ranges::transform(values, halves.begin(), nearestHalf);
      engine_->writeTensor(input, halves);
    }
  }

  double operator()() const {
    engine_->run();
    return work_;
  }
  double tileCycles() const {
    return static_cast<double>(engine_->run().cycles(Phase::Compute) * Target().tiles);
  }
  void check() { checker_ = std::make_shared<Checker>(*engine_); }
  std::vector<float> output() const { return engine_->readTensor<float>(output_); }

 private:
  double work_;
  Tensor output_;
  std::shared_ptr<Checker> checker_;
  std::shared_ptr<Engine> engine_;
};

struct Native {
  Native(const Operation& what, std::size_t elements)
      : operation(what),
        shares(calcLinearTileMapping({}, Type::Float, elements)),
        input(inputValues(elements)),
        output(elements) {}

  /// The rate of the faster loop. The one with the chip's own draws comes last, and leaves its
  /// result.
  double operator()() {
    const auto rateWith = [this](NativeLoop loop) {
      return rateOf([&] {
        loop(shares, input, output);
        return static_cast<double>(output.size());
      });
    };
    const double singleStream = rateWith(operation.singleStream);
    return std::max(singleStream, rateWith(operation.native));
  }

  const Operation& operation;
  TileMapping shares;
  std::vector<float> input;
  std::vector<float> output;
};

void againstNative(benchmark::State& state, const Operation& operation, std::size_t elements,
                   unsigned vectorBits = 0) {
  if (!hasVectors(state, vectorBits)) return;
  const Simulated simulated(operation, elements, {.vectorBits = vectorBits, .threads = 1});
  Native native(operation, elements);
  race(state, timed(simulated), std::ref(native));
  if (simulated.output() != native.output) state.SkipWithError("the two results differ");
}

void againstNativeDropout(benchmark::State& state, const Operation& operation,
                          unsigned vectorBits = 0) {
  if (!hasVectors(state, vectorBits)) return;
  Native native(kDropout, kEven);
  race(state, timed(Simulated(operation, kEven, {.vectorBits = vectorBits, .threads = 1})),
       std::ref(native));
}

/// The most that memory allows: the C library's copy, or for an operation with no input its fill.
void againstMemory(benchmark::State& state, const Operation& operation) {
  Native arrays(operation, kEven);
  race(state, timed(Simulated(operation, kEven, {.threads = 1})), timed([&] {
         const std::size_t bytes = kEven * sizeof(float);
         operation.traffic > sizeof(float)
             ? std::memcpy(arrays.output.data(), arrays.input.data(), bytes)
             : std::memset(arrays.output.data(), 1, bytes);
         benchmark::ClobberMemory();
         return static_cast<double>(kEven);
       }));
}

/// The ratio is how many times slower dropout is for being watched, or for other hardware.
struct Variation {
  bool profile = false;
  bool check = false;
  std::string_view key;
  std::int64_t value = 0;
  FloatMode mode;
};

void plainAgainstVaried(benchmark::State& state, const Variation& variation) {
  Operation operation = kDropout;
  operation.mode = variation.mode;
  Target target;
  if (!variation.key.empty()) target.set(variation.key, variation.value);
  Simulated varied(operation, kEven, {.threads = 1, .profile = variation.profile}, 4, target);
  if (variation.check) varied.check();
  race(state, timed(Simulated(kDropout, kEven, {.threads = 1})), timed(varied));
}

bool hasQemu(benchmark::State& state) {
  if (!std::string_view(TILESIM_EMULATED_LOOPS).empty()) return true;
  state.SkipWithError("skipped: configure with qemu-user and g++-riscv64-linux-gnu installed");
  return false;
}

struct Emulated {
  double rate = 0;
  std::uint64_t checksum = 0;
};

/// The native loops again, compiled for RISC-V. They time themselves, so starting qemu does not
/// count.
Emulated emulate(const std::string& name) {
  const ProcessResult result =
      runProcess({TILESIM_QEMU, TILESIM_EMULATED_LOOPS, name},
                 {.outputBytes = 4096, .memoryBytes = std::size_t{4} << 30, .cpuSeconds = 600});
  if (!result.succeeded) throw Error("qemu failed: " + result.errors);
  Emulated emulated;
  std::istringstream(result.output) >> emulated.rate >> emulated.checksum;
  return emulated;
}

void againstQemu(benchmark::State& state, const Operation& operation, const std::string& name,
                 unsigned vectorBits = 0) {
  if (!hasQemu(state) || !hasVectors(state, vectorBits)) return;
  const Simulated simulated(operation, kEven, {.vectorBits = vectorBits, .threads = 1});
  Emulated last;
  race(state, timed(simulated), [&] { return (last = emulate(name)).rate; });
  if (checksumOf(simulated.output()) != last.checksum)
    state.SkipWithError("the two results differ");
}

/// A lone tile has nobody to share its vectors with.
void oneTileAgainstQemu(benchmark::State& state, const Operation& operation,
                        const std::string& name) {
  if (!hasQemu(state)) return;
  race(state, timed(Simulated(operation, kEven / kTiles, {.threads = 1}, 100, {.tiles = 1})),
       [&] { return emulate(name).rate; });
}

void twoThreadsAgainstOne(benchmark::State& state, const Operation& operation,
                          std::size_t elements) {
  race(state, timed(Simulated(operation, elements, {.threads = 2})),
       timed(Simulated(operation, elements, {.threads = 1})));
}

void lockStepAgainstScalar(benchmark::State& state, const Operation& operation,
                           std::size_t elements = kEven / 8) {
  race(state, timed(Simulated(operation, elements, {.threads = 1}, 1)),
       timed(Simulated(operation, elements, {.lockStep = false, .threads = 1}, 1)));
}

/// In tile-cycles.
void clockedAgainstEmptyMethods(benchmark::State& state, const Operation& operation) {
  constexpr unsigned kEmptyCycles = 20'000;
  SimulationOptions options;
  for (unsigned tile = 0; tile < Target().tiles; ++tile) options.clocked.push_back(TileId{tile});
  const Simulated simulated(operation, kEven / 4, options, 1);
  race(state, timed([&] { return simulated.tileCycles(); }), timed([] {
         runEmptyMethods(kEmptyCycles);
         return static_cast<double>(kEmptyCycles) * Target().tiles;
       }));
}

/// No race: commands.py runs this as a whole command. Every step is a compute set of its own.
void chainOfSteps(benchmark::State& state) {
  while (state.KeepRunning()) {
    Graph graph;
    Tensor x = graph.addVariable(Type::Float, {kTiles * 64});
    mapTensorLinearly(graph, x);
    program::Sequence steps;
    for (std::int64_t i = 0; i < state.range(); ++i)
      x = dropout(graph, nullptr, 0, x, x, 0.8, 1.25, steps);
    Engine(graph, steps, {.threads = 1}).run();
  }
}

RACE(againstNative, dropout_even, kDropout, kEven);
RACE(againstNative, dropout_uneven, kDropout, kUneven);
RACE(againstNative, uniform_even, kUniform, kEven);
RACE(againstNative, uniform_uneven, kUniform, kUneven);
RACE(againstNative, dropout_256_bits, kDropout, kEven, 256);
RACE(againstNative, uniform_256_bits, kUniform, kEven, 256);
RACE(againstQemu, dropout, kDropout, "dropout");
RACE(againstQemu, uniform, kUniform, "uniform");
RACE(againstQemu, dropout_256_bits, kDropout, "dropout", 256);
RACE(againstQemu, uniform_256_bits, kUniform, "uniform", 256);
RACE(oneTileAgainstQemu, dropout, kDropout, "dropout");
RACE(oneTileAgainstQemu, uniform, kUniform, "uniform");
RACE(againstMemory, dropout, kDropout);
RACE(againstMemory, uniform, kUniform);
RACE(plainAgainstVaried, profile, {.profile = true});
RACE(plainAgainstVaried, check, {.check = true});
RACE(plainAgainstVaried, traps, {.mode = {.trapInvalid = true}});
RACE(plainAgainstVaried, rmask_bits, {.key = "rmask.bits", .value = 8});
RACE(plainAgainstVaried, xoroshiro128_plus, {.key = "generator.kind", .value = 1});
RACE(plainAgainstVaried, lfsr, {.key = "generator.kind", .value = 2});
RACE(againstNativeDropout, e4m3fn_values, stochasticCastToE4m3fn(Type::Float));
RACE(againstNativeDropout, e4m3fn_codes, stochasticCastToE4m3fn(Type::UInt8));
RACE(againstNativeDropout, e4m3fn_values_256_bits, stochasticCastToE4m3fn(Type::Float), 256);
RACE(againstNativeDropout, e4m3fn_codes_256_bits, stochasticCastToE4m3fn(Type::UInt8), 256);
RACE(twoThreadsAgainstOne, dropout_even, kDropout, kEven);
RACE(twoThreadsAgainstOne, dropout_uneven, kDropout, kUneven);
RACE(twoThreadsAgainstOne, uniform_even, kUniform, kEven);
RACE(twoThreadsAgainstOne, uniform_uneven, kUniform, kUneven);
RACE(lockStepAgainstScalar, dropout, kDropout);
RACE(lockStepAgainstScalar, dropout_half_stochastic, kStochasticDropout);
RACE(lockStepAgainstScalar, truncated_normal_float, kTruncatedFloat);
RACE(lockStepAgainstScalar, truncated_normal_half, kTruncatedHalf);
RACE(lockStepAgainstScalar, truncated_normal_half_stochastic, kTruncatedStochastic);
RACE(lockStepAgainstScalar, truncated_normal_half_stochastic_short, kTruncatedStochastic, kShort);
RACE(clockedAgainstEmptyMethods, dropout, kDropout);
RACE(clockedAgainstEmptyMethods, uniform, kUniform);
BENCHMARK(chainOfSteps)->Arg(50)->Arg(500)->Iterations(1)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace tilesim::bench

BENCHMARK_MAIN();
