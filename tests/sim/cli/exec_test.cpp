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
      {"--kind worker", "vertex, multi or supervisor"},
  };
  for (const auto& [flags, cause] : cases) expectRefused("exec " + add + flags, cause);
  expectRefused("exec", "needs a file");
}

TEST_F(Exec, ReportsAFaultWithItsLine) {
  expectRefused("exec " + add + "--state u32:0,span:out,u32:0 --out out=y.npy", "add.S:19", 1);
  expectRefused("exec " + addTen + "--kind supervisor", "supervisor.*add.S:", 1);
  directory.write("endless.S", "again: bri again");
  expectRefused("exec endless.S --max-cycles 5000", "endless.S:1", 1);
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
