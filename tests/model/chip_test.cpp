// The schedule, the exchange, observers, and several chips in one process.

#include <cfenv>
#include <thread>

#include <gmock/gmock.h>

#include "model/test_chip.hpp"

namespace tilesim::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

const std::string kIncrement =
    ".supervisor; ld32 $m1, $m0, 0; add $m1, $m1, 1; st32 $m1, $m0, 0; sync 3";
const std::string kForever = onAllWorkers("1: bri 1b");

Message message(unsigned from, const std::vector<unsigned>& to, std::uint32_t words) {
  Message result{{TileId{from}, kData}, words};
  for (const unsigned tile : to)
    result.destinations.push_back({TileId{tile}, kData + 0x1000 * (from + 1)});
  return result;
}

Cycles exchangeCycles(const std::vector<Message>& messages,
                      const Target& target = smallTarget(64)) {
  TestChip chip(target, kIncrement);
  return chip.simulation.run({{{.messages = messages}}, {SuperstepId{0}}}).cycles(Phase::Exchange);
}

TEST(Exchange, AMessageTakesTheLatencyAndACycleAWord) {
  EXPECT_EQ(exchangeCycles({message(0, {1}, 10)}), 70U + 10);
  Target wide = smallTarget(2);
  wide.set("exchange.bytes_per_cycle", 16);
  wide.set("exchange.latency", 5);
  EXPECT_EQ(exchangeCycles({message(0, {1}, 10)}, wide), 5U + 3);
}

TEST(Exchange, ATileHasOneSendPortAndOneReceivePort) {
  EXPECT_EQ(exchangeCycles({message(0, {1}, 10), message(1, {0}, 10), message(2, {3}, 7)}),
            70U + 10);
  EXPECT_EQ(exchangeCycles({message(0, {1}, 10), message(0, {2}, 5)}), 70U + 15);
  EXPECT_EQ(exchangeCycles({message(1, {0}, 10), message(2, {0}, 5)}), 70U + 15);
  EXPECT_EQ(exchangeCycles({message(0, {1, 2, 3, 4}, 10)}), 70U + 10);
}

TEST(Exchange, AChainOfNeighboursDoesNotSerialise) {
  std::vector<Message> messages;
  for (unsigned tile = 0; tile < 60; ++tile) {
    messages.push_back(message(tile, {tile + 2}, 10));
    messages.push_back(message(tile, {tile + 1}, 10));
  }
  EXPECT_EQ(exchangeCycles(messages), 70U + 20);
}

TEST(Exchange, DeliversBeforeTheTilesCompute) {
  for (const Way& way : waysToRun(18)) {
    TestChip chip(smallTarget(18), kIncrement, way.options);
    chip.write(0, kData, {5, 6, 7});
    Schedule schedule = chip.everyTile();
    schedule.supersteps[0].messages = {
        {{TileId{0}, kData}, 2, {{TileId{1}, kData}, {TileId{17}, kData}}}};
    EXPECT_EQ(chip.simulation.run(schedule).cycles(), 100U + 72 + 14) << way.name;
    EXPECT_THAT(chip.read(1, kData, 3), ElementsAre(6, 6, 0)) << way.name;
    EXPECT_THAT(chip.read(17, kData, 3), ElementsAre(6, 6, 0)) << way.name;
  }
}

TEST(Exchange, RefusesAMessageOffTheChip) {
  EXPECT_THAT([] { exchangeCycles({message(0, {64}, 1)}); },
              ThrowsMessage<Error>(HasSubstr("on tile 64")));
  EXPECT_THROW(exchangeCycles({message(0, {1}, 1U << 30)}), Error);
}

TEST(Schedule, LoopsNestAndStepsAreSummed) {
  for (const Way& way : waysToRun(2)) {
    TestChip chip(smallTarget(2), kIncrement, way.options);
    Schedule schedule = chip.everyTile();
    const SuperstepId step{0};
    schedule.order = {Loop{3, {step, Loop{2, {step}}, Loop{0, {step}}, Loop{~0ULL, {}}}}, step};
    const RunStatistics run = chip.simulation.run(schedule);
    EXPECT_THAT(chip.read(1, kData, 1), ElementsAre(10));
    ASSERT_EQ(run.steps.size(), 2U);
    EXPECT_THAT(run.steps[0], testing::FieldsAre("test", Phase::Compute, 10, 140, 80, testing::_));
    EXPECT_THAT(run.steps[1], testing::FieldsAre("sync", Phase::Sync, 10, 1000, 0, testing::_));

    chip.run();
    EXPECT_EQ(chip.computeBegin, 1140U + 100) << way.name;
  }
}

struct IssueRecorder : Observer {
  Interest interestIn(TileId tile) const override { return {.issues = tile == TileId{1}}; }
  void onIssue(const IssueEvent& event) override {
    lines.push_back(std::to_string(event.cycle) + ' ' + disassemble(event.bundle));
    for (const RegisterWrite& write : event.effects.registers)
      lines.back() += " = " + std::to_string(write.value);
  }
  std::vector<std::string> lines;
};

TEST(Observers, HearTheSameIssuesHoweverATileRuns) {
  for (const Way& way : waysToRun(3)) {
    TestChip chip(smallTarget(3), kIncrement, way.options);
    IssueRecorder recorder;
    chip.simulation.attach(recorder);
    chip.write(1, kData, {41});
    chip.run();
    EXPECT_THAT(recorder.lines,
                ElementsAre("100 ld32 $m1, $m0, $mzero, 0 = 41", "106 add $m1, $m1, 1 = 42",
                            "112 st32 $m1, $m0, $mzero, 0", "113 sync 3"))
        << way.name;
  }
}

TEST(Observers, AnExceptionEndsTheRunAndKeepsItsType) {
  struct Failing : IssueRecorder {
    void onIssue(const IssueEvent& /*event*/) override { throw std::length_error("disk full"); }
  };
  for (const Way& way : waysToRun(3)) {
    TestChip chip(smallTarget(3), kIncrement, way.options);
    Failing observer;
    chip.simulation.attach(observer);
    EXPECT_THROW(chip.run(), std::length_error) << way.name;
  }
}

TEST(Observers, AStopRequestEndsAnEndlessStep) {
  struct Impatient : Observer {
    void onProgress(double /*fraction*/) override { stop = ++calls >= 3; }
    unsigned calls = 0;
    std::atomic<bool> stop = false;
  };
  for (Way way : waysToRun(40)) {
    Impatient observer;
    way.options.stop = &observer.stop;
    TestChip chip(smallTarget(40), kForever, way.options);
    chip.simulation.attach(observer);
    EXPECT_THROW(chip.run(), Interrupted) << way.name;
  }
}

TEST(Embedding, ChipsLiveSideBySideAndOnSeveralThreads) {
  const auto count = [](unsigned tiles) {
    TestChip first(smallTarget(tiles), kIncrement, {.clocked = {TileId{0}}});
    TestChip second(smallTarget(2 * tiles), kIncrement);
    for (unsigned i = 1; i <= 50; ++i) {
      first.run();
      second.run();
      EXPECT_EQ(first.computeBegin, 114 * i - 14);
      EXPECT_EQ(second.computeBegin, 114 * i - 14);
    }
    EXPECT_THAT(first.read(0, kData, 1), ElementsAre(50));
    EXPECT_THAT(second.read(2 * tiles - 1, kData, 1), ElementsAre(50));
  };
  count(2);
  const std::jthread one(count, 2);
  const std::jthread two(count, 20);
}

TEST(Embedding, TheCallersRoundingModeIsIgnoredAndKept) {
  TestChip chip(smallTarget(1), onAllWorkers(R"(
    ld64 $a0:1, $mvertex_base, 0; f32add $a0, $a0, $a1; st32 $a0, $mvertex_base, 0; exitz $mzero)"));
  chip.write(0, kData, {0x3F800000, 0x30000000});
  std::fesetround(FE_UPWARD);
  chip.run();
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_THAT(chip.read(0, kData, 1), ElementsAre(0x3F800000));
}

TEST(TileView, MovesBytesAtAnyAlignmentAndNoFurther) {
  TestChip chip(smallTarget(2), kIncrement);
  chip.tile(1).write(kData + 3, std::as_bytes(std::span("\1\2\3\4\5\6", 6)));
  EXPECT_THAT(chip.read(1, kData, 3), ElementsAre(0x01000000, 0x05040302, 0x06));
  EXPECT_THAT(chip.read(1, kData + 5, 1), ElementsAre(0x06050403));
  EXPECT_THAT(chip.read(0, kData, 3), ElementsAre(0, 0, 0));
  EXPECT_THROW(chip.read(0, 0xE8000 - 2, 1), Error);
  EXPECT_THROW(chip.tile(2), Error);
}

TEST(Target, NamesTheKeyOfABadValue) {
  Target target;
  EXPECT_THAT([&] { target.set("workers", 9); },
              ThrowsMessage<Error>(HasSubstr("'workers' must be from 1 to 8")));
  EXPECT_THAT([&] { target.set("memory.bytes", 100'000); },
              ThrowsMessage<Error>(HasSubstr("'memory.bytes'")));
  EXPECT_THAT([&] { target.set("wrokers", 6); }, ThrowsMessage<Error>(HasSubstr("'wrokers'")));
  EXPECT_EQ(target, Target());
  EXPECT_THAT([] { Simulation(smallTarget(0)); }, ThrowsMessage<Error>(HasSubstr("'tiles'")));
}

}  // namespace
}  // namespace tilesim::test
