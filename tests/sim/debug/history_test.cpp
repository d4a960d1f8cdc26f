// Holds the debugger to what an observer sees of a run that nobody stops.

#include <random>

#include <gmock/gmock.h>

#include "sim/debug/session.hpp"

namespace tilesim::debug {
namespace {

using testing::HasSubstr;
using Motion = Debugger::Motion;

struct Issue {
  Cycles cycle;
  TileId tile;
  ContextId context;
  Address pc;

  auto operator<=>(const Issue&) const = default;
};

struct Issues final : Observer {
  Interest interestIn(TileId /*tile*/) const override { return {.issues = true}; }
  void onIssue(const IssueEvent& event) override {
    all.push_back({event.cycle, event.tile, event.context, event.bundle.address});
  }

  std::vector<Issue> all;
};

std::vector<Issue> issuesOf(const Job& job, const auto& isWanted) {
  Issues issues;
  runJob(job, {{&issues}});
  std::erase_if(issues.all, std::not_fn(isWanted));
  std::ranges::sort(issues.all);
  return issues.all;
}

Issue placeOf(Debugger& debugger) {
  return {debugger.moment().cycle, debugger.tile(), debugger.context(),
          debugger.replay(debugger.tile()).stepper().pc(debugger.context())};
}

/// Each worker adds up a count in its own word, and keeps drawing.
constexpr const char* kCounter = R"(
count:
  ld32 $m0, $mvertex_base, 0
  ld32 $m1, $mvertex_base, 1
  get  $m2, $WSR
  and  $m2, $m2, 7
  shl  $m2, $m2, 2
loop:
  ld32 $m3, $m0, $m2, 0
  add  $m3, $m3, 1
  { st32 $m3, $m0, $m2, 0; urand32 $a0 }
  brnzdec $m1, loop
done:
  exitz $mzero
)";

Request counter(unsigned passes, Options options = {}) {
  options.insert(options.end(), {{"entry", "count"},
                                 {"buffer", "n=uint32[2,6]"},
                                 {"tiles", 2},
                                 {"state", fmt::format("ptr:n,u32:{}", passes - 1)}});
  return codelet(kCounter, options);
}

TEST(History, StepsAreTheChipsOwnIssuesInBothDirections) {
  Session session(operation("sum", {{"shape", "600"}, {"tiles", 3}, {"repeat", 2}}));
  const auto expected = issuesOf(session.job, [&](const Issue& issue) {
    return issue.tile == TileId{0} && issue.context == ContextId::Supervisor;
  });
  ASSERT_GT(expected.size(), 40U);
  session("run");
  session("worker supervisor");
  for (const auto& issue : std::vector(expected.rbegin(), expected.rend())) {
    session("reverse-step");
    ASSERT_EQ(placeOf(session.debugger), issue);
  }
  EXPECT_THAT(session("reverse-step"), HasSubstr("Nothing earlier"));
  for (const Issue& issue : expected) {
    ASSERT_EQ(placeOf(session.debugger), issue);
    session("step");
  }
  EXPECT_TRUE(session.debugger.hasEnded());
}

TEST(History, ABreakpointIsHitOnEveryTileInOrderOfTime) {
  // There are more tiles than it keeps replays of, and the last has less to do.
  Session session(operation("dropout", {{"shape", "2250"}, {"tiles", 18}, {"repeat", 2}}));
  const Address entry = placeOf(session.debugger).pc;
  session("break worker 4");
  const auto expected = issuesOf(session.job, [&](const Issue& issue) {
    return issue.pc == entry && issue.context == workerId(4);
  });
  ASSERT_GT(expected.size(), 2 * History::kMostReplays);
  for (const Issue& issue : expected) {
    session("continue");
    ASSERT_EQ(placeOf(session.debugger), issue);
  }
  EXPECT_THAT(session("continue"), HasSubstr("has ended"));
  for (const auto& issue : std::vector(expected.rbegin(), expected.rend())) {
    session("reverse-continue");
    ASSERT_EQ(placeOf(session.debugger), issue);
  }
}

TEST(History, AMomentLooksTheSameByAnyRoad) {
  // Long enough for snapshots to be dropped.
  const unsigned passes = (Replay::kMostSnapshots + 4) * Replay::kSnapshotInterval / 24;
  Session session(counter(passes));
  std::mt19937 random(1);
  std::map<unsigned, std::string> seen;
  for (unsigned i = 0; i < 3; ++i) seen[static_cast<unsigned>(random() % passes)];
  const auto visit = [&](unsigned count, const char* motion) {
    session(fmt::format("tbreak loop tile 1 worker 2 if $m1 == {}", passes - 1 - count));
    session(motion);
    EXPECT_EQ(session.value("n[1, 2]"), std::to_string(count));
    return session("info all-registers") + session("print n") + session("info generators");
  };
  for (auto& [count, state] : seen) state = visit(count, "continue");
  EXPECT_THAT(session("continue"),
              HasSubstr(fmt::format("after {} cycles", runJob(session.job).statistics.cycles())));
  for (auto each = seen.rbegin(); each != seen.rend(); ++each) {
    EXPECT_EQ(visit(each->first, "reverse-continue"), each->second);
  }
}

TEST(History, AWatchpointFindsTheLastWriteManyStepsBack) {
  Session session(counter(2, {{"repeat", 200}}));
  session("run");
  session("watch n[7] if n[7] == 31");
  EXPECT_THAT(session("reverse-continue"),
              HasSubstr("Old value = 30\nNew value = 31\ntile 1, worker 1"));
  EXPECT_EQ(session.value("n[7]"), "30");
  EXPECT_THAT(session("continue"), HasSubstr("New value = 31\nWritten in cycle"));
  EXPECT_EQ(session.value("n[7]"), "31");
  EXPECT_THAT(session("reverse-continue"), HasSubstr("Old value = 30"));
  EXPECT_THAT(session("reverse-continue"), HasSubstr("Nothing earlier"));
}

TEST(History, AWatchpointSeesTheExchangeAndNamesTheSender) {
  Session session(operation("sum", {{"shape", "600"}, {"tiles", 3}}));
  struct Last final : Observer {
    Interest interestIn(TileId /*tile*/) const override { return {.messages = true}; }
    void onMessage(const MessageEvent& event) override { message = event.message; }
    Message message;
  } last;
  runJob(session.job, {{&last}});
  const auto [source, words, destinations] = last.message;
  const std::string word = fmt::format("*{}", destinations[0].address);
  const std::string sender =
      fmt::format("from {:#x} on tile {}", source.address, indexOf(source.tile));
  session(fmt::format("watch {} tile {}", word, indexOf(destinations[0].tile)));
  EXPECT_THAT(session("continue"), HasSubstr(sender));
  const std::string delivered = session.value(word);
  session("continue");
  EXPECT_THAT(session("reverse-continue"), HasSubstr(sender));
  EXPECT_NE(session.value(word), delivered);
  session(fmt::format("tile {}", indexOf(source.tile)));
  EXPECT_EQ(session.value(fmt::format("*{}", source.address)), delivered);
  EXPECT_THAT(session("continue"), HasSubstr(sender));
}

TEST(History, LookingChangesNoBitOrCycle) {
  Session session(operation("add", {{"shape", "999"},
                                    {"type", "float16"},
                                    {"values", "y=0.01"},
                                    {"tiles", 3},
                                    {"stochastic-rounding", true},
                                    {"verify", true},
                                    {"check", true}}));
  for (const char* line : {"step 40", "tile 2", "watch out[900]", "c", "rs 9", "rc", "delete"})
    session(line);
  const Result plain = runJob(session.job);
  EXPECT_THAT(session("continue"), HasSubstr(fmt::format("after {} cycles.\nThere is no mismatch",
                                                         plain.statistics.cycles())));
  for (std::size_t i = 0; i < 999; i += 7) {
    EXPECT_EQ(session.value(fmt::format("out[{}]", i)), plain.outputs[0].text(i));
  }
}

TEST(History, AChangeReachesTheChipHoweverThatIsSimulated) {
  for (const Options& how : {Options(), Options{{"clocked", "all"}}, Options{{"check", true}}}) {
    Options options = how;
    options.emplace_back("repeat", 2);
    Session session(counter(10, options));
    session("tbreak loop tile 1 worker 3 if $m1 == 5");
    session("continue");
    session("set $m1 = 25");
    session("set n[5] = 100");
    session("worker 4");
    session("set $PC = done");
    session("continue");
    const std::string expected = "{20, 20, 20, 20, 20, 116, 20, 20, 20, 40, 14, 20}";
    EXPECT_EQ(session.value("n"), expected);
    const Result result = runWithChanges(session.job, 0, session.debugger.changes(), {});
    EXPECT_EQ(result.outputs[0].text(9), "40");
    EXPECT_EQ(result.statistics.cycles(), session.debugger.moment().cycle);
  }
}

TEST(History, AChangeStaysInThePastUntilAnEarlierOneDropsIt) {
  Session session(counter(10));
  session("step 13");
  session("set $m1 = 0");
  session("reverse-step");
  EXPECT_EQ(session.value("$m1"), "8");
  session("continue");
  EXPECT_EQ(session.value("n[0]"), "3");
  session("break count worker 0 tile 0");
  session("reverse-continue");
  EXPECT_THAT(session("set n[0] = 50"), HasSubstr("drops 1 later change"));
  session("continue");
  EXPECT_EQ(session.value("n[0]"), "60");
  session("delete");
  session("run");
  EXPECT_EQ(session.value("n[0]"), "10");
}

TEST(History, EachReplicaCanBeLookedInto) {
  const Request request = operation("uniform", {{"shape", "8"}, {"tiles", 2}, {"replicas", 2}});
  for (const unsigned replica : {0U, 1U}) {
    Session session(request, replica);
    session("watch out[7]");
    const std::string value = runJob(session.job).outputs[0].text(8 * replica + 7);
    EXPECT_THAT(session("continue"), HasSubstr("New value = " + value));
  }
}

TEST(History, AnInterruptLeavesItAbleToGoOn) {
  std::atomic<bool> stop = false;
  Request request = counter(10'000);
  request.settings.simulation.stop = &stop;
  Session session(request);
  session("step 5");
  for (const Motion motion : {Motion::Continue, Motion::ReverseStep}) {
    stop = true;
    EXPECT_THROW(session.debugger.move(motion), Interrupted);
    stop = false;
    session("run");
    EXPECT_EQ(session.value("n[11]"), "10000");
  }
}

}  // namespace
}  // namespace tilesim::debug
