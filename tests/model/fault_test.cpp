// Faults that involve control, launches or CSRs, and how a fault ends a run.

#include <gmock/gmock.h>

#include "model/test_chip.hpp"

namespace tilesim::test {
namespace {

using enum FaultCause;
using testing::HasSubstr;
using testing::ThrowsMessage;

const std::string kUnchecked =
    ".allow_invalid_bundles; .allow_invalid_operands; .allow_invalid_repeat; "
    ".allow_invalid_execution_mode; ";

FaultCause causeOf(const std::string& text) {
  std::optional<std::vector<FaultReport>> first;
  for (const Way& way : waysToRun(2)) {
    TestChip chip(smallTarget(2), kUnchecked + text, way.options);
    chip.run();
    EXPECT_TRUE(chip.faults == first.value_or(chip.faults)) << way.name;
    first = chip.faults;
  }
  return first->empty() ? None : first->front().fault.cause;
}

FaultCause workerCause(const std::string& text) {
  return causeOf(onAllWorkers(text + "; exitz $mzero"));
}
FaultCause supervisorCause(const std::string& text) {
  return causeOf(".supervisor; setzi $m1, w; " + text +
                 "; sync 3; .worker; w: nop; nop; nop; exitz $mzero");
}

TEST(Faults, OfFetchAndIssue) {
  EXPECT_EQ(causeOf(onAllWorkers("nop")), NoInstruction);
  EXPECT_EQ(workerCause("bri 1f + 4; 1: { nop; fnop }"), NoInstruction);
  EXPECT_EQ(workerCause("br $mvertex_base"), BadTarget);
  EXPECT_EQ(workerCause("brnz $mzero, DATA"), BadTarget);
  EXPECT_EQ(workerCause("sync 2"), WrongContext);
  EXPECT_EQ(supervisorCause("ld32 $a0, $m0, 0"), WrongContext);
  EXPECT_EQ(supervisorCause("exitz $mzero"), WrongContext);
  EXPECT_EQ(workerCause("{ ld32 $a0, $mvertex_base, 0; urand32 $a0 }"), BadBundle);
  EXPECT_EQ(workerCause("ld32step $m0, $mvertex_base, $m0+=, 1"), RegisterWrittenTwice);
  EXPECT_EQ(workerCause("trap 0"), Trap);
}

TEST(Faults, OfRepeats) {
  EXPECT_EQ(workerCause("rpt 0, 0; { nop; fnop }"), BadRepeatBody);
  EXPECT_EQ(workerCause("nop; rpt 1, 0; nop; nop"), IllegalInRepeat);
  EXPECT_EQ(workerCause("nop; rpt 1, 0; { get $m0, $WSR; fnop }"), IllegalInRepeat);
  EXPECT_EQ(workerCause("nop; rpt 0, 0; nop; nop"), None);
}

TEST(Faults, DataClashesWithTheFetchWindow) {
  EXPECT_EQ(workerCause("setzi $m0, 0x4FFFC; ld32 $m1, $m0, 0"), FetchClash);
  EXPECT_EQ(workerCause("setzi $m0, 0x50000; ld32 $m1, $m0, 0"), None);
  // The load is 16 or 20 bytes before the next element.
  const std::string nearTheEnd =
      "setzi $m0, 0x50000; bri 1f; .rept (0x4000 - 24 - GAP) / 4; nop; .endr; 1: ld32 $m1, $m0, 0";
  EXPECT_EQ(workerCause("GAP = 16; " + nearTheEnd), FetchClash);
  EXPECT_EQ(workerCause("GAP = 20; " + nearTheEnd), None);
}

TEST(Faults, OfLaunchesAndCsrs) {
  EXPECT_EQ(supervisorCause("run $m0, $mzero, 0"), BadLaunch);
  EXPECT_EQ(supervisorCause("setzi $m2, 2; runall $m1, $m2, 0"), BadLaunch);
  EXPECT_EQ(supervisorCause("run $m1, $mzero, 0; runall $m1, $m0, 0"), WorkerActive);
  EXPECT_EQ(supervisorCause("run $m1, $mzero, 0; put $WORKER0_BASE, $m0"), WorkerActive);
  EXPECT_EQ(supervisorCause("run $m1, $mzero, 0; put $WORKER1_BASE, $m0"), None);
  EXPECT_EQ(supervisorCause("put $WORKER6_BASE, $m0"), UnknownCsr);
  EXPECT_EQ(supervisorCause("sync 5"), UnknownSyncZone);
  EXPECT_EQ(workerCause("get $m0, 0x20"), UnknownCsr);
  EXPECT_EQ(workerCause("put $WSR, $m0"), None);
}

TEST(Faults, ALaunchPassesOnTheTrapEnables) {
  const std::string divideByZero = onAllWorkers("f32oox $a0, $azero; exitz $mzero");
  EXPECT_EQ(causeOf(divideByZero), None);
  EXPECT_EQ(causeOf(".supervisor; setzi $m1, 2; put $FP_ICTL, $m1; " + divideByZero),
            FloatingPoint);
}

/// Nobody watches this chip's tiles, so that they may be abandoned.
void runUnwatched(const Way& way, const std::string& worker, const std::vector<unsigned>& odd) {
  const Target target = smallTarget(40);
  TestChip model(target, onAllWorkers(worker));
  Simulation simulation(target, way.options);
  simulation.load(model.program);
  for (const unsigned tile : odd) {
    simulation.tile(TileId{tile}).write(kData, std::as_bytes(std::span(&tile, 1)));
  }
  simulation.run(model.everyTile());
}

TEST(Faults, TheLowestHaltedTileIsReportedThoughAHigherOneHaltsFirst) {
  // A tile's word is its number, or zero. Tile 35 faults at once, and tile 18 after a delay.
  const std::string worker = R"(ld32 $m0, $mvertex_base, 0; sub $m1, 35, $m0
    1: brnzdec $m1, 1b
    ld32 $m1, $mvertex_base, $m0, 0; exitz $mzero)";
  for (const Way& way : waysToRun(40)) {
    EXPECT_THAT([&] { runUnwatched(way, worker, {18, 35}); },
                ThrowsMessage<TileFault>(testing::StrEq(
                    "step 'test' halted on tile 18, worker 0, cycle 232, test.S:3 `ld32 $m1, "
                    "$mvertex_base, $m0, 0`: "
                    "INVALID_ADDR: address 0x80012 is not aligned to the size of the access")))
        << way.name;
  }
}

TEST(Faults, ACodeletThatNeverExitsStopsAtTheLimit) {
  for (Way way : waysToRun(40)) {
    way.options.maxCycles = 1003;
    EXPECT_THAT(
        [&] {
          runUnwatched(way, "ld32 $m0, $mvertex_base, 0; 1: brnz $m0, 1b; exitz $mzero",
                       {21, 22, 39});
        },
        ThrowsMessage<TileFault>(HasSubstr("tile 21, worker 1, cycle 1103, test.S:1 `brnz")))
        << way.name;
  }
}

TEST(Faults, AStepThatJustFitsTheLimitRuns) {
  for (Way way : waysToRun(2)) {
    for (const Cycles limit : {24, 25}) {
      way.options.maxCycles = limit;
      TestChip chip(smallTarget(2), onAllWorkers("exitz $mzero"), way.options);
      chip.run();
      EXPECT_EQ(chip.faults.empty(), limit == 25) << way.name;
    }
  }
}

TEST(Faults, AHaltClosesTheRunningWorkersAndThePhase) {
  TestChip chip(smallTarget(1), onAllWorkers("nop; nop; nop; trap 0"));
  chip.run();
  EXPECT_EQ(chip.computeCycles, 30U);
  ASSERT_EQ(chip.workers.size(), 6U);
  for (const WorkerEvent& worker : chip.workers) EXPECT_EQ(worker.end, chip.computeBegin + 30);
}

}  // namespace
}  // namespace tilesim::test
