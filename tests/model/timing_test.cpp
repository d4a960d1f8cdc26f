// Cycle counts worked out by hand. Each holds in every way of running a tile.

#include <gtest/gtest.h>

#include "model/test_chip.hpp"

namespace tilesim::test {
namespace {

constexpr unsigned kTiles = 3;

/// Runs the text in every way, and expects `measure` to give the same number each time.
template <typename Measure>
Cycles measureEveryWay(const Target& target, const std::string& text, Measure measure) {
  std::optional<Cycles> result;
  for (const Way& way : waysToRun(target.tiles)) {
    TestChip chip(target, text, way.options);
    chip.run();
    EXPECT_TRUE(chip.faults.empty()) << describe(chip.faults.front());
    EXPECT_EQ(measure(chip), result.value_or(measure(chip))) << way.name;
    result = measure(chip);
  }
  return *result;
}

Cycles cyclesOf(const std::string& text, const Target& target = smallTarget(kTiles)) {
  return measureEveryWay(target, ".supervisor\n" + text,
                         [](TestChip& chip) { return chip.computeCycles; });
}

/// A worker's slots, less the one of its exit.
Cycles slotsOf(const std::string& worker, const Target& target = smallTarget(kTiles)) {
  const Cycles cycles = measureEveryWay(
      target, onAllWorkers(worker + "\nexitz $mzero"),
      [](TestChip& chip) { return chip.workers.back().end - chip.workers.back().begin; });
  EXPECT_EQ(cycles % target.workers, 0U);
  return cycles / target.workers - 1;
}

TEST(WorkerTiming, AnInstructionOrABundleTakesOneSlot) {
  EXPECT_EQ(slotsOf(""), 0U);
  EXPECT_EQ(slotsOf("add $m0, $m0, 1; f32add $a0, $a0, $a0"), 2U);
  EXPECT_EQ(slotsOf("{ add $m0, $m0, 1; f32add $a0, $a0, $a0 }"), 1U);
  EXPECT_EQ(slotsOf("ld32 $m0, $mvertex_base, 0; add $m0, $m0, $m0; st32 $m0, $mvertex_base, 0"),
            3U);
}

TEST(WorkerTiming, MultiSlotInstructionsHoldTheirPartner) {
  EXPECT_EQ(slotsOf("f16v2tanh $a0, $a1"), 1U);
  EXPECT_EQ(slotsOf("f16v2exp $a0, $a1"), 2U);
  EXPECT_EQ(slotsOf("f32div $a0, $a1, $a2; f32exp $a0, $a1"), 3U + 3);
  EXPECT_EQ(slotsOf("f32oorx $a0, $a1; f32sqrt $a0, $a1; f32sigm $a0, $a1"), 4U + 5 + 5);
  EXPECT_EQ(slotsOf("{ nop; f32ln $a0, $a1 }"), 6U);
}

TEST(WorkerTiming, ARepeatCostsNothingForEachPass) {
  EXPECT_EQ(slotsOf("{ rpt 10, 2; fnop }; .rept 3; { nop; fnop }; .endr"), 1U + 10 * 3);
  EXPECT_EQ(slotsOf("{ rpt 0, 0; fnop }; { nop; fnop }"), 1U);
  EXPECT_EQ(slotsOf("setzi $m0, 0x10002; rpt $m0, 0; { nop; f32exp $a0, $a1 }"), 2U + 2 * 3);
}

TEST(WorkerTiming, OnlyATakenBranchToAMisalignedBundleCostsMore) {
  EXPECT_EQ(slotsOf("setzi $m0, 4; 1: nop; brnzdec $m0, 1b"), 1U + 5 * 2);
  EXPECT_EQ(slotsOf("setzi $m0, 4; nop; 1: { brnzdec $m0, 1b; fnop }"), 2U + 5);
  EXPECT_EQ(slotsOf("setzi $m0, 4; 1: { brnzdec $m0, 1b; fnop }"), 1U + 5 + 4);
  EXPECT_EQ(slotsOf("call $lr, 1f; 1: { nop; fnop }"), 2U + 1);
}

TEST(WorkerTiming, TheTargetSetsLatencies) {
  Target target = smallTarget(kTiles, 4);
  target.set("latency.get", 3);
  target.set("latency.misaligned_branch", 0);
  target.set("latency.logarithm", 1);
  EXPECT_EQ(slotsOf("bri 1f; 1: { get $m0, $WSR; f32ln $a0, $a1 }", target), 1U + 3);
  target.set("generator.latency", 2);
  EXPECT_EQ(slotsOf("urand32 $a0; f32v2rmask $a0:1, $a0:1, $a2; f32tof16 $a0, $a1", target),
            2U + 2 + 1);
}

TEST(WorkerTiming, OnlyAStochasticRoundingTakesTheRoundersLatency) {
  Target target = smallTarget(kTiles);
  target.set("rounding.latency", 3);
  const std::string work =
      "f32tof16 $a0, $a1; f16v2add $a0, $a0, $a0; urand32 $a2; f16v2exp $a2, $a0";
  EXPECT_EQ(slotsOf(work, target), 3U + 2);
  EXPECT_EQ(slotsOf("setzi $a0, 1 << 19; uput $FP_CTL, $a0; " + work, target), 2U + 3 + 3 + 1 + 2);
}

TEST(WorkerTiming, WorkersQueueForASlowGenerator) {
  const auto cyclesWith = [](unsigned interval, const std::string& body) {
    Target target = smallTarget(kTiles);
    target.set("generator.interval", interval);
    const auto cyclesOfPasses = [&](int passes) {
      return measureEveryWay(
          target,
          onAllWorkers(".rept " + std::to_string(passes) + "; " + body + "; .endr; exitz $mzero"),
          [](TestChip& chip) { return chip.computeCycles; });
    };
    return (cyclesOfPasses(30) - cyclesOfPasses(20)) / 10;
  };
  // A pass makes six draws, so the slower of the generator and the workers sets its time.
  EXPECT_EQ(cyclesWith(1, "urand32 $a0"), 6U);
  EXPECT_EQ(cyclesWith(2, "urand32 $a0"), 12U);
  EXPECT_EQ(cyclesWith(7, "urand32 $a0"), 42U);
  EXPECT_EQ(cyclesWith(7, "f32tof16 $a0, $a1"), 6U);
  EXPECT_EQ(cyclesWith(7, "setzi $a0, 1 << 19; uput $FP_CTL, $a0; f32tof16 $a0, $a1"), 42U);
  // Workers that have fallen out of step no longer meet at the generator.
  EXPECT_EQ(cyclesWith(6, "urand32 $a0; .rept 9; nop; .endr"), 60U);
}

TEST(SupervisorTiming, IssuesEveryCycleUntilItNeedsAResult) {
  EXPECT_EQ(cyclesOf("sync 3"), 1U);
  EXPECT_EQ(cyclesOf("setzi $m1, 1; setzi $m2, 2; setzi $m3, 3; sync 3"), 4U);
  EXPECT_EQ(cyclesOf("setzi $m1, 1; setzi $m2, 2; add $m3, $m1, 1; sync 3"), 6U + 2);
  EXPECT_EQ(cyclesOf("setzi $m1, 1; setzi $m2, 2; add $m3, $m1, $m2; sync 3"), 7U + 2);
}

TEST(SupervisorTiming, TakenBranchesAndPutsTakeSixCycles) {
  EXPECT_EQ(cyclesOf("bri 1f; 1: sync 3"), 6U + 1);
  EXPECT_EQ(cyclesOf("brnz $mzero, 1f; 1: sync 3"), 1U + 1);
  EXPECT_EQ(cyclesOf("put $FP_ICTL, $mzero; sync 2; sync 3"), 6U + 6 + 1);
}

TEST(LaunchTiming, RunAllStartsWorkersOnConsecutiveCycles) {
  for (const unsigned workers : {1U, 4U, 6U, 8U}) {
    TestChip chip(smallTarget(1, workers), onAllWorkers("nop; nop; exitz $mzero"));
    chip.run();
    ASSERT_EQ(chip.workers.size(), workers);
    // setzi issues at 0 and runall at 6. Workers start a rotation later, for three slots.
    for (unsigned worker = 0; worker < workers; ++worker) {
      EXPECT_EQ(chip.workers[worker].begin - chip.computeBegin, 6 + workers + worker);
      EXPECT_EQ(chip.workers[worker].end - chip.computeBegin, 6 + 4 * workers + worker);
    }
    // sync 2 follows the last exit, once runall's six cycles are up, and sync 3 six cycles later.
    EXPECT_EQ(chip.computeCycles, std::max(6 + 4 * workers, 12U) + 6 + 1);
    EXPECT_EQ(chip.statistics.instructions, 4 + 3 * workers);
  }
}

TEST(LaunchTiming, ALoneWorkerStillIssuesOnceInSixCycles) {
  // run issues at 6, the worker at 12, 18 and 24, and sync 3 when that rotation is over.
  EXPECT_EQ(
      cyclesOf("setzi $m1, w; run $m1, $mzero, 0; sync 3; .worker; w: nop; nop; exitz $mzero"),
      31U);
}

/// As the two additions measured on a Mk2 show: docs/reference/accuracy.md has them.
TEST(LaunchTiming, ItDoesNotMatterWhichWorkerExitsLast) {
  const auto cyclesWithSlowWorker = [](unsigned worker) {
    return cyclesOf(onAllWorkers("get $m0, $WSR; cmpeq $m0, $m0, " + std::to_string(worker) +
                                 "; brz $m0, 1f; nop; 1: exitz $mzero"));
  };
  for (unsigned worker = 0; worker < 6; ++worker) {
    EXPECT_EQ(cyclesWithSlowWorker(worker), 12U + 5 * 6 + 6 + 1) << worker;
  }
}

TEST(LaunchTiming, TheSupervisorHasOnlyThePositionsThatNoWorkerOwns) {
  TestChip chip(smallTarget(1), R"(
    .supervisor; setzi $m1, w; .rept 7; run $m1, $mzero, 0; .endr; sync 3
    .worker; .align 8; w: { rpt 18, 0; fnop }; { nop; fnop }; exitz $mzero)");
  chip.run();
  // Each run finds the position six cycles on taken, so they issue at 6, 13, 20, 27, 34 and 41.
  // Worker 0 exits at 12 + 19 * 6 = 126, and the seventh run has its position at 132.
  std::vector<Cycles> begins;
  begins.reserve(chip.workers.size());
  for (const WorkerEvent& event : chip.workers) begins.push_back(event.begin - chip.computeBegin);
  EXPECT_EQ(begins, (std::vector<Cycles>{12, 19, 26, 33, 40, 47, 138}));
  EXPECT_EQ(chip.workers.back().worker, workerId(0));
}

TEST(Races, WorkersTakeTheirTurnsInOrder) {
  // All six load before any stores, so each pass adds one. The last to store is worker 5.
  const std::string text = onAllWorkers(R"(
    { rpt 7, 2; fnop }
    { ld32 $m0, $mvertex_base, 0; fnop }; { add $m0, $m0, 1; fnop }; { st32 $m0, $mvertex_base, 0; fnop }
    get $m0, $WSR; st32 $m0, $mvertex_base, 1
    get $m0, $COUNT_L; st32 $m0, $mvertex_base, 2; exitz $mzero)");
  const auto word = [&](unsigned index) {
    return measureEveryWay(smallTarget(kTiles), text,
                           [=](TestChip& chip) { return chip.read(2, kData, 3)[index]; });
  };
  EXPECT_EQ(word(0), 7U);
  EXPECT_EQ(word(1), 5U);
  EXPECT_EQ(word(2), 100U + 12 + 5 + 6 * (1 + 7 * 3 + 2));  // After the sync and 24 slots.
}

TEST(ChipTiming, AStepLastsAsLongAsItsSlowestTile) {
  for (const Way& way : waysToRun(20)) {
    TestChip chip(
        smallTarget(20),
        onAllWorkers("ld32 $m0, $mvertex_base, 0; rpt $m0, 0; { nop; fnop }; exitz $mzero"),
        way.options);
    for (unsigned tile = 0; tile < 20; ++tile)
      chip.write(tile, kData, {tile == 9 ? 50U : 10 + tile % 3});
    chip.run();
    EXPECT_EQ(chip.statistics.cycles(Phase::Compute), 12U + 6 * 53 + 6 + 1) << way.name;
    EXPECT_EQ(chip.statistics.cycles(), 100U + 12 + 6 * 53 + 6 + 1) << way.name;
    EXPECT_EQ(chip.workers.front().end - chip.workers.front().begin, 6U * 13) << way.name;
  }
}

}  // namespace
}  // namespace tilesim::test
