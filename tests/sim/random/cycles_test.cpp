// The random kernels' budgets, in slots: each loop's, and a worker's outside it.

#include <fmt/core.h>

#include "sim/random/rig.hpp"
#include "tilesim/sim/random.hpp"

namespace tilesim::test {
namespace {

constexpr unsigned kWorkers = 6;
constexpr unsigned kMostSlotsOutside = 14;

struct Budget {
  const char* codelet;
  Call call;
  /// Of each innermost loop, in the order of the listing. The first is the one that `call` runs.
  std::vector<std::uint64_t> loopSlots;
  unsigned grain = 8 / sizeOf(call.type);
};

// Graphcore's loops take 4 slots for uniform, 3 and 4 for normal, 1 for bernoulli, 2 for dropout,
// and for truncatedNormal 14 and 15 a grain and 11 and 12 a retry. Their integers are inexact.
const std::vector<Budget> kBudgets = {
    {"Uniform<float>", {Uniform, Float, 0, 1}, {3}},
    {"Uniform<half>", {Uniform, Half, 0, 1}, {4}},
    {"UniformFull<int>", {Uniform, Int32, -0x1p31, 0x1p31 - 1}, {1}},
    {"UniformShort<int>", {Uniform, Int32, 1, 0x1p16}, {18}},
    {"UniformNarrow<int>", {Uniform, Int32, 0, 0x1p16}, {28}},
    {"UniformWide<int>", {Uniform, Int32, 1, 0x1p24}, {14}, 1},
    {"Bernoulli<float>", {Bernoulli, Float, 0.5}, {1}},
    {"Bernoulli<half>", {Bernoulli, Half, 0.5}, {1}},
    {"Bernoulli<int>", {Bernoulli, Int32, 0.5}, {1}},
    {"Normal<float>", {Normal, Float, 0, 1}, {2}},
    {"Normal<half>", {Normal, Half, 0, 1}, {4}},
    {"Dropout<float>", {Dropout, Float, 0.5, 2}, {2}},
    {"Dropout<half>", {Dropout, Half, 0.5, 2}, {2}},
    {"DropoutKeepAll<float>", {Dropout, Float, 1, 2}, {2}},
    {"DropoutKeepAll<half>", {Dropout, Half, 1, 2}, {2}},
    // An attempt, then a retry of the leftover. Under stochastic rounding halves have a grain's
    // store and a retry of their own.
    {"TruncatedNormal<float>", {TruncatedNormal, Float, 0, 1, 6}, {11, 10}},
    {"TruncatedNormal<half>", {TruncatedNormal, Half, 0, 1, 6}, {11, 3, 10, 10}},
};

/// A sync ends each run.
Cycles lastComputeCycles(Rig& rig) { return rig.run().steps.end()[-2].cycles; }

/// What launching and ending a step adds to the slots of its first `busy` workers. The probe is
/// long enough to hide all that the supervisor does meanwhile.
Cycles launchCycles(unsigned busy) {
  constexpr Cycles kProbeSlots = 24;
  const std::string probe = fmt::format(R"(
go: get    $m0, $WSR
    cmpult $m0, $m0, {}
    brz    $m0, done
    .rept {}
    nop
    .endr
done: exitz $mzero)",
                                        busy, kProbeSlots - 4);
  Rig rig;
  rig.graph.addCodelet({.name = "Probe", .source = {"probe.S", probe}, .entry = "go"});
  const ComputeSet computeSet = rig.graph.addComputeSet("probe");
  rig.graph.setTileMapping(rig.graph.addVertex(computeSet, "Probe"), 0);
  rig.program.add(program::Execute{computeSet});
  return lastComputeCycles(rig) - kProbeSlots * kWorkers;
}

/// Of a worker, in the last compute step.
Cycles slotsOf(Rig& rig, unsigned busy = kWorkers) {
  return (lastComputeCycles(rig) - launchCycles(busy)) / kWorkers;
}

void checkBudget(const Budget& budget, bool stochasticRounding, unsigned passes) {
  SCOPED_TRACE(budget.codelet);
  RandomRig rig(chipOf(1), {.stochasticRounding = stochasticRounding});
  rig.add(budget.call, std::size_t{passes} * kWorkers * budget.grain);
  EXPECT_EQ(loopSlots(budget.codelet), budget.loopSlots);
  EXPECT_THAT(slotsOf(rig) - passes * budget.loopSlots[0], testing::Le(kMostSlotsOutside));
}

TEST(Cycles, EachKernelKeepsToItsBudget) {
  for (const Budget& budget : kBudgets) {
    for (const bool stochasticRounding : {false, true}) {
      for (const unsigned passes : {1U, 100U}) checkBudget(budget, stochasticRounding, passes);
    }
  }
}

TEST(Cycles, SeedingIsFasterThanGraphcores27Slots) {
  RandomRig rig(chipOf(1));
  setSeed(rig.graph, rig.seedTensor(1), 0, rig.program);
  EXPECT_EQ(slotsOf(rig), 23);
}

// A generator that is all zeros gives nothing but -5.8125, so each grain uses up its attempts.
TEST(Cycles, TruncatedNormalStopsAfterItsRetriesAndGivesTheMean) {
  const std::vector<std::pair<double, unsigned>> retries = {
      {0.01, 1150}, {0.1, 111}, {0.5, 20}, {1, 9}, {2, 3}, {3, 2}, {3.9, 1}, {5.8, 1}};
  for (const auto& [alpha, count] : retries) {
    RandomRig rig(chipOf(1));
    const Tensor x = rig.add({TruncatedNormal, Float, 7, 1, alpha}, 2);
    rig.chip.generator(0, 0) = {0, 0};
    EXPECT_EQ(slotsOf(rig, 1), 12 + 11 * (count + 1)) << alpha;
    EXPECT_THAT(rig.values(x), testing::Each(7));
  }
}

}  // namespace
}  // namespace tilesim::test
