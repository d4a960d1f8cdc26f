#include <gmock/gmock.h>

#include "tilesim/sim/verify.hpp"

namespace tilesim {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

// On one worker: sum = x + step, and x = -x.
constexpr std::string_view kStepSource = R"(
go: ld32     $m0, $mvertex_base, FIELD_x / 4
    ld32     $m1, $mvertex_base, FIELD_sum / 4
    ld32     $m2, $mvertex_base, FIELD_step / 4
    ld32     $m2, $m2, 0
    ld32     $m3, $mvertex_base, FIELD_n / 4
    zero     $m4
    bri      2f
1:  ld32     $m5, $m0, 0
    add      $m6, $m5, $m2
    st32step $m6, $mzero, $m1+=, 1
    sub      $m5, $m4, $m5
    st32step $m5, $mzero, $m0+=, 1
2:  brnzdec  $m3, 1b
    exitz    $mzero)";

void stepInGolden(golden::Chip& /*chip*/, const golden::Layout& /*layout*/,
                  GoldenTensors& tensors) {
  golden::Array& x = tensors.at("x");
  for (std::size_t i = 0; i < x.size(); ++i) {
    tensors.at("sum").setBits(i, x.bits(i) + 5);
    x.setBits(i, -x.bits(i));
  }
}

CodeletTest stepTest(std::string_view right = "", std::string_view wrong = "") {
  std::string source(kStepSource);
  source.replace(source.find(right), right.size(), wrong);
  return {
      .codelet = {.name = "Step",
                  .kind = VertexKind::Vertex,
                  .source = {"step.S", source},
                  .entry = "go",
                  .fields = {field::inOut("x", Type::Int32), field::output("sum", Type::Int32),
                             field::input("step", Type::Int32), field::scalar("n", Type::UInt32)}},
      .values = {{"step", 5}},
      .countField = "n",
      .golden = stepInGolden,
      .maxElements = 2000};
}

std::string outcomeOf(const CodeletTest& test) {
  return verifyCodelet(test, {.target = {.tiles = 3}}).failure.value_or("it passed");
}

TEST(UsersCodelet, PassesIfItIsRight) { EXPECT_EQ(outcomeOf(stepTest()), "it passed"); }

TEST(UsersCodelet, HasEachOutputComparedAndTheStoreNamed) {
  EXPECT_THAT(outcomeOf(stepTest("add ", "sub ")),
              testing::ContainsRegex("'sum' of int32 \\[1\\].*step.S:11 `st32step"));
  EXPECT_THAT(outcomeOf(stepTest("sub ", "add ")),
              testing::ContainsRegex("'x' of int32 \\[1\\].*step.S:13 `st32step"));
}

TEST(UsersCodelet, CannotCountOnRegistersOrScratchBeingZero) {
  for (const char* wrong : {"", "ld32 $m4, $mworker_base, 31"}) {
    EXPECT_THAT(outcomeOf(stepTest("zero     $m4", wrong)), HasSubstr("elements differ"));
  }
}

TEST(UsersCodelet, GetsItsInputsAsAdjusted) {
  CodeletTest test = stepTest("add ", "or ");
  EXPECT_THAT(outcomeOf(test), HasSubstr("elements differ"));
  test.adjustInputs = [](GoldenTensors& tensors) {
    golden::Array& x = tensors.at("x");
    for (std::size_t i = 0; i < x.size(); ++i) x.setBits(i, 8 * x.bits(i));
  };
  EXPECT_EQ(outcomeOf(test), "it passed");
}

// On one worker: the largest of x, or of 0 and x.
constexpr std::string_view kLargestSource = R"(
go: ld32     $m0, $mvertex_base, FIELD_x / 4
    ld32     $m1, $mvertex_base, FIELD_x / 4 + 1
    ld32     $m2, $mvertex_base, FIELD_most / 4
    zero     $a0:1
    bri      2f
1:  ld32step $a1, $mzero, $m0+=, 1
    f32max   $a0, $a0, $a1
2:  brnzdec  $m1, 1b
    ld32     $a1, $m0, 0
    EXTRA
    st32     $a0, $m2, 0
    exitz    $mzero)";

CodeletTest largestTest(const std::string& extra = "") {
  std::string source(kLargestSource);
  source.replace(source.find("EXTRA"), 5, extra);
  const auto largest = [](golden::Chip&, const golden::Layout& layout, GoldenTensors& tensors) {
    for (std::size_t tile = 0; tile < tensors.at("most").size(); ++tile) {
      std::uint64_t most = 0;  // Positive floats are in the order of their bits.
      for (std::size_t i = layout[tile][0].begin; i < layout[tile][0].end; ++i)
        most = std::max(most, tensors.at("x").bits(i));
      tensors.at("most").setBits(tile, most);
    }
  };
  const auto makeOrdinary = [](GoldenTensors& tensors) {
    golden::Array& x = tensors.at("x");
    for (std::size_t i = 0; i < x.size(); ++i) x.setBits(i, 0x3F000000 | (x.bits(i) & 0xFFFFFF));
  };
  return {.codelet = {.name = "Largest",
                      .kind = VertexKind::Vertex,
                      .source = {"largest.S", source},
                      .entry = "go",
                      .fields = {field::output("most", Type::Float),
                                 field::input("x", Type::Float, Layout::Span)}},
          .golden = largest,
          .adjustInputs = makeOrdinary,
          .maxElements = 2000,
          .lengths = {{"most", [](std::size_t) { return 1; }}}};
}

TEST(UsersCodelet, MayBeAReduction) {
  EXPECT_EQ(outcomeOf(largestTest()), "it passed");
  EXPECT_THAT(outcomeOf(largestTest("st32 $a0, $m2, 1")), HasSubstr("byte 1 after"));
}

TEST(UsersCodelet, MustRaiseNoTrapWithWhatItReadsAheadOrNeverSet) {
  for (const char* extra : {"f32oox $a1, $a1", "f32add $a1, $a7, $a7"}) {
    EXPECT_THAT(outcomeOf(largestTest(extra)),
                testing::ContainsRegex("traps on.*largest.S:11 .*FP"));
  }
  CodeletTest test = largestTest("f32add $a1, $a1, $a1");
  test.maxElements = 4;
  EXPECT_EQ(outcomeOf(test), "it passed");
  test.nanPadding = true;
  EXPECT_THAT(outcomeOf(test), testing::ContainsRegex("NaNs beside.*largest.S:11 `f32add.*INV"));
  test.traps = false;
  EXPECT_EQ(outcomeOf(test), "it passed");
}

TEST(UsersCodelet, MayHaveAToleranceAndFindingsToIgnore) {
  CodeletTest test = largestTest("or $a0, $a0, 1; brz $m7, 3f; 3:");
  EXPECT_THAT(outcomeOf(test), testing::Not(HasSubstr("passed")));
  test.rtol = 2e-7;
  EXPECT_THAT(outcomeOf(test), HasSubstr("unset value"));
  test.ignore = {"unset-value@largest.S:11"};
  EXPECT_EQ(outcomeOf(test), "it passed");
  test.rtol = 1e-8;
  EXPECT_THAT(outcomeOf(test), HasSubstr("more than the tolerance"));
}

TEST(UsersCodelet, IsRefusedIfItsTestCannotRun) {
  const auto expectRefusal = [](const CodeletTest& test, const char* cause) {
    EXPECT_THAT([&] { outcomeOf(test); }, ThrowsMessage<Error>(HasSubstr(cause)));
  };
  expectRefusal(stepTest("add ", "ad "), "step.S:10");
  CodeletTest test = stepTest();
  test.golden = nullptr;
  expectRefusal(test, "has no golden function");
  test.golden = [](auto&, auto&, GoldenTensors& tensors) { tensors.clear(); };
  expectRefusal(test, "must leave 'x'");
  test.values.emplace("sum", 1);
  expectRefusal(test, "gives a value to the output 'sum'");
}

}  // namespace
}  // namespace tilesim
