#include <gmock/gmock.h>

#include "sim/debug/session.hpp"

namespace tilesim::debug {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using testing::ThrowsMessage;

constexpr const char* kDoubler = R"(#define count m2
.alias x, $m0
.alias v, $a0:1
.globl twice
twice:
  ld32 $x, $mvertex_base, 0
  ld32 $count, $mvertex_base, 1
  ld64 $v, $x, 0
  call $lr, outer
  st64 $v, $x, 0
  exitz $mzero
.alias x, $m5
outer:
  mov $x, $lr
  call $lr, inner
  br $x
inner:
  f16v4add $v, $v, $v
  br $lr
)";

Request doubler() {
  return codelet(kDoubler, {{"kind", "vertex"},
                            {"buffer", "h=float16[2,2]:1,-2,0.1,4"},
                            {"state", "span:h"},
                            {"seed", 1}});
}

TEST(Commands, ItStartsAtTheUsersCodeAndShowsTheSource) {
  Session session(doubler());
  EXPECT_THAT(session("frame"),
              testing::MatchesRegex("tile 0, worker 0, cycle [0-9]+, k.S:6, in step 'twice'\n"
                                    " +6 +ld32 .x, .mvertex_base, 0\n"));
  EXPECT_THAT(session("list"), HasSubstr("    5  twice:\n    6>   ld32 $x"));
  EXPECT_THAT(session(std::string(session.commands.repetition())), StartsWith("   11 "));
  EXPECT_EQ(session("list 17,17"), "   17  inner:\n");
  EXPECT_THAT(session("info workers"),
              testing::ContainsRegex("\\* +worker 0 +running +k.S:6.*worker 1 +idle"));
  EXPECT_THAT(Session(operation("normal", {{"shape", "9"}, {"tiles", 1}}))("f"),
              HasSubstr("in step 'normal'"));
}

TEST(Commands, NextAndFinishFollowCalls) {
  Session session(doubler());
  EXPECT_THAT(session("next 4"), HasSubstr("k.S:10,"));
  EXPECT_THAT(session("rs 3"), HasSubstr("k.S:18,"));
  EXPECT_THAT(session("bt"),
              testing::ContainsRegex("#0.*<inner>.*#1.*<outer\\+4> +k.S:15.*#2.*k.S:9"));
  EXPECT_THAT(session("finish"), HasSubstr("k.S:16,"));
  EXPECT_THAT(session("finish"), HasSubstr("k.S:10,"));
  EXPECT_THAT(session("finish"), HasSubstr("Worker 0 has exited"));
  session("start");
  session("b k.S:17");
  EXPECT_THAT(session("next 9"), StartsWith("Breakpoint 1\n"));
}

TEST(Commands, AnAliasMeansWhatItDoesAtThatLine) {
  Session session(doubler());
  session("step 2");
  EXPECT_THAT(session.value("$x"), HasSubstr("<h[0]>"));
  EXPECT_EQ(session.value("$count"), "4");
  session("tbreak inner if $x == twice + 16");
  EXPECT_THAT(session("c"), HasSubstr("k.S:18,"));
  EXPECT_THAT(session.value("$x"), HasSubstr("<twice+16>"));
  EXPECT_THAT(session("info registers"),
              testing::ContainsRegex("\\$a0 +\\$v\\[0\\] +0xc0003c00 +f16 \\{1, -2\\}"));
  EXPECT_THAT(session("info breakpoints"), HasSubstr("no breakpoints"));
}

TEST(Commands, ValuesHaveLanesAndFormats) {
  Session session(doubler());
  session("step 3");
  const std::vector<std::array<std::string, 3>> cases = {
      {"h", "", "{1, -2, 0.099975586, 4}"},
      {"h", "/2", "{1, -2, ... 2 more}"},
      {"h[1, 0]", "/x", "0x2e66"},
      {"h[1:3]", "", "{-2, 0.099975586}"},
      {"$v", "", "{0xc0003c00, 0x44002e66}"},
      {"$v", "/h", "{1, -2, 0.099975586, 4}"},
      {"$a0:1.f16[3]", "", "4"},
      {"$a0", "/f", "-2.003662"},
      {"$a0", "/d", "-1073726464"},
      {"$a0", "/e4m3fnuz", "{0, 0.75, 0, -1} (e4m3fnuz)"},
      {"$a0", "/f8", "{0, 0.5, 0, -1} (e5m2fnuz)"},
      {"*$m0@2", "/f16", "{1, -2, 0.099975586, 4}"},
      {"&h[2] - $m0", "", "4"},
      {"h[2] == 0.1 && h[1] < -1.5", "", "1"},
      {"$a0 == 0xc0003c00 && $a0 < -2.0", "", "1"},
      {"1 + 2 * 3 << 1 | 1", "", "15"},
      {"0 && 1 / 0", "", "0"},
      {"-7 / 2 + 1e1", "", "7"},
      {"5", "/tb", "{0b00000101, 0b00000000, 0b00000000, 0b00000000}"},
      {"1.5", "/x", "0x3fc00000"},
      {"$WSR + $worker + $tile", "", "0"},
      {"$aacc[30:]", "", "{0, 0}"},
      {"$PRNG.u32[1] == $prng_0_1 && $PRNG[0] != 0", "", "1"}};
  for (const auto& [expression, format, expected] : cases) {
    EXPECT_EQ(session.value(expression, format), expected) << expression;
  }
  EXPECT_THAT(session("x/2f16 $m0"), testing::ContainsRegex("<h\\[0\\]>: +1 +-2\n"));
  EXPECT_THAT(session("x"), testing::ContainsRegex("<h\\[2\\]>: +0.099975586 +4\n"));
  EXPECT_THAT(session("x/1i inner"), HasSubstr("f16v4add $a0:1, $a0:1, $a0:1"));
}

TEST(Commands, SetTakesLanesAndWholeRegisters) {
  Session session(doubler());
  session("step 3");
  session("set $v.f16[1] = 7");
  session("set var $CWEI_1_0.f16 = 0.5");
  session("set $AACC[3] = 2");
  session("set $PRNG[1] = 0x123456789");
  session("set $a2.e4m3fnuz[0] = -1.1");
  EXPECT_EQ(session.value("$CWEI[7:11]"), "{0x00000000, 0x38003800, 0x38003800, 0x00000000}");
  EXPECT_EQ(session.value("$AACC[3] + $a2.f143[0]"), "0.875");
  EXPECT_EQ(session.value("$PRNG_1_1"), "0x00000001");
  session("continue");
  EXPECT_EQ(session.value("h"), "{2, 14, 0.19995117, 8}");
}

TEST(Commands, ARegisterCanBeWatched) {
  Session session(doubler());
  session("watch $v.f16");
  session("continue");
  EXPECT_THAT(session("continue"),
              HasSubstr("Old value = {1, -2, 0.099975586, 4}\nNew value = {2, -4,"));
  session("delete 1");
  session("watch $PRNG");
  EXPECT_THAT(session("rc"), HasSubstr("seeds.S"));
}

TEST(Commands, AStoreThatChangesNothingIsNotHidden) {
  Session session(doubler());
  session("set h[3] = 0");
  session("continue");
  session("watch h[3]");
  EXPECT_THAT(session("rc"),
              testing::ContainsRegex("stored with the value that it had,\nby .*k.S:10"));
  session("rwatch h[3]");
  session("awatch h[3]");
  EXPECT_THAT(session("c"),
              StartsWith("Watchpoint 2: h[3]\nLoaded value = 0\nWatchpoint 3: h[3]\nLoaded"));
  EXPECT_THAT(session("c"), StartsWith("Watchpoint 3: h[3]\nUnchanged value = 0\nWritten in"));
}

TEST(Commands, ARoutinesTrapIsAFaultAndCannotBePassed) {
  Session session(codelet("f: setzi $m1, 0\n call $lr, __udivsi3\n exitz $mzero"));
  for (int again = 0; again < 2; ++again) EXPECT_THAT(session("c"), HasSubstr("division by zero"));
  EXPECT_THAT(session("backtrace"), HasSubstr("k.S:2"));
  EXPECT_TRUE(session.commands.hasMetProblem());
}

TEST(Commands, ABadOneIsExplainedAndChangesNothing) {
  Session session(doubler());
  session("step 3");
  session("break inner");
  const auto state = [&] {
    return session("f") + session("info all") + session("info b") + session("p h") +
           session("p $CWEI");
  };
  const std::string before = state();
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"contniue", "did you mean continue"},
      {"re", "could be"},
      {"finish 3", "unexpected '3'"},
      {"step 0", "0"},
      {"break iner", "did you mean inner"},
      {"break k.S:99", "no code from line 99"},
      {"break j.S:1", "unknown file"},
      {"break *4", "no bundle"},
      {"break inner tile 1", "tile"},
      {"break inner if $nope", "unknown register"},
      {"break inner if", "a condition must follow"},
      {"watch h[4]", "past the end"},
      {"watch 1 + 1", "only registers and memory"},
      {"watch *4", "does not have"},
      {"delete 1 2", "no breakpoint 2"},
      {"print", "a value is missing"},
      {"print (1", "')' is missing"},
      {"print 1 % 0", "cannot divide"},
      {"print h + 1", "4 lanes"},
      {"print/q 1", "unknown format"},
      {"print $TILE_ID", "only the supervisor"},
      {"print h[0, 2]", "outside the shape"},
      {"print " + std::string(99, '-') + '1', "limit of 64"},
      {"x 0", "does not have"},
      {"set $m0 = 1.5", "holds an integer"},
      {"set $m0 = 1 << 32", "32 bits"},
      {"set $mzero = 1", "read-only"},
      {"set $PC = 4", "no bundle"},
      {"set 1 = 1", "can be set"},
      {"set *0xe7ffc@2 = 1", "does not have"},
      {"worker 6", "worker"},
      {"info frobs", "unknown topic"},
      {"list 500", "has 19 lines"},
      {"quit 256", "exit status"},
      {std::string(5000, 'p'), "limit of 4096"}};
  for (const auto& each : cases) {
    EXPECT_THAT([&] { session(each.first); }, ThrowsMessage<Error>(HasSubstr(each.second)))
        << each.first;
  }
  EXPECT_EQ(state(), before);
  EXPECT_TRUE(session.debugger.changes().empty());
  EXPECT_FALSE(session.commands.hasQuit());
}

constexpr const char* kFaulty = R"(f:
  ld32 $m0, $mvertex_base, 0
  ld32 $m1, $m0, 0
  ld32 $m2, $m0, $m1, 0
  trap 3
  st32 $m1, $m0, 0
  exitz $mzero
)";

TEST(Commands, AFaultCanBeMendedAndATrapPassed) {
  // Only tile 1 has an offset that is misaligned.
  Session session(codelet(
      kFaulty,
      {{"kind", "vertex"}, {"tiles", 2}, {"buffer", "b=int32[2,2]:4,0,2,0"}, {"state", "ptr:b"}}));
  EXPECT_THAT(session("run"), StartsWith("Trap 3\ntile 0"));
  EXPECT_FALSE(session.commands.hasMetProblem());
  for (int again = 0; again < 2; ++again) {
    EXPECT_THAT(session("c"), testing::ContainsRegex(
                                  "^Fault: INVALID_ADDR.*\ntile 1, worker 0, cycle [0-9]+, k.S:4"));
  }
  EXPECT_TRUE(session.commands.hasMetProblem());
  session("set $m1 = 0");
  EXPECT_THAT(session("c"), StartsWith("Trap 3\ntile 1"));
  EXPECT_THAT(session("step"), HasSubstr("k.S:6"));
  EXPECT_THAT(session("c"), HasSubstr("has ended"));
  EXPECT_EQ(session.value("b"), "{4, 0, 0, 0}");
  EXPECT_THROW(session("step"), Error);
  EXPECT_THROW(session("set b[0] = 1"), Error);
}

TEST(Commands, AStepStaysOnItsTileOnceAnotherHasFaulted) {
  Session session(codelet(kFaulty, {{"kind", "vertex"},
                                    {"tiles", 2},
                                    {"buffer", "b=int32[2,2]:4,0,2,0"},
                                    {"state", "ptr:b"},
                                    {"check", true}}));
  session("tile 1");
  EXPECT_THAT(session("step 2"), testing::ContainsRegex("^tile 1, worker 0, cycle [0-9]+, k.S:4"));
}

TEST(Commands, AFindingStopsBeforeItsBundle) {
  const std::string source = "f:\n ld32 $m0, $mvertex_base, 0\n st32 $m0, $m0, 2\n exitz $mzero\n";
  Options options = {{"kind", "vertex"}, {"buffer", "b=int32[2]:0"}, {"state", "ptr:b"}};
  EXPECT_THAT(Session(codelet(source, options))("run"), Not(HasSubstr("inding")));
  options.emplace_back("check", true);
  Session session(codelet(source, options));
  EXPECT_THAT(
      session("run"),
      testing::ContainsRegex("^Finding: stray store.*\ntile 0, worker 0, cycle [0-9]+, k.S:3"));
  EXPECT_EQ(session.value("*($m0 + 8)"), "0x00000000");
  EXPECT_THAT(session("c"), HasSubstr("The checker has 1 finding"));
}

TEST(Commands, AFailedExitIsReportedWithoutTheChecker) {
  Session session(codelet("f: setzi $m0, 1\n exitz $m0", {{"kind", "vertex"}}));
  EXPECT_THAT(session("run"), testing::ContainsRegex("1 finding: .*k.S:2"));
  EXPECT_TRUE(session.commands.hasMetProblem());
  session("reverse-step");
  session("set $m0 = 0");
  EXPECT_THAT(session("continue"), Not(HasSubstr("finding")));
}

TEST(Commands, AStructIsKnownByItsName) {
  Session session(codelet("f: exitz $mzero", {{"struct", "s=u32:7,f32:1.5"}, {"state", "ptr:s"}}));
  EXPECT_EQ(session.value("s[0] + s[1].f32"), "8.5");
  EXPECT_EQ(session.value("*$mvertex_base == &s"), "1");
}

TEST(Commands, EachTileHasItsOwnCopyOfAShortBuffer) {
  Session session(codelet("f: exitz $mzero",
                          {{"tiles", 2}, {"buffer", "b=int32[2,8]"}, {"buffer", "p=int32[3]:5"}}));
  session("tile 1");
  session("set p[1] = 6");
  EXPECT_EQ(session.value("p"), "{5, 6, 5}");
  session("tile 0");
  EXPECT_EQ(session.value("p"), "{5, 5, 5}");
}

TEST(Commands, CompletionKnowsWhatEachPlaceTakes) {
  Session session(doubler());
  Commands& commands = session.commands;
  EXPECT_THAT(commands.complete("rev"), ElementsAre("reverse-continue", "reverse-step"));
  EXPECT_THAT(commands.complete("i wo"), ElementsAre("workers"));
  EXPECT_THAT(commands.complete("b inn"), ElementsAre("inner"));
  EXPECT_THAT(commands.complete("b k"), ElementsAre("k.S:"));
  EXPECT_THAT(commands.complete("p/x 1+$cou"), ElementsAre("$count"));
  EXPECT_THAT(commands.complete("watch h"), testing::Contains("h"));
}

}  // namespace
}  // namespace tilesim::debug
