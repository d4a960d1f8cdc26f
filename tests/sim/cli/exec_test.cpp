#include <cmath>
#include <cstdint>
#include <numeric>

#include "sim/cli/command_line.hpp"
#include "support/npy_bytes.hpp"

namespace tilesim {
namespace {

using nlohmann::json;

/// out[i] = in[i] + step, on all workers. The state is ptr:in,span:out,u32:step.
const std::string kAddSource = R"(
#include "poplar/TileConstants.hpp"
#include "poplar/StackSizeDefs.hpp"
#define index m0
#define ENTRY __runCodelet_demo__Add___unsigned_int_true
DEF_STACK_USAGE (0 + 0) ENTRY
.section .text.ENTRY, FUNCTION_IS_WORKER
.globl ENTRY
ENTRY:
  get $index, $WSR
  and $index, $index, CSR_W_WSR__CTXTID_M1__MASK
  ld32 $m1, $mvertex_base, 0
  ld32 $m2, $mvertex_base, 1
  ld32 $m3, $mvertex_base, 2
  ld32 $m4, $mvertex_base, 3
1:
  cmpult $m5, $index, $m3
  brz $m5, 2f
  ld32 $m5, $m1, $index
  add $m5, $m5, $m4
  stm32 $m5, $m2, $index
  add $index, $index, CTXT_WORKERS
  bri 1b
2:
  exitz $mzero
)";

/// Copies the words of its state, from the second on, to the buffer that the first points at.
const std::string kDumpSource = R"(
dump:
  ld32 $m0, $mvertex_base, 0
  .set word, 0
  .rept WORDS
    ld32 $m1, $mvertex_base, word + 1
    st32 $m1, $m0, word
    .set word, word + 1
  .endr
  exitz $mzero
)";

class Exec : public CommandLine {
 protected:
  Exec() {
    directory.write("add.S", kAddSource);
    directory.write("dump.S", kDumpSource);
  }

  /// The elements of the last buffer afterwards.
  json valuesAfter(const std::string& arguments) const {
    return summaryOf("exec " + arguments).at("outputs").back().at("values");
  }

  json stateOf(const std::string& arguments, const std::string& fields, int words) const {
    const std::string count = std::to_string(words);
    return valuesAfter("dump.S --kind vertex -DWORDS=" + count + " " + arguments +
                       " --buffer 'seen=uint32[" + count + "]' --state 'ptr:seen," + fields + "'");
  }

  static std::string countingFrom(std::uint32_t first, std::size_t count) {
    std::vector<std::uint32_t> words(count);
    std::iota(words.begin(), words.end(), first);
    return npyBytes("<u4", "(" + std::to_string(count) + ",)", bytesOf(words));
  }

  const std::string add = "add.S --buffer 'in=uint32[3]:1,2,3' --buffer 'out=uint32[3]' ";
  const std::string addTen = add + "--state ptr:in,span:out,u32:10 ";
};

TEST_F(Exec, StrictNamesTheBufferThatWasOverrun) {
  directory.write("over.S", "over: ld32 $m0, $mvertex_base, 1; st32 $mzero, $m0, 2; exitz $mzero");
  const std::string job = "exec over.S --buffer 'a=int32[2]' --strict --state ptr:a,ptr:b ";
  EXPECT_THAT(tilesim(job + "--buffer 'b=int32[2]'").err,
              HasSubstr("byte 1 after 'b' was changed"));
  EXPECT_THAT(outputOf(job + "--buffer 'b=int32[3]'"), HasSubstr("the result was not compared"));
}

TEST_F(Exec, RunsTheEntryAsAStepOfItsOwnAfterSetSeed) {
  const json summary = summaryOf("exec " + addTen + "--repeat 2");
  EXPECT_EQ(summary["outputs"][1]["values"], json({11, 12, 13}));
  EXPECT_EQ(summary["target"]["tiles"], 1);
  std::vector<json> computed;
  for (const json& step : summary["steps"]) {
    if (step["kind"] == "compute") computed.push_back({step["name"], step["count"]});
  }
  EXPECT_EQ(json(computed),
            json::parse(R"([["setSeed", 1], ["demo::Add<unsigned int,true>", 2]])"));
}

TEST_F(Exec, FindsAnEntryByAnyOfItsNames) {
  for (const std::string name :
       {"__runCodelet_demo__Add___unsigned_int_true", "demo::Add<unsigned int,true>",
        " demo :: Add < unsigned  int, true >"}) {
    EXPECT_EQ(valuesAfter(addTen + "--entry '" + name + "'"), json({11, 12, 13})) << name;
  }
  directory.write("two.S",
                  "__runCodelet_my___op___half: __runCodelet_Op___half: __runCodelet_Op___float:\n"
                  "SetSeed: exitz $mzero\n.data\ntable: .int 0");
  outputOf("exec two.S --entry 'my_op<half>'");
  expectRefused("exec two.S", "3 entries.*Op<float>");
  expectRefused("exec two.S --entry 'Op<halt>'", "did you mean Op<half>");
  expectRefused("exec two.S --entry table", "unknown entry 'table'");
  expectRefused("exec " + addTen + "--entry Add", "did you mean demo::Add<unsigned int,true>");

  directory.write("many.S",
                  ".irp op, Add, Cast, Mul; .irp type, float, half, int; .irp mode, RN, RZ, SR\n"
                  "__runCodelet_ops__\\op\\()___\\type\\()_ops__Mode__\\mode: exitz $mzero\n"
                  ".endr; .endr; .endr");
  expectRefused("exec many.S --entry 'Mul<half, SR>'",
                "did you mean ops::Mul<half,ops::Mode::SR>, .* 27 entries");
}

TEST_F(Exec, PastesAMacrosArgumentIntoAVertexSymbol) {
  directory.write("pasted.S", R"(
#define SYMBOL(first, second) __runCodelet_Op___##first##_##second##_true
.macro ENTRY name; \name: exitz $mzero; .endm
.macro VARIANT type; ENTRY SYMBOL(half, \type\()); .endm
.macro not_joined_ what; \what; .endm
.macro RUN what; not_joined_ \what; .endm
VARIANT float
RUN nop)");
  EXPECT_EQ(summaryOf("exec pasted.S")["options"]["entry"], "Op<half,float,true>");
}

TEST_F(Exec, ShowsAnErrorInAMacroOnSeveralLines) {
  directory.write("bad.S", ".macro M\nsetzii $m0, 1\n.endm\nM");
  EXPECT_THAT(tilesim("exec bad.S").err, testing::EndsWith("\n  in macro 'M', from bad.S:4\n"));
}

TEST_F(Exec, SeedsAsTheLibraryDoesEvenIfTheEntryHasABuiltInsName) {
  directory.write("draw.S",
                  "SetSeed: ld32 $m0, $mvertex_base, 0; urand64 $a0:1; f32v2sufromui $a0:1, $a0:1\n"
                  "st64 $a0:1, $m0, 0; exitz $mzero");
  const json drawn = valuesAfter(
      "draw.S --kind vertex --buffer 'x=float32[2]' --state ptr:x --seed 0x500000007 --modifier 9");
  const json uniform = summaryOf(
      "run uniform --shape 2 --tiles 1 --min -0.5 --max 0.5 --seed 0x500000007 --modifier 9");
  EXPECT_EQ(drawn, uniform["outputs"][0]["values"]);
}

TEST_F(Exec, LinksASupervisorVertexWithItsWorkersAndItsData) {
  directory.write("start.S", R"(
.supervisor
start:
  setzi $m1, work
  runall $m1, $m0, 0
  sync 2
  br $lr)");
  directory.write("lib/work.S", R"(
.include "table.inc"
.globl work
work:
  get $m0, $WSR
  setzi $m1, table
  ld32 $m1, $m1, $m0
  ld32 $m2, $mvertex_base, 0
  stm32 $m1, $m2, $m0
  exitz $mzero)");
  directory.write("lib/table.inc", ".data\n.align 4\ntable: .int 2, 3, 5, 7, 11, 13\n.text");
  EXPECT_EQ(valuesAfter("lib/work.S start.S --entry start --kind supervisor --buffer 'x=int32[6]' "
                        "--state ptr:x"),
            json({2, 3, 5, 7, 11, 13}));
}

TEST_F(Exec, LaysOutTheStateAsACStruct) {
  EXPECT_EQ(stateOf("", "u8:1,i16:-2,f16:1.5,u64:0x300000004,f32:1.25,i8:-1", 7),
            json({0xFFFE0001, 0x3E00, 0, 4, 3, 0x3FA00000, 0xFF}));

  const json words =
      stateOf("--buffer 'x=float16[2,12]'",
              "ptr:x,span:x[3:8],short-span:x[8:],ptr128:x[16:],count16:x,count:x[:5]", 6);
  const std::uint32_t x = words[0];
  EXPECT_EQ(words, json({x, x + 6, 5, (x + 16) | 16 << 20, (x + 32) / 16 | 24 << 16, 5}));
  EXPECT_EQ(stateOf("--buffer 'x=float16[5,3]'", "spans:x", 2)[1], 5);
}

/// Copies the words that its second field points at to the buffer that the first does.
const std::string kFollowSource = R"(
follow:
  ld32 $m0, $mvertex_base, 0
  ld32 $m2, $mvertex_base, AT
  shl $m2, $m2, 8; shr $m2, $m2, 8
  .set word, 0
  .rept WORDS
    ld32 $m1, $m2, word
    st32 $m1, $m0, word
    .set word, word + 1
  .endr
  exitz $mzero
)";

TEST_F(Exec, LaysOutAStructLikeTheState) {
  directory.write("follow.S", kFollowSource);
  const std::string x = "--buffer 'x=float16[2,8]' --at x=0x90000 ";
  const std::string fields =
      "u8:1,f16:1.5,span:x[3:8],short-span:x[8:],ptr128:x[8:],count16:x,u32:9,u64:0x300000004";
  const std::string follow =
      "follow.S --kind vertex -DAT=1 -DWORDS=8 " + x + "--buffer 'seen=uint32[8]' ";
  EXPECT_EQ(valuesAfter(follow + "--check --struct 's=" + fields + "' --state ptr:seen,ptr:s"),
            json({0x3E000001, 0x90006, 5, 0x90010 | 8 << 20, 0x9001 | 16 << 16, 9, 4, 3}));
  EXPECT_EQ(
      valuesAfter(follow +
                  "--struct 's=ptr:x[*],span:x[*],span:s' --at s=0x60008 --state ptr:seen,ptr:s"),
      json({0x90000, 0x90010, 0x90000, 8, 0x90010, 8, 0x60008, 5}));
  EXPECT_EQ(stateOf(x + "--struct 's=ptr:x[*],u8:0' --at s=0x60000", "span:s,count:s,ptr128:s", 4),
            json({0x60000, 3, 3, 0x6000}));
}

TEST_F(Exec, LaysOutPoplarsVectorLists) {
  directory.write("follow.S", kFollowSource);
  const json header = stateOf("--buffer 'x=uint16[258,1]'", "vector-list:x", 2);
  EXPECT_EQ(header[0], 0x4C000 | 1 << 24);
  EXPECT_EQ(header[1].get<unsigned>() >> 24, 2);

  const std::string follow =
      "follow.S --kind vertex -DAT=2 -DWORDS=2 --check --buffer 'x=uint16[2,8]' --at x=0x8C000 "
      "--struct 'ragged=span:x[4:7],ptr:x[12:]' --buffer 'seen=uint32[2]' --state ptr:seen,";
  EXPECT_EQ(valuesAfter(follow + "vector-list:x"), json({0x20000 | 8 << 20, 0x20008 | 8 << 20}));
  EXPECT_EQ(valuesAfter(follow + "vector-list8:ragged"),
            json({0x8001 | 3 << 18, 0x8003 | 4 << 18}));
  expectRefused("exec " + follow + "vector-list16:ragged", "0x8c008, in 'x', .* multiple of 16");
}

TEST_F(Exec, GivesEachTileItsOwnListsAndChecksWhatTheyLeadTo) {
  directory.write("first.S", R"(
first:
  ld32 $m0, $mvertex_base, 0
  ld32 $m1, $mvertex_base, 1
  bri 2f
1:
  ld32step $m2, $mzero, $m0+=, 1
  st32 $m1, $m2, AT
2:
  brnzdec $m1, 1b
  exitz $mzero)");
  const std::string job =
      "first.S --kind vertex --tiles 2 --check --buffer 'x=uint32[2,2,2]:9' --struct "
      "'rows=ptr:x[*]' "
      "--state span:rows ";
  EXPECT_EQ(valuesAfter(job + "-DAT=1"), json({9, 1, 9, 0, 9, 1, 9, 0}));
  EXPECT_THAT(tilesim("exec " + job + "-DAT=2").err,
              testing::ContainsRegex("stray store: .*first of 2"));
}

TEST_F(Exec, SaysWhereEachBufferIsAndPutsItWhereAsked) {
  const json chosen = summaryOf("exec " + addTen)["outputs"];
  EXPECT_EQ(chosen[0]["address"], 0x80000);
  EXPECT_EQ(chosen[1]["memory_elements"], json({15, 16}));
  EXPECT_THAT(outputOf("exec " + addTen),
              testing::ContainsRegex("out +0x88000 +\\+32,768 +12 +15, 16"));

  // The other keeps clear of its elements.
  const json moved = summaryOf("exec " + addTen + "--check --strict --at out=0x80104")["outputs"];
  EXPECT_EQ(moved[1]["address"], 0x80104);
  EXPECT_GE(moved[0]["address"], 0x88000);
  EXPECT_EQ(moved[1]["values"], json({11, 12, 13}));
  EXPECT_EQ(valuesAfter(addTen + "--check --at in=0x50000 --at out=0x5000c"), json({11, 12, 13}));
}

TEST_F(Exec, GivesEachBufferInterleavedElementsOfItsOwnWhileThereIsRoom) {
  directory.write("wide.S", R"(
wide:
  ld32 $m0, $mvertex_base, 0
  ld32 $m1, $mvertex_base, 1
  ld128 $a0:3, $m0, 0
  tapack $m2:3, $m0, $mzero, $m1
  ldst64pace $a0:1, $a2:3, $m2:3+=, $mzero, 0
  exitz $mzero)");
  EXPECT_EQ(valuesAfter("wide.S --buffer 'odd=uint8[8]' --buffer 'x=int32[4]:1,2,3,4' "
                        "--buffer 'y=int32[2]' --state ptr:x,ptr:y"),
            json({3, 4}));

  const auto starts = [&](const std::string& bytes) {
    return stateOf("--buffer 'x=uint8[" + bytes + "]' --buffer 'y=uint8[" + bytes + "]'",
                   "ptr:x,ptr:y", 2);
  };
  EXPECT_EQ(starts("100"), json({0x80000, 0x88000}));
  EXPECT_EQ(starts("250000"), json({0x54000, 0x98000}));  // Too large to interleave.
  const json packed = starts("309000");                   // Too large to keep apart.
  EXPECT_EQ(packed[0].get<int>() % 16, 0);
  EXPECT_EQ(packed[1].get<int>() - packed[0].get<int>(), 309008);
}

TEST_F(Exec, SplitsTheBuffersOverTheTilesWithOneAnswer) {
  directory.write("in.npy", countingFrom(0, 1001));
  const std::string job =
      "exec add.S --tiles 20 --buffer in=in.npy --buffer 'out=uint32[1001]' --out out=out.npy "
      "--state ptr:in,span:out,u32:7 ";
  const json cycles = summaryOf(job)["cycles"];
  for (const std::string how :
       {"--no-lockstep", "--clocked 0,17", "--trace t.log --trace t.json"}) {
    EXPECT_EQ(summaryOf(job + how)["cycles"], cycles) << how;
    EXPECT_EQ(directory.read("out.npy"), countingFrom(7, 1001)) << how;
  }
  EXPECT_THAT(directory.read("t.log"), testing::HasSubstr("stm32 $m5, $m2, $m0"));
  EXPECT_THAT(directory.read("t.json"), testing::HasSubstr("demo::Add<unsigned int,true>"));
}

TEST_F(Exec, GivesEachTileARowOrACopyOfAShorterBuffer) {
  const std::string job =
      "add.S --tiles 2 --buffer 'long=uint8[999]' --state ptr:in,span:out,u32:1 ";
  const std::string rows = " --buffer 'out=uint32[2,2]'";
  EXPECT_EQ(valuesAfter(job + "--buffer 'in=uint32[2,2]:1,2,3,4'" + rows), json({2, 3, 4, 5}));
  EXPECT_EQ(valuesAfter(job + "--buffer 'in=uint32[2]:1,2'" + rows), json({2, 3, 2, 3}));
  expectRefused("exec " + job + "--buffer 'in=uint32[2]' --out in=x.npy" + rows,
                "own copy of 'in'");
}

TEST_F(Exec, WorksInPlace) {
  EXPECT_EQ(valuesAfter("add.S --buffer 'x=uint32[2]:1,2' --state ptr:x,span:x,u32:5 --repeat 3"),
            json({16, 17}));
}

TEST_F(Exec, ComparesWithWhatIsExpected) {
  directory.write("right.npy", countingFrom(11, 3));
  directory.write("wrong.npy", npyBytes("<u4", "(3,)", bytesOf<std::uint32_t>({11, 0, 0})));
  directory.write("long.npy", countingFrom(11, 4));
  EXPECT_EQ(summaryOf("exec " + addTen + "--expect out=right.npy")["verified"], true);
  const Outcome wrong = tilesim("exec " + addTen + "--expect out=wrong.npy --out out=y.npy");
  EXPECT_EQ(wrong.status, 1);
  EXPECT_THAT(wrong.err, testing::ContainsRegex("element 1 is 12 .*has 0 .*2 of 3 .*stored by tile "
                                                "0, worker 1, cycle [0-9]+, add.S:21 `stm32"));
  EXPECT_EQ(directory.read("y.npy"), countingFrom(11, 3));
  expectRefused("exec " + addTen + "--expect out=long.npy", "uint32 .3.*uint32 .4.");
}

TEST_F(Exec, ComparesWithinATolerance) {
  const std::string copy =
      "exec add.S --buffer 'x=float32[4]:1,-100,inf,nan' --state ptr:x,span:x,u32:0 --expect "
      "x=e.npy ";
  const auto expect = [&](const std::vector<double>& values) {
    directory.write("e.npy", npyBytes("<f8", "(4,)", bytesOf(values)));
  };
  expect({1.25, -101, INFINITY, -NAN});
  EXPECT_EQ(summaryOf(copy + "--atol 1")["verified"], true);
  const Outcome close = tilesim(copy + "--rtol 0.01 --atol 0.24");
  EXPECT_THAT(close.out, testing::HasSubstr("within rtol 0.01 and atol 0.24"));
  EXPECT_EQ(close.err, "");
  EXPECT_THAT(tilesim(copy + "--rtol 0.005").err,
              testing::ContainsRegex("element 0 is 1 .* has 1.25; 2 of 4 .*element 1 most, by 1;"));
  expect({1 + 1e-12, -100, 3e38, 0});
  EXPECT_THAT(tilesim(copy + "--rtol 1e9").err, testing::HasSubstr("2 of 4 elements"));
  EXPECT_THAT(tilesim(copy + "--rtol 1e-13").err, testing::HasSubstr("3 of 4 elements"));
}

TEST_F(Exec, ExplainsAMismatchOnAnyTileOrSaysThatNothingWroteIt) {
  std::vector<std::uint32_t> tens(100, 10);
  directory.write("tens.npy", npyBytes("<u4", "(100,)", bytesOf<std::uint32_t>(tens)));
  const std::string run = "exec add.S --tiles 3 --buffer 'out=uint32[100]' --expect out=tens.npy ";
  std::vector<std::uint32_t> in(100);
  in[70] = 1;
  directory.write("in.npy", npyBytes("<u4", "(100,)", bytesOf<std::uint32_t>(in)));
  EXPECT_THAT(tilesim(run + "--buffer in=in.npy --state ptr:in,span:out,u32:10").err,
              testing::ContainsRegex("element 70 is 11 .*1 of 100 .*by tile 2, worker 4, "));
  EXPECT_THAT(tilesim(run + "--state ptr:out,ptr:out,u32:33,u32:10").err,
              testing::ContainsRegex("element 65 is 0 .*2 of 100 .*nothing wrote it, on tile 1"));
}

TEST_F(Exec, ChecksOnRequest) {
  EXPECT_EQ(summaryOf("exec " + addTen + "--check")["findings"], json::array());

  const std::string command = "exec add.S --buffer 'out=uint32[8]' --out out=y.npy --json --state ";
  EXPECT_EQ(tilesim(command + "ptr:out,ptr:out,u32:9,u32:1").status, 0);
  const Outcome over = tilesim(command + "ptr:out,ptr:out,u32:9,u32:1 --check");
  EXPECT_EQ(over.status, 1);
  EXPECT_THAT(over.err, testing::ContainsRegex("stray store: .*add.S:21 .*byte 1 after 'out'"));
  const json finding = json::parse(over.out)["findings"].at(0);
  EXPECT_EQ(finding["kind"], "stray store");
  EXPECT_EQ(finding["worker"], 2);
  EXPECT_EQ(finding["source"], "add.S:21");

  EXPECT_THAT(
      tilesim(command + "ptr:out,ptr:out,u32:7,u32:1 --check").err,
      testing::ContainsRegex("leaves 1 of the 8 elements of 'out' unwritten, from element 7"));
  EXPECT_THAT(tilesim(command + "ptr:out,ptr:out,u32:1000000,u32:1 --check").err,
              testing::ContainsRegex("stray store: .*halted on tile 0"));
}

TEST_F(Exec, RefusesBadBuffersAndFields) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"--state ptr:ot", "did you mean out"},
      {"--state spam:out", "did you mean span"},
      {"--state out", "KIND:VALUE"},
      {"--state u8:256", "'u8:256'"},
      {"--state 'ptr:out[1:4]'", "past the 3 elements"},
      {"--state 'ptr:out[1]'", "BEGIN:END"},
      {"--state 'ptr128:out[1:]'", "aligned to 16"},
      {"--buffer 'x=int8[4096]' --state short-span:x", "up to 4095"},
      {"--buffer 'in=int8[1]'", "two buffers"},
      {"--buffer x.npy", "NAME="},
      {"--buffer x=absent.npy", "absent.npy"},
      {"--buffer 'x=flaot16[1]'", "did you mean float16"},
      {"--buffer 'x=int8[3]:1,2'", "one value or 3"},
      {"--buffer 'x=int8[1e11]:1'", "larger than"},
      {"--buffer 'x=int8[630000]'", "does not fit"},
      {"--out y=y.npy", "unknown buffer 'y'"},
      {"--out out=a.npy --out out=b.npy", "twice"},
      {"--at x=0x90000", "unknown buffer 'x'"},
      {"--at in=0x90002", "multiple of 4"},
      {"--at in=0x4c000", "'in' cannot .* free from 0x50000"},
      {"--at in=0xfffffff0", "'in' cannot"},
      {"--at in=0x90000 --at out=0x90008", "'out' cannot start .* 'in' goes up to 0x9000c"},
      {"--struct in=u8:1", "two buffers or structs"},
      {"--struct s=ptr:ot", "did you mean out"},
      {"--struct s=u8:1 --state 'ptr:s[1:]'", "no slices"},
      {"--struct s=u8:1 --state vector-list:s", "only pointers or spans"},
      {"--state 'ptr:in[*]'", "must go in a struct"},
      {"--buffer 'x=int8[2048]' --state vector-list:x", "up to 2047"},
      {"--rtol 0.1", "needs --expect"},
      {"--atol -1", "0 or more"},
      {"--ignore race", "unknown finding 'race'"},
      {"--ignore read-race@", "FILE:LINE"},
      {"--kind worker", "vertex, multi or supervisor"},
  };
  for (const auto& [flags, cause] : cases) expectRefused("exec " + add + flags, cause);
  expectRefused("exec", "needs a file");
}

TEST_F(Exec, LeavesOutTheFindingsThatAreIgnored) {
  directory.write("lib/race.S",
                  "go: ld32 $m0, $mvertex_base, 0\nld32 $m1, $m0, 0\nst32 $m1, $m0, 0\n"
                  "exitz $mzero");
  const std::string job = "exec lib/race.S --buffer 'x=int32[1]' --state ptr:x --check ";
  EXPECT_EQ(tilesim(job + "--ignore write-race").status, 1);
  const std::string ignoring = job + "--ignore 'Write race' --ignore read_race";
  for (const char* place : {"", "@race.S", "@race.S:2", "@lib/race.S:3"}) {
    const json summary = summaryOf(ignoring + place);
    EXPECT_EQ(summary["ignored_findings"], 2) << place;
  }
  const std::string ignoringOne = job + "--ignore read-race@";
  for (const char* place : {"race.S:1", "ace.S"}) {
    EXPECT_THAT(tilesim(ignoringOne + place).err,
                testing::ContainsRegex("read race: .*note: --ignore .* changed nothing"));
  }
}

TEST_F(Exec, ReportsAFaultWithItsLine) {
  const auto expectFault = [&](const std::string& arguments, const std::string& pattern) {
    const Outcome outcome = tilesim("exec " + arguments);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err.substr(0, outcome.err.find('\n')), testing::ContainsRegex(pattern));
  };
  expectFault(add + "--state u32:0,span:out,u32:0", "add.S:19");
  expectFault(addTen + "--kind supervisor", "supervisor.*add.S:");
  directory.write("endless.S", "again: bri again");
  expectFault("endless.S --max-cycles 5000", "endless.S:1");
  directory.write("short.S", "go: nop\nadd $m1, $m0, 1\n");
  expectFault("short.S", "worker ., .*short.S:2 `add .*runs off its end .*exitz");
  directory.write("fill.S", "go: nop");  // A built-in source has that name too.
  expectFault("fill.S", "fill.S:1 .*runs off its end");
  expectFault("short.S --kind supervisor", "supervisor, .*short.S:2 .*br \\$lr");
}

TEST_F(Exec, GivesTheRegistersAndTheBuffersAfterAFault) {
  directory.write("halt.S", R"(
halt:
  ld32 $m0, $mvertex_base, 0
  ld32 $m1, $m0, 0
  setzi $m7, 0xABC
  st32 $m7, $m0, 1
  brz $m1, 1f
  trap 0
1:
  exitz $mzero)");
  const std::string job =
      "exec halt.S --kind vertex --tiles 3 --buffer 'x=uint32[3,2]:0,5,1,5,0,5' --state ptr:x "
      "--out x=y.npy";
  const Outcome outcome = tilesim(job);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err,
              testing::ContainsRegex("tile 1, .*\\$m7 +0x00000abc.*x +0 2748\n +1 2748\n +0 5"));
  const std::string saved = directory.read("y.npy");
  EXPECT_EQ(saved, npyBytes("<u4", "(3, 2)", bytesOf<std::uint32_t>({0, 0xABC, 1, 0xABC, 0, 5})));

  directory.write("y.npy", "earlier");
  EXPECT_THAT(tilesim(job + " --no-lockstep").err, testing::HasSubstr("partial-y.npy"));
  EXPECT_EQ(directory.read("y.npy"), "earlier");
  EXPECT_EQ(directory.read("partial-y.npy"), saved);
}

TEST_F(Exec, ReportsAFailedExitOrAnEarlySyncEvenWithoutTheChecker) {
  directory.write("fail.S", "go: get $m0, $WSR; and $m0, $m0, 7; cmpeq $m0, $m0, 4\nexitz $m0");
  directory.write("sync.S", ".supervisor\ngo: sync 3\nbr $lr");
  for (const std::string how : {"", " --check", " --tiles 3 --repeat 2 --clocked 1"}) {
    const Outcome failed = tilesim("exec fail.S --json" + how);
    EXPECT_EQ(failed.status, 1);
    const json finding = json::parse(failed.out)["findings"].at(0);
    EXPECT_EQ(json({finding["kind"], finding["worker"], finding["source"]}),
              json({"failed exit", 4, "fail.S:2"}));
    EXPECT_EQ(tilesim("exec fail.S --ignore failed-exit" + how).status, 0);
    const Outcome early = tilesim("exec sync.S --kind supervisor" + how);
    EXPECT_EQ(early.status, 1);
    EXPECT_THAT(early.err, testing::ContainsRegex("early sync: .*sync.S:2"));
  }
  EXPECT_THAT(tilesim("sweep exec fail.S --vary workers=4,5").out,
              testing::ContainsRegex("\n4,ok,.*\n5,failed,.*failed exit"));
}

TEST_F(Exec, RunsTheSameHoweverTheSourceWasSaved) {
  const auto replaced = [](std::string text, const std::string& from, const std::string& to) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
      text.replace(at, from.size(), to);
    }
    return text;
  };
  const std::string listing = outputOf("asm add.S");
  for (const std::string& text : {
           replaced(kAddSource, "\n", "\r\n"),
           replaced(kAddSource, "\n", "\r"),
           "\xEF\xBB\xBF" + kAddSource,
           replaced(kAddSource, " ", "\t"),
           replaced(kAddSource, "\n", " // caf\xC3\xA9, na\xEFve, it's\n"),
           "# d\xC3\xA9j\xC3\xA0 vu, isn't it" + kAddSource,
           kAddSource.substr(0, kAddSource.size() - 1),
       }) {
    directory.write("add.S", text);
    const Outcome outcome = tilesim("asm add.S");
    EXPECT_EQ(outcome.err + outcome.out, listing) << text;
  }
}

TEST_F(Exec, StopsEndlessSourceAtAStatedLimit) {
  const auto doubling = [](const std::string& leaf) {
    std::string text = "#define X0 " + leaf + '\n';
    for (int n = 1; n <= 60; ++n) {
      const std::string half = " X" + std::to_string(n - 1);
      text.append("#define X").append(std::to_string(n)).append(half).append(half) += '\n';
    }
    return text + "X60\n";
  };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"#include \"bad.S\"\n#include \"bad.S\"\n", "maximum of 200"},
      {".include \"bad.S\"\n", "limit of 100"},
      {doubling(std::string(1000, 'x')), "limit of 8388608 bytes"},
      {doubling(""), "limit of "},
      {"#include \"/dev/zero\"\n", "past the limit of "},
      {".rept 1 << 60\n.endr", "limit of 500000 statements"},
      {".data\n.space 1 << 40", "limit of "},
  };
  for (const auto& [text, cause] : cases) {
    directory.write("bad.S", text);
    const Outcome outcome = tilesim("exec bad.S");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, testing::HasSubstr(cause)) << text.substr(0, 40);
  }
}

TEST_F(Exec, PrefersTheUsersHeadersAndLeavesNoneOfItsOwnBehind) {
  directory.write("sdk/poplar/TileConstants.hpp", "#error mine\n");
  expectRefused("exec add.S -I sdk", "#error mine", 2, "export TMPDIR=.;");
  expectRefused("exec add.S", "TMPDIR", 2, "export TMPDIR=absent;");
}

}  // namespace
}  // namespace tilesim
