#include "tilesim/sim/checker.hpp"

#include <gmock/gmock.h>

#include "tilesim/model/tile_fault.hpp"
#include "tilesim/sim/engine.hpp"
#include "tilesim/sim/mapping.hpp"
#include "tilesim/sim/random.hpp"

namespace tilesim {
namespace {

using Lines = std::vector<std::string>;

/// Gives $m0 the worker's number, and $m1 to $m3 the fields. It all counts as line 1.
constexpr std::string_view kWorkerStart =
    "entry: get $m0, $WSR; and $m0, $m0, 7; ld32 $m1, $mvertex_base, 0;"
    "ld32 $m2, $mvertex_base, 1; ld32 $m3, $mvertex_base, 2\n";

struct Example {
  std::string_view name;
  /// A line each, from line 2.
  Lines body;
  /// Patterns for the findings, in order.
  Lines findings;
  VertexKind kind = VertexKind::MultiVertex;
  /// Of `out`, which is int32.
  std::size_t outputElements = 0;
};

/// `in` is six int32, and `data`, which may be read and written, is 25 int16.
Codelet codeletFor(const Example& example) {
  const bool isSupervisor = example.kind == VertexKind::SupervisorVertex;
  std::string text(isSupervisor ? ".supervisor; entry: ld32 $m2, $m0, 1\n" : kWorkerStart);
  for (const std::string& line : example.body) text += line + '\n';
  return {.name = "Test",
          .kind = example.kind,
          .source = {"t.S", text + ".worker; exitz $mzero"},
          .entry = "entry",
          .fields = {field::input("in", Type::Int32), field::inOut("data", Type::Int16),
                     field::output("out", Type::Int32)}};
}

struct Rig {
  explicit Rig(const Example& example, unsigned tiles = 1) : graph(Target{.tiles = tiles}) {
    graph.addCodelet(codeletFor(example));
    const Tensor seed = graph.addConstant(Type::UInt32, {2}, 0);
    graph.setTileMapping(seed, 0);
    setSeed(graph, seed, 0, main);
    const ComputeSet computeSet = graph.addComputeSet();
    for (unsigned tile = 0; tile < tiles; ++tile) {
      const auto add = [&](Type type, std::size_t size) {
        Tensor tensor = graph.addVariable(type, {size});
        graph.setTileMapping(tensor, tile);
        return tensor;
      };
      const std::vector<Connection> fields = {{"in", add(Type::Int32, 6)},
                                              {"data", add(Type::Int16, 25)},
                                              {"out", add(Type::Int32, example.outputElements)}};
      graph.setTileMapping(graph.addVertex(computeSet, "Test", fields), tile);
    }
    main.add(program::Execute{computeSet});
  }

  std::vector<Finding> check(const SimulationOptions& options = {}) const {
    Engine engine(graph, main, options);
    const Checker checker(engine);
    engine.run();
    return checker.findings();
  }

  Graph graph;
  program::Sequence main;
};

Lines messagesOf(const std::vector<Finding>& findings) {
  Lines messages;
  for (const Finding& finding : findings) messages.push_back(finding.message);
  return messages;
}

const std::string kStoreOwn = "stm32 $m0, $m2, $m0";
const std::string kLoadNext = "add $m4, $m0, 1; ld32 $a0, $m2, $m4";
const std::string kUse = "uput $FP_CLR, $a0";
const std::string kPassThrough = "st32 $a0, $mworker_base, 1; ld32 $a0, $mworker_base, 1";
const std::string kOnlyFirst = "brz $m0, 1f; exitz $mzero; 1:";
const std::string kLaunch = "setzi $m1, work; runall $m1, $m2, 1";  // Worker n gets word n.
const std::string kWork = "br $lr; .worker; work: st32 $mzero, $mvertex_base, 0";

std::vector<Example> examples() {
  using enum VertexKind;
  return {
      {"a word each", {"ld32 $m4, $m1, $m0", "ld32 $m5, $m2, $m0", "stm32 $m5, $m2, $m0"}, {}},
      {"all write one word",
       {"st32 $m0, $m2, 3"},
       {"^write race: tile 0, worker ., cycle [0-9]+, t.S:2 `st32 .*`: writes the word at element "
        "6 "
        "of 'data', which worker . also writes at t.S:2 \\(the first of 5\\)$"}},
      {"the second word of a pair",
       {"brnz $m0, 1f; st64 $azeros, $m2, 0",
        "1: cmpeq $m4, $m0, 5; brz $m4, 2f; st32 $m0, $m2, 1; 2:"},
       {"write race: .*worker 5, .*t.S:3 .*element 2 .*worker 0 also writes at t.S:2$"}},
      {"read after write",
       {kStoreOwn, "nop; nop", kLoadNext, kUse},
       {"read race: .*t.S:4 `ld32 .*reads the word .* writes at t.S:2 \\(the first of 5\\)"}},
      {"write after read",
       {kLoadNext, kUse, "nop; nop", kStoreOwn},
       {"read race: .*t.S:5 .*writes the word .* reads at t.S:2 \\(the first of 5\\)"}},
      {"all read, and the last reader writes",
       {"ld32 $m4, $m2, 0; brz $m4, 1f; 1: nop; nop", kOnlyFirst,
        "ld32 $m4, $m2, 0; st32 $m4, $m2, 0"},
       {"read race: .*worker 0, .*t.S:4 .* reads at t.S:2$"}},
      {"used after the write, through other registers",
       {kLoadNext, kStoreOwn, "f32add $a1, $a0, $a0; zero $a0", "atom $m5, $a1; brz $m5, 1f; 1:"},
       {"read race: .*t.S:2 `ld32"}},
      {"used in a long sum",
       {kStoreOwn, "zero $m5; .rept 9; ld32 $m4, $m2, 0; add $m5, $m5, $m4; .endr"},
       {"read race: .*t.S:3"}},
      {"read ahead into another's word, and dropped",
       {kLoadNext, kStoreOwn, "{ ld32 $a0, $m1, 0; f32add $a1, $a0, $a0 }",
        "st32 $a0, $mworker_base, 0"},
       {}},
      {"the used half of a pair is its own",
       {"brnz $m0, 1f; ld64 $a0:1, $m2, 0; st32 $a0, $mworker_base, 0", "1:" + kStoreOwn},
       {}},
      {"a permute drops the neighbour's word",
       {kLoadNext, "zero $a1; roll32 $a4:5, $a0:1, $azeros", kStoreOwn, "st32 $a4, $m2, $m0"},
       {}},
      {"a permute keeps it",
       {kLoadNext, "zero $a1; roll32 $a4:5, $azeros, $a0:1", kStoreOwn, "st32 $a5, $m2, $m0"},
       {"^read race: .*t.S:2 .* at t.S:4", "^read race: .*t.S:5 .* at t.S:2"}},
      {"two permutes drop half of it each",
       {kLoadNext, "roll16 $a1, $azero, $a0; sort4x16lo $a1, $a1, $azero", kStoreOwn,
        "st32 $a1, $m2, $m0"},
       {}},
      {"it is in the lane that is not stored",
       {kLoadNext, "zero $a1; f32v2add $a2:3, $a0:1, $a0:1", kStoreOwn, "st32 $a3, $m2, $m0"},
       {}},
      {"an unset register is stored",
       {"add $m4, $m7, 1", "stm32 $m4, $m2, $m0"},
       {"^unset value: .*t.S:2 `add .*: reads \\$m7, which the vertex never set, and it ends up in "
        "element 0 of 'data', stored at t.S:3 \\(the first of 6\\)$"}},
      {"or is stored and then overwritten", {"stm32 $m7, $m2, $m0", kStoreOwn}, {}},
      {"or decides a branch",
       {"cmpeq $m4, $m7, 1234", "brz $m4, 1f; 1:"},
       {"^unset value: .*t.S:2 .*\\$m7, .* a branch or a CSR at t.S:3"}},
      {"or an address", {"ld32 $m4, $m1, $m7"}, {"^unset value: .*t.S:2 .*\\$m7"}},
      {"or is a mask", {"and $m4, $m0, $m7; stm32 $m4, $m2, $m0"}, {"^unset value: .*\\$m7"}},
      {"or is saved and restored", {"st32 $m7, $mworker_base, 0; ld32 $m7, $mworker_base, 0"}, {}},
      {"or cancels itself", {"xor $m4, $m7, $m7; stm32 $m4, $m2, $m0"}, {}},
      {"or is a pointer or a stride that goes unused",
       {"tapack $m4:5, $m1, $m7, $m2; brnz $m0, 1f; st64pace $azeros, $m4:5+=, $m8, 0",
        "st64pace $azeros, $m4:5+=, $m8, 0; 1:"},
       {}},
      {"or fills the half that is dropped",
       {"zero $a0; sort4x16lo $a1, $a0, $a7; f16v2add $a1, $a1, $a1; f16tof32 $a1, $a1",
        "st32 $a1, $m2, $m0"},
       {}},
      {"unset scratch",
       {"st32 $m0, $mworker_base, 2; ld64 $a0:1, $mworker_base, 1", "st32 $a0, $m2, $m0",
        "add $m0, $m0, 6; st32 $a1, $m2, $m0"},
       {"^unset value: .*t.S:2 .*reads offset 12 of the scratch of worker 0, .* at t.S:4"}},
      {"unset accumulators",
       {"f32mac $azero, $azero", "f32v2gina $a0:1, $azeros, 0; st32 $a0, $m2, $m0"},
       {"^unset value: .*t.S:2 `f32mac .*reads \\$AACC"}},
      {"cleared accumulators",
       {"setzi $a0, 8; uput $FP_CLR, $a0", "f32v2gina $a0:1, $azeros, 0; st32 $a0, $m2, $m0"},
       {}},
      {"only the flags are cleared",
       {"setzi $a0, 7; uput $FP_CLR, $a0", "f32v2gina $a0:1, $azeros, 0; st32 $a0, $m2, $m0"},
       {"^unset value: "}},
      {"a pipeline's first results are dropped",
       {"uput $TAS, $azero; .rept 2; f32v2axpy $a0:1, $azeros, $azeros; .endr",
        "st32 $a0, $m2, $m0"},
       {}},
      {"unset $TAS",
       {".rept 2; f32v2axpy $a0:1, $azeros, $azeros; .endr", "st32 $a0, $m2, $m0"},
       {"^unset value: .*\\$TAS"}},
      {"a worker keeps what the same vertex set in an earlier launch",
       {"setzi $m1, first; runall $m1, $m2, 1; sync 2",
        "setzi $m1, second; runall $m1, $m2, 1; sync 2",
        "br $lr; .worker; first: zero $m7; exitz $mzero; second: st32 $m7, $mvertex_base, 0"},
       {},
       SupervisorVertex},
      {"the supervisor's stack is unset",
       {"add $m3, $sp, -8; ld32 $m3, $m3, 0", "st32 $m3, $m2, 0; br $lr"},
       {"^unset value: .*the supervisor, .*t.S:2 .*in the supervisor's stack"},
       SupervisorVertex},
      {"read ahead to the end of the padding",
       {"ld32 $m4, $m3, 6 + 63", "stm32 $m0, $m3, $m0"},
       {},
       MultiVertex,
       6},
      {"keep what was read ahead",
       {"ld32 $m4, $m3, 6 + 63", "stm32 $m4, $m3, $m0"},
       {"^stray load: .*t.S:2 .*reads byte 253 after 'out', .* ends up in element . of 'out'"},
       MultiVertex,
       6},
      {"branch on what was read ahead",
       {"ld32 $m4, $m2, 13", "brz $m4, 1f; 1:"},
       {"^stray load: .*t.S:2 .*reads byte 3 after 'data', .* decides .* at t.S:3"}},
      {"read far beyond",
       {"ld32 $m4, $m2, 2000"},
       {"stray load: .*t.S:2 .*reads address 0x.*256 bytes of padding \\(the first of 6\\)"}},
      {"store to an input",
       {"st32 $m0, $m1, 2"},
       {"stray store: .*t.S:2 .*element 2 of the input 'in'"}},
      {"store to the state", {"st32 $m0, $mvertex_base, 1"}, {"offset 4 of the vertex's state"}},
      {"store past the end",
       {"st32 $m0, $m2, 13"},
       {"stray store: .*writes byte 3 after 'data' \\("}},
      {"a whole word for a last half, even with the same bits",
       {"st32 $mzero, $m2, 12"},
       {"writes byte 1 after 'data', without keeping that part of the word"},
       Vertex},
      {"the other half put back", {"ldb16 $a0, $m2, 25", "st32 $a0, $m2, 12"}, {}, Vertex},
      {"the other half loaded, but changed",
       {"ld32 $m4, $m2, 12; or $m4, $m4, 1 << 24", "st32 $m4, $m2, 12"},
       {"t.S:3 .*writes byte 2 after 'data', without keeping"},
       Vertex},
      {"its own scratch", {"st32 $m0, $mworker_base, 0", "st32 $m0, $mworker_base, 31"}, {}},
      {"a word that only passes through scratch", {kLoadNext, kPassThrough, kStoreOwn}, {}},
      {"a word that is used after passing through scratch",
       {kLoadNext, kPassThrough, kStoreOwn, kUse},
       {"^read race: "}},
      {"another's scratch",
       {kOnlyFirst, "st32 $m0, $mworker_base, 32"},
       {"offset 0 of the scratch of worker 1$"}},
      {"the code's data",
       {".data; .align 4; table: .space 24; .text", "setzi $m4, table; stm32 $m0, $m4, $m0"},
       {}},
      {"an output left short",
       {"stm32 $m0, $m3, $m0"},
       {"^unwritten output: .*t.S:1 .*Test starts here, and leaves 3 of the 9 elements of 'out' "
        "unwritten, from element 6$"},
       MultiVertex,
       9},
      {"a seeded draw", {"urand32 $a0"}, {}},
      {"a draw from zeros",
       {".irp r, 0_0, 0_1, 1_0, 1_1; uput $PRNG_\\r, $azero; .endr", "urand32 $a0",
        "setzi $a1, 1 << 19; uput $FP_CTL, $a1", "f32tof16 $a0, $a0"},
       {"zero generator: .*t.S:3 `urand32", "zero generator: .*t.S:5 `f32tof16"}},
      {"launch and sync put accesses in order",
       {"st32 $m0, $m2, 0", kLaunch, "sync 2; ld32 $m3, $m2, 1", "runall $m1, $m2, 1; sync 2",
        kWork},
       {},
       SupervisorVertex},
      {"the supervisor does not wait",
       {"setzi $m1, work; ldconst $m3, 0x4C000; sub $m3, $m2, $m3; run $m1, $m3, 0",
        ".rept 20; nop; .endr; ld32 $m3, $m2, 0", "sync 2", kWork},
       {"read race: tile 0, the supervisor, .*t.S:3 .*worker . writes at t.S:5$"},
       SupervisorVertex},
      {"workers on the supervisor's stack",
       {"add $m2, $sp, -24; st32 $lr, $m2, 0", kLaunch, "sync 2", kWork},
       {},
       SupervisorVertex},
      {"above the stack",
       {"st32 $m0, $sp, 1", kWork},
       {"stray store: .*t.S:2 .*above the supervisor's stack"},
       SupervisorVertex},
  };
}

TEST(Checker, FindsWhatIsWrongAndNothingElse) {
  for (const Example& example : examples()) {
    SCOPED_TRACE(example.name);
    const Lines found = messagesOf(Rig(example).check());
    EXPECT_EQ(found.size(), example.findings.size()) << testing::PrintToString(found);
    for (std::size_t i = 0; i < std::min(found.size(), example.findings.size()); ++i) {
      EXPECT_THAT(found[i], testing::ContainsRegex(example.findings[i]));
    }
  }
}

TEST(Checker, CountsOverAllTilesAndNamesTheLowestHoweverTheyRun) {
  const Rig rig({"", {"st32 $m0, $m1, 0"}}, 3);
  const std::vector<Finding> findings = rig.check();
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].kind, Finding::Kind::StrayStore);
  EXPECT_EQ(findings[0].tile, TileId{0});
  EXPECT_EQ(findings[0].source, "t.S:2");
  EXPECT_EQ(findings[0].count, 3 * 6U);
  EXPECT_EQ(messagesOf(rig.check({.clocked = {TileId{2}}})), messagesOf(findings));
}

TEST(Checker, TilesThatDifferAreEachHeldToTheirOwnDoings) {
  // At random, a worker stores to its own word, its neighbour's or beyond the end. Worker 0 also
  // puts back the last word of `data`, whose upper half is not the vertex's, with or without a
  // change.
  const Rig rig(
      {"",
       {"urand32 $a0; atom $m4, $a0; shr $m5, $m4, 31; add $m5, $m5, $m0; stm32 $m0, $m2, $m5",
        "and $m5, $m4, 7; brnz $m5, 1f; st32 $m0, $m2, 20; 1:", kOnlyFirst,
        "ld32 $m5, $m2, 12; shr $m4, $m4, 31; shl $m4, $m4, 16; xor $m5, $m5, $m4",
        "st32 $m5, $m2, 12"}},
      37);
  const std::vector<Finding> alone = rig.check({.lockStep = false, .threads = 1});
  ASSERT_EQ(alone.size(), 3U);
  for (const Finding& finding : alone) EXPECT_GT(finding.count, 5U) << finding.message;
  EXPECT_LT(alone.back().count, 37U);
  for (const unsigned bits : vectorWidths()) {
    EXPECT_EQ(messagesOf(rig.check({.vectorBits = bits, .threads = 2})), messagesOf(alone));
  }
}

TEST(Checker, AnOutputMustBeWrittenEachTime) {
  // Only while `data` is zero, which is the first time.
  const std::string once = "ld32 $m4, $m2, 0; brnz $m4, 1f; st32 $m2, $m2, 0; st32 $m2, $m3, 0; 1:";
  const Rig rig({"", {once}, {}, VertexKind::Vertex, 1});
  Engine engine(rig.graph, rig.main);
  const Checker checker(engine);
  engine.run();
  EXPECT_EQ(messagesOf(checker.findings()), Lines());
  engine.run();
  EXPECT_EQ(checker.findings().at(0).kind, Finding::Kind::UnwrittenOutput);
}

TEST(Checker, KeepsWhatLedUpToAFault) {
  const Rig rig({"", {"st32 $m0, $m1, 0", "trap 0"}, {}, VertexKind::Vertex, 4});
  Engine engine(rig.graph, rig.main);
  const Checker checker(engine);
  EXPECT_THROW(engine.run(), TileFault);
  ASSERT_EQ(checker.findings().size(), 1U);
  EXPECT_EQ(checker.findings()[0].kind, Finding::Kind::StrayStore);
}

TEST(Checker, AcceptsTheCopiesThatTheCompilerAdds) {
  Graph graph(Target{.tiles = 3});
  const Tensor from = graph.addVariable(Type::UInt8, {19, 23});
  const Tensor to = graph.addVariable(Type::UInt8, {23, 21});
  mapTensorLinearly(graph, from);
  mapTensorLinearly(graph, to);
  Engine engine(graph, program::Copy{from.transpose(), to.slice(1, 20, 1)});
  const Checker checker(engine);
  EXPECT_GT(engine.run().instructions, 19 * 23U);
  EXPECT_EQ(messagesOf(checker.findings()), Lines());
}

}  // namespace
}  // namespace tilesim
