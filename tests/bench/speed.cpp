// Each benchmark times two things in turn and reports the median ratio of their rates, which holds
// up on a busy host where the rates themselves do not.

#include <algorithm>
#include <functional>
#include <memory>
#include <sstream>

#include <benchmark/benchmark.h>

#include "bench/empty_clock.hpp"
#include "bench/native_loops.hpp"
#include "bench/workload.hpp"
#include "support/process.hpp"
#include "tilesim/isa/error.hpp"
#include "tilesim/isa/half.hpp"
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

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// Does some work, and returns its rate.
using Contender = std::function<double()>;

/// `work` returns how much it did.
template <typename Work>
Contender timed(const Work& work) {
  return [work] { return rateOf(work); };
}

void race(benchmark::State& state, const Contender& subject, const Contender& baseline) {
  subject();  // The first run touches memory for the first time.
  baseline();
  std::vector<double> subjects;
  std::vector<double> baselines;
  std::vector<double> ratios;
  while (state.KeepRunning()) {
    subjects.push_back(subject());
    baselines.push_back(baseline());
    ratios.push_back(subjects.back() / baselines.back());
  }
  state.counters = {{"subject/s", median(subjects)},
                    {"baseline/s", median(baselines)},
                    {"ratio", median(ratios)}};
}

struct Operation {
  Type type;
  /// Gets the seed and the input, and returns the output.
  std::function<Tensor(Graph&, const Tensor&, const Tensor&, program::Sequence&)> build;
  /// The same as a native loop, where there is one.
  NativeLoop native = nullptr;
  FloatMode mode;
};

const Operation kDropout{
    Type::Float,
    [](Graph& graph, const Tensor& seed, const Tensor& x, program::Sequence& steps) {
      return dropout(graph, &seed, 0, x, x, 0.8, 1.25, steps);
    },
    dropoutLoop};

const Operation kUniform{
    Type::Float,
    [](Graph& graph, const Tensor& seed, const Tensor& x, program::Sequence& steps) {
      return uniform(graph, &seed, 0, x, Type::Float, -1, 5, steps);
    },
    uniformLoop};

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
            unsigned repeats = 4)
      : work_(static_cast<double>(elements) * repeats) {
    Graph graph;
    const Tensor seed = graph.addConstant(Type::UInt32, {2}, {kSeed, 0U});
    const Tensor input = graph.addVariable(operation.type, {elements});
    graph.setTileMapping(seed, 0);
    mapTensorLinearly(graph, input);
    program::Sequence steps;
    output_ = operation.build(graph, seed, input, steps);
    program::Sequence main;
    if (operation.mode.stochasticRounding) setFloatMode(graph, operation.mode, main);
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
  std::vector<float> output() const { return engine_->readTensor<float>(output_); }

 private:
  double work_;
  Tensor output_;
  std::shared_ptr<Engine> engine_;
};

struct Native {
  Native(const Operation& what, std::size_t elements)
      : operation(what),
        shares(calcLinearTileMapping({}, Type::Float, elements)),
        input(inputValues(elements)),
        output(elements) {}

  double operator()() {
    operation.native(shares, input, output);
    return static_cast<double>(output.size());
  }

  const Operation& operation;
  TileMapping shares;
  std::vector<float> input;
  std::vector<float> output;
};

bool hasVectors(benchmark::State& state, unsigned bits) {
  if (bits == 0 || std::ranges::count(vectorWidths(), bits) != 0) return true;
  state.SkipWithError("skipped: this host has no vectors of that width");
  return false;
}

void againstNative(benchmark::State& state, const Operation& operation, std::size_t elements,
                   unsigned vectorBits = 0) {
  if (!hasVectors(state, vectorBits)) return;
  const Simulated simulated(operation, elements, {.vectorBits = vectorBits, .threads = 1});
  Native native(operation, elements);
  race(state, timed(simulated), timed(std::ref(native)));
  if (simulated.output() != native.output) state.SkipWithError("the two results differ");
}

void againstNativeDropout(benchmark::State& state, const Operation& operation,
                          unsigned vectorBits = 0) {
  if (!hasVectors(state, vectorBits)) return;
  Native native(kDropout, kEven);
  race(state, timed(Simulated(operation, kEven, {.vectorBits = vectorBits, .threads = 1})),
       timed(std::ref(native)));
}

/// The native loop again, compiled for RISC-V. It times itself, so starting qemu does not count.
void againstQemu(benchmark::State& state, const Operation& operation, const std::string& name,
                 unsigned vectorBits = 0) {
  if (std::string_view(TILESIM_EMULATED_LOOPS).empty()) {
    return state.SkipWithError(
        "skipped: configure with qemu-user and g++-riscv64-linux-gnu installed");
  }
  if (!hasVectors(state, vectorBits)) return;
  const Simulated simulated(operation, kEven, {.vectorBits = vectorBits, .threads = 1});
  std::uint64_t checksum = 0;
  race(state, timed(simulated), [&] {
    const ProcessResult result =
        runProcess({TILESIM_QEMU, TILESIM_EMULATED_LOOPS, name},
                   {.outputBytes = 4096, .memoryBytes = std::size_t{4} << 30, .cpuSeconds = 600});
    if (!result.succeeded) throw Error("qemu failed: " + result.errors);
    double rate = 0;
    std::istringstream(result.output) >> rate >> checksum;
    return rate;
  });
  if (checksumOf(simulated.output()) != checksum) state.SkipWithError("the two results differ");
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

#define RACE(...) BENCHMARK_CAPTURE(__VA_ARGS__)->Iterations(11)->Unit(benchmark::kMillisecond)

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
