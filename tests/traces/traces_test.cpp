#include <cmath>
#include <map>
#include <sstream>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tilesim/isa/assembler.hpp"
#include "tilesim/traces/instruction_log.hpp"
#include "tilesim/traces/timeline.hpp"

namespace tilesim {
namespace {

using Json = nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr Address kKernel = kMemoryBase;
constexpr Address kUnnamed = kMemoryBase + 4;

Program smallProgram() {
  const Source source = {"k.S", ".globl kernel\nkernel:\nsetzi $m0, 7\nexitz $mzero\n", {}};
  return assemble({&source, 1});
}

FaultReport trapAt(Cycles cycle) {
  return {{FaultCause::Trap, 1}, TileId{0}, workerId(0), cycle, kKernel, "a\"b.S:3", "trap 1"};
}

class Timeline : public testing::Test {
 protected:
  void start(const TraceFilter& filter = {}, const TimelineLimits& limits = {}) {
    trace = makeTimeline(text, filter, limits);
    trace->onStart(target, smallProgram());
  }

  void work(unsigned tile, unsigned worker, Cycles begin, Cycles end, Address entry = kKernel) {
    trace->onWorker({TileId{tile}, workerId(worker), entry, begin, end});
  }

  void finish() {
    trace->finish();
    json = Json::parse(text.str());
  }

  std::vector<Json> events(const std::string& type) const {
    std::vector<Json> found;
    for (const Json& event : json.at("traceEvents")) {
      if (event.at("ph") == type) found.push_back(event);
    }
    return found;
  }

  /// Each as "process/thread name begin+cycles".
  std::vector<std::string> slices() const {
    std::map<Json, std::string> names;
    for (const Json& event : events("M")) {
      if (event["name"] == "process_name") names[event["pid"]] = event["args"]["name"];
      if (event["name"] == "thread_name")
        names[{event["pid"], event["tid"]}] = event["args"]["name"];
    }
    std::vector<std::string> found;
    for (const Json& event : events("X")) {
      found.push_back(names.at(event["pid"]) + '/' + names.at({event["pid"], event["tid"]}) + ' ' +
                      event["name"].get<std::string>() + ' ' + event["args"]["begin"].dump() + '+' +
                      event["args"]["cycles"].dump());
    }
    return found;
  }

  Target target{.tiles = 4, .clockMegahertz = 1000};
  std::ostringstream text;
  std::unique_ptr<Trace> trace;
  Json json;
};

TEST_F(Timeline, GivesOverlappingWorkersTracksOfTheirOwn) {
  start();
  work(0, 0, 0, 60);
  work(0, 1, 1, 67, kUnnamed);
  work(3, 0, 0, 60);
  trace->onPhase({Phase::Compute, "step", 0, 70});
  finish();
  EXPECT_THAT(slices(), ElementsAre("tile 0/worker 0 kernel 0+60", "tile 0/worker 1 0x4c004 1+66",
                                    "tile 3/worker 0 kernel 0+60", "chip/steps step 0+70"));
  std::set<unsigned> threads;
  for (const Json& slice : events("X")) threads.insert(slice["tid"].get<unsigned>());
  EXPECT_THAT(threads, testing::AllOf(testing::SizeIs(4), testing::Each(testing::AllOf(
                                                              testing::Gt(0), testing::Lt(40)))));
  EXPECT_EQ(json["otherData"]["format"], 1);
  EXPECT_FALSE(json["otherData"].contains("omitted"));
}

TEST_F(Timeline, GivesTheSupervisorATrackAndEachSliceItsCauses) {
  Accounts supervising;
  supervising[Cause::Supervisor] = 7;
  Accounts working;
  working[Cause::DualIssue] = 8;
  working[Cause::BranchPenalty] = 2;
  start();
  trace->onSupervisor({TileId{1}, ContextId::Supervisor, kKernel, 0, 7, supervising});
  trace->onWorker({TileId{1}, workerId(5), kKernel, 12, 72, working});
  trace->onPhase({Phase::Compute, "step", 0, 80, 0, 1, working});
  finish();
  EXPECT_THAT(slices(), ElementsAre("tile 1/supervisor supervisor 0+7",
                                    "tile 1/worker 5 kernel 12+60", "chip/steps step 0+80"));
  EXPECT_EQ(events("X")[0]["args"]["supervisor"], 7);
  EXPECT_EQ(events("X")[1]["args"],
            Json({{"begin", 12}, {"cycles", 60}, {"dual_issue", 8}, {"branch_penalty", 2}}));
  EXPECT_EQ(events("X")[2]["args"]["dual_issue"], 8);
}

TEST_F(Timeline, CountsInSimulatedMicroseconds) {
  target.clockMegahertz = 1330;
  start();
  trace->onPhase({Phase::Exchange, "copy", 1330 * Cycles{5'000'000'000}, 1330 * 5'000'000'002});
  trace->onPhase({Phase::Sync, "sync", 665, 765});
  finish();
  const std::vector<Json> found = events("X");
  EXPECT_EQ(found.at(0)["ts"], 5e9);
  EXPECT_NEAR(found.at(0)["dur"], 2, 1e-5);
  EXPECT_EQ(found.at(0)["cat"], "exchange");
  EXPECT_EQ(found.at(1)["ts"], 0.5);
  EXPECT_NEAR(found.at(1)["dur"], 100 / 1330.0, 1e-3);
}

TEST_F(Timeline, NeighboursNeverOverlapHoweverAViewerRounds) {
  target.clockMegahertz = 1330;
  start();
  Cycles now = 0;
  for (Cycles i = 0; i < 2000; ++i) {
    const Cycles begin = std::exchange(now, now + 1 + i * i % 977);
    trace->onPhase({Phase::Compute, "step", begin, now});
  }
  finish();
  const std::vector<Json> found = events("X");
  ASSERT_EQ(found.size(), 2000);
  for (std::size_t i = 1; i < found.size(); ++i) {
    const double begin = found[i - 1]["ts"];
    const double length = found[i - 1]["dur"];
    const double next = found[i]["ts"];
    ASSERT_LE(begin + length, next);
    ASSERT_EQ(std::round(begin * 1000) + std::round(length * 1000), std::round(next * 1000));
    ASSERT_LE(std::trunc(begin * 1000) + std::trunc(length * 1000), std::trunc(next * 1000));
  }
}

TEST_F(Timeline, IsValidAfterAFaultAndMarksIt) {
  start();
  work(0, 0, 6, 30);
  trace->onPhase({Phase::Compute, "a\"b\\\n\xFF", 0, 30});
  trace->onFault(trapAt(30));
  trace->onFault(trapAt(29));
  finish();
  EXPECT_THAT(slices(),
              ElementsAre("tile 0/worker 0 kernel 6+24", "chip/steps a\"b\\\n\uFFFD 0+30"));
  ASSERT_EQ(events("i").size(), 1);
  const Json mark = events("i")[0];
  EXPECT_EQ(mark["name"], "fault");
  EXPECT_EQ(mark["ts"], 0.03);
  EXPECT_THAT(mark["args"]["message"], HasSubstr("a\"b.S:3"));
}

TEST_F(Timeline, KeepsToItsTilesAndCycles) {
  start({.tiles = {{TileId{2}, TileId{1}}}, .begin = 10, .end = 20});
  EXPECT_FALSE(trace->interestIn(TileId{0}).workers);
  EXPECT_TRUE(trace->interestIn(TileId{1}).workers);
  EXPECT_FALSE(trace->interestIn(TileId{1}).issues);
  work(0, 0, 0, 30);  // Another observer asked for this one.
  work(1, 0, 0, 10);
  work(1, 1, 0, 11);
  work(2, 0, 19, 30);
  work(2, 1, 20, 30);
  trace->onPhase({Phase::Compute, "across", 0, 30});
  trace->onPhase({Phase::Sync, "after", 30, 40});
  finish();
  EXPECT_THAT(slices(), ElementsAre("tile 1/worker 1 kernel 0+11", "tile 2/worker 0 kernel 19+11",
                                    "chip/steps across 0+30"));
}

TEST_F(Timeline, EndsItsTracksAtWholeStepsAndSaysSo) {
  start({}, {.workerSlices = 3, .chipSlices = 4});
  for (Cycles begin = 0; begin < 100; begin += 10) {
    work(0, 0, begin, begin + 5);
    work(0, 1, begin, begin + 5);
    trace->onPhase({Phase::Compute, "step", begin, begin + 10});
  }
  finish();
  EXPECT_EQ(slices().size(), 4 + 4);
  EXPECT_EQ(events("i").size(), 2);
  EXPECT_THAT(trace->omission().value_or(""),
              HasSubstr("worker tracks at cycle 20 and its chip track at cycle 40"));
  EXPECT_EQ(json["otherData"]["omitted"], *trace->omission());
}

class Log : public testing::Test {
 protected:
  void start(const TraceFilter& filter = {}) {
    trace = makeInstructionLog(text, filter);
    trace->onStart({}, program);
  }

  void issue(unsigned tile, Cycles cycle, const Effects& effects = {},
             ContextId context = workerId(2)) {
    trace->onIssue({TileId{tile}, context, cycle, program.bundles.at(0), effects});
  }

  /// With runs of spaces closed up.
  std::vector<std::string> finish() {
    trace->finish();
    std::vector<std::string> lines;
    for (std::string line; std::getline(text, line);) {
      std::istringstream words(line);
      lines.emplace_back();
      for (std::string word; words >> word;)
        lines.back() += (lines.back().empty() ? "" : " ") + word;
    }
    EXPECT_EQ(lines.at(0), "# tilesim instruction log, format 1");
    return {lines.begin() + 2, lines.end()};
  }

  Program program = smallProgram();
  std::stringstream text;
  std::unique_ptr<Trace> trace;
};

TEST_F(Log, ShowsEveryKindOfEffect) {
  Effects registers;
  registers.registers.push({reg::m(0), 7});
  registers.registers.push({reg::a(1), 0xDEADBEEF});
  Effects memory;
  memory.memory.push({0x50002, 2, false, {0xAB, 0}});
  memory.memory.push({0x80000, 16, false, {1, 2}});
  memory.memory.push({0x50008, 8, true, {3, 0}});
  Effects random;
  random.draw = Draw{4, 5};
  random.generator = GeneratorState{6, 7};
  Effects fault;
  fault.fault = {FaultCause::UnmappedAddress, 4};

  start();
  issue(0, 1, registers, ContextId::Supervisor);
  issue(0, 2, memory);
  issue(0, 3, random);
  issue(0, 4, fault);
  trace->onPhase({Phase::Compute, "two\nlines", 0, 5});
  trace->onFault(trapAt(4));
  EXPECT_THAT(
      finish(),
      ElementsAre(
          "1 0 s 0x4c000 setzi $m0, 7 | $m0=0x00000007 $a1=0xdeadbeef",
          "2 0 w2 0x4c000 setzi $m0, 7 | ld16[0x50002]=0x00ab "
          "ld128[0x80000]=0x00000000000000020000000000000001 st64[0x50008]=0x0000000000000003",
          "3 0 w2 0x4c000 setzi $m0, 7 | draw=0x0000000000000004,0x0000000000000005 "
          "prng=0x0000000000000006,0x0000000000000007",
          "4 0 w2 0x4c000 setzi $m0, 7 | fault=INVALID_ADDR",
          R"(# end of compute "two\nlines": cycles [0, 5))", testing::StartsWith("# fault ")));
}

TEST_F(Log, ShowsTileZeroByDefault) {
  start();
  EXPECT_TRUE(trace->interestIn(TileId{0}).issues);
  EXPECT_FALSE(trace->interestIn(TileId{1}).issues);
  issue(1, 1);
  issue(0, 1);
  EXPECT_THAT(finish(), ElementsAre("1 0 w2 0x4c000 setzi $m0, 7"));
}

TEST_F(Log, SortsEachCycleOfItsWindowByTile) {
  start({.tiles = {{TileId{10}, TileId{9}}}, .begin = 5, .end = 7});
  for (Cycles cycle = 4; cycle < 8; ++cycle) {
    issue(10, cycle);
    issue(9, cycle);
  }
  using testing::StartsWith;
  EXPECT_THAT(finish(), ElementsAre(StartsWith("5 9 "), StartsWith("5 10 "), StartsWith("6 9 "),
                                    StartsWith("6 10 ")));
}

}  // namespace
}  // namespace tilesim
