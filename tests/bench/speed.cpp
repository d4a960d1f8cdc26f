// Each benchmark times two things in turn and reports the median ratio of their rates, which holds
// up on a busy host where the rates themselves do not.

#include <algorithm>
#include <chrono>
#include <functional>
#include <memory>
#include <random>

#include <benchmark/benchmark.h>

#include "bench/empty_clock.hpp"
#include "bench/native_loops.hpp"
#include "tilesim/isa/half.hpp"
#include "tilesim/sim/engine.hpp"
#include "tilesim/sim/float_mode.hpp"
#include "tilesim/sim/gfloat_cast.hpp"
#include "tilesim/sim/mapping.hpp"
#include "tilesim/sim/random.hpp"

namespace tilesim::bench {
namespace {

constexpr std::size_t kEven = std::size_t{1472} * 12'288;
constexpr std::size_t kUneven = 18'000'001;
/// So short that the tiles spend most of the step apart, in their leftovers and last grains.
constexpr std::size_t kShort = std::size_t{1472} * 67 + 1;
constexpr std::uint32_t kSeed = 42;

/// Does some work, and returns how much.
using Contender = std::function<double()>;

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

double rateOf(const Contender& contender) {
  const auto start = std::chrono::steady_clock::now();
  const double work = contender();
  return work / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void race(benchmark::State& state, const Contender& subject, const Contender& baseline) {
  subject();  // The first run touches memory for the first time.
  baseline();
  std::vector<double> subjects;
  std::vector<double> baselines;
  std::vector<double> ratios;
  while (state.KeepRunning()) {
    subjects.push_back(rateOf(subject));
    baselines.push_back(rateOf(baseline));
    ratios.push_back(subjects.back() / baselines.back());
  }
  state.counters = {{"subject/s", median(subjects)},
                    {"baseline/s", median(baselines)},
                    {"ratio", median(ratios)}};
}

std::vector<float> inputValues(std::size_t elements) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> distribution(-4, 4);
  std::vector<float> values(elements);
  std::ranges::generate(values, [&] { return distribution(random); });
  return values;
}

struct Operation {
  Type type;
  /// Gets the seed and the input, and returns the output.
  std::function<Tensor(Graph&, const Tensor&, const Tensor&, program::Sequence&)> build;
  /// The same as a native loop, where there is one.
  std::function<void(const TileMapping&, std::span<const float>, std::span<float>)> native;
  FloatMode mode;
};

const Operation kDropout{
    Type::Float,
    [](Graph& graph, const Tensor& seed, const Tensor& x, program::Sequence& steps) {
      return dropout(graph, &seed, 0, x, x, 0.8, 1.25, steps);
    },
    [](const TileMapping& shares, std::span<const float> in, std::span<float> out) {
      nativeDropout(kSeed, shares, in, 0.8F, 1.25F, out);
    }};

const Operation kUniform{
    Type::Float,
    [](Graph& graph, const Tensor& seed, const Tensor& x, program::Sequence& steps) {
      return uniform(graph, &seed, 0, x, Type::Float, -1, 5, steps);
    },
    [](const TileMapping& shares, std::span<const float> /*in*/, std::span<float> out) {
      nativeUniform(kSeed, shares, 6, 2, out);
    }};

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

void againstNative(benchmark::State& state, const Operation& operation, std::size_t elements,
                   unsigned vectorBits = 0) {
  if (vectorBits != 0 && std::ranges::count(vectorWidths(), vectorBits) == 0) {
    return state.SkipWithError("this host has no vectors of that width");
  }
  const Simulated simulated(operation, elements, {.vectorBits = vectorBits, .threads = 1});
  Native native(operation, elements);
  race(state, simulated, std::ref(native));
  if (simulated.output() != native.output) state.SkipWithError("the two results differ");
}

void againstNativeDropout(benchmark::State& state, const Operation& operation) {
  Native native(kDropout, kEven);
  race(state, Simulated(operation, kEven, {.threads = 1}), std::ref(native));
}

void twoThreadsAgainstOne(benchmark::State& state, const Operation& operation,
                          std::size_t elements) {
  race(state, Simulated(operation, elements, {.threads = 2}),
       Simulated(operation, elements, {.threads = 1}));
}

void lockStepAgainstScalar(benchmark::State& state, const Operation& operation,
                           std::size_t elements = kEven / 8) {
  race(state, Simulated(operation, elements, {.threads = 1}, 1),
       Simulated(operation, elements, {.lockStep = false, .threads = 1}, 1));
}

/// In tile-cycles.
void clockedAgainstEmptyMethods(benchmark::State& state, const Operation& operation) {
  constexpr unsigned kEmptyCycles = 20'000;
  SimulationOptions options;
  for (unsigned tile = 0; tile < Target().tiles; ++tile) options.clocked.push_back(TileId{tile});
  const Simulated simulated(operation, kEven / 4, options, 1);
  race(
      state, [&] { return simulated.tileCycles(); },
      [] {
        runEmptyMethods(kEmptyCycles);
        return static_cast<double>(kEmptyCycles) * Target().tiles;
      });
}

#define RACE(...) BENCHMARK_CAPTURE(__VA_ARGS__)->Iterations(11)->Unit(benchmark::kMillisecond)

RACE(againstNative, dropout_even, kDropout, kEven);
RACE(againstNative, dropout_uneven, kDropout, kUneven);
RACE(againstNative, uniform_even, kUniform, kEven);
RACE(againstNative, uniform_uneven, kUniform, kUneven);
RACE(againstNative, dropout_256_bits, kDropout, kEven, 256);
RACE(againstNative, uniform_256_bits, kUniform, kEven, 256);
RACE(againstNativeDropout, e4m3fn_values, stochasticCastToE4m3fn(Type::Float));
RACE(againstNativeDropout, e4m3fn_codes, stochasticCastToE4m3fn(Type::UInt8));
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

}  // namespace
}  // namespace tilesim::bench

BENCHMARK_MAIN();
