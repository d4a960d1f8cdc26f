#include "tilesim/sim/verify.hpp"

#include <algorithm>
#include <cctype>

#include <gmock/gmock.h>

#include "run/job.hpp"
#include "support/text.hpp"
#include "tilesim/codelets/builtins.hpp"
#include "verify/cases.hpp"

namespace tilesim {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

/// Enough tiles for two groups in lock step.
constexpr Target kSmallChip = {.tiles = 35};

class BuiltInCodelet : public testing::TestWithParam<std::string> {};

TEST_P(BuiltInCodelet, MatchesTheGoldenModel) {
  // These come in over a hundred variants, whose own tests try many more targets. Each worker adds
  // to the lengths that are tried.
  const bool isVariant = testing::Value(
      GetParam(), ContainsRegex("^(Cast|Add|Subtract|Multiply|Clamp|Where|Quotient)<|scalar"));
  const Verdict verdict = verifyCodelet(
      GetParam(), {.target = isVariant ? Target{.tiles = 3, .workers = 1} : kSmallChip});
  EXPECT_EQ(verdict.failure, std::nullopt);
}

INSTANTIATE_TEST_SUITE_P(Each, BuiltInCodelet,
                         testing::ValuesIn(namesOf(builtinCodelets(), &Codelet::name)),
                         [](const testing::TestParamInfo<std::string>& codelet) {
                           std::string name = codelet.param;
                           std::ranges::replace_if(
                               name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
                           return name;
                         });

// Without guards between them, what lies past an input may be the output.
TEST(Registry, NoOperationHasFindingsWhereTensorsAreNeighbours) {
  std::mt19937_64 random(1);
  for (const Operation& operation : operations()) {
    for (const CodeletCheck& check : operation.checks) {
      std::vector<Finding> findings;
      const TensorType type{check.type, {1 + random() % 30}};
      std::vector<Argument> inputs(operation.inputs.size());
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        inputs[i].array = std::make_shared<HostArray>(
            awkwardValues(operation.typeOfInput(i, type.type), type.shape, random));
      }
      const Generation generation = check.needsIpu21 ? Generation::Ipu21 : Generation::Ipu2;
      runJob(operationJob({.target = {.tiles = 1, .generation = generation}}, operation,
                          {operation.options, check.settings.front()}, type, inputs),
             {.findings = &findings});
      EXPECT_THAT(findings, testing::IsEmpty()) << check.codelet << ": " << findings[0].message;
    }
  }
}

TEST(Registry, ChecksOnlyCodeletsThatExist) {
  for (const Operation& operation : operations()) {
    for (const CodeletCheck& check : operation.checks) {
      EXPECT_NO_THROW(builtinCodelet(check.codelet)) << operation.name;
    }
  }
}

/// A built-in codelet with one piece of its source replaced.
Codelet planted(std::string_view name, std::string_view right, std::string_view wrong) {
  Codelet codelet = builtinCodelet(name);
  codelet.source.text.replace(codelet.source.text.rfind(right), right.size(), wrong);
  return codelet;
}

std::string failureOf(const Codelet& codelet) {
  const VerifyOptions options = {.target = kSmallChip, .replacements = {codelet}};
  return verifyCodelet(codelet.name, options).failure.value_or("it passed");
}

TEST(PlantedBug, AWrongInstruction) {
  EXPECT_THAT(failureOf(planted("Dropout<float>", "VECTOR mul", "VECTOR add")),
              AllOf(HasSubstr("dropout of float32 [1] on 1 tile"), HasSubstr("element 0 is "),
                    ContainsRegex("1 of 1 elements differ; it was stored by tile 0, worker 0, "
                                  "cycle [0-9]+, [a-z]+\\.[a-zA-Z]+:[0-9]+ `st32 ")));
}

TEST(PlantedBug, ATailThatOverwritesTheOtherHalfOfItsWord) {
  EXPECT_THAT(
      failureOf(planted("Dropout<half>", "STORE_LEFTOVER $grainLow, $grainHigh, $out",
                        "st32 $grainLow, $out, $offset, 0")),
      AllOf(HasSubstr("float16 [1]"),
            ContainsRegex("byte 1 after the output was changed .* by tile 0, worker 0, .*`st32 ")));
}

TEST(PlantedBug, AStoreBeforeTheOutput) {
  EXPECT_THAT(failureOf(planted("Dropout<float>", "exitz",
                                "sub $out, $out, 4; st32 $azero, $out, 0; exitz")),
              HasSubstr("on tile 0, byte 4 before the output"));
}

TEST(PlantedBug, ATailThatIsNeverStored) {
  // Even where the right result is zero, as new memory is.
  const Codelet codelet = planted("Dropout<float>", "STORE_LEFTOVER", "// ");
  const Operation& dropout = findOperation("dropout");
  const auto x = std::make_shared<HostArray>(Type::Float, Shape{3});
  std::ranges::fill(x->bytes(), std::byte{1});
  Job job = operationJob({.target = {.tiles = 1}, .verifies = true, .isStrict = true}, dropout,
                         {dropout.options, {{"keep", 0}}}, {Type::Float, {3}}, {{Argument{x}}});
  std::get<ModelWork>(job.work).replacements = {codelet};
  EXPECT_THAT(runJob(job).mismatch.value_or(""),
              ContainsRegex("element 2 is .*, and the golden model has 0 \\(0x00000000\\); 1 of 3 "
                            ".*; nothing wrote it"));
}

TEST(PlantedBug, OneDrawTooMany) {
  EXPECT_THAT(failureOf(planted("Dropout<float>", "exitz", "urand64 $azeros; exitz")),
              AllOf(HasSubstr("unseeded"), HasSubstr("the generator of tile 0, worker 0 ends as"),
                    HasSubstr("1 of 6 generators differ")));
}

TEST(PlantedBug, ACountThatWrapsOnlyInALongRun) {
  EXPECT_THAT(failureOf(planted("Dropout<half>", "FOR_EACH_GRAIN",
                                "setzi $m5, 0x1000; andc $share, $share, $m5; FOR_EACH_GRAIN")),
              HasSubstr("[98311]"));
}

TEST(PlantedBug, AFault) {
  EXPECT_THAT(failureOf(planted("Dropout<half>", "exitz", "ld32 $m0, $mzero, 0; exitz")),
              AllOf(HasSubstr("INVALID_ADDR"), HasSubstr("dropout.S:")));
}

TEST(PlantedBug, ARaceThatChangesNoResult) {
  // Every worker stores the first word again, as it finds it.
  const std::string_view touch = "ld32 $m5, $out, 0; st32 $m5, $out, 0; EXIT_UNLESS_LEFTOVER";
  const Codelet codelet = planted("Uniform<float>", "EXIT_UNLESS_LEFTOVER", touch);
  const Verdict verdict = verifyCodelet(codelet.name, {.replacements = {codelet}});
  EXPECT_THAT(verdict.failure.value_or(""), HasSubstr("write race"));
}

TEST(PlantedBug, AnEndlessLoop) {
  EXPECT_THAT(failureOf(planted("Dropout<half>", "exitz", "1: bri 1b; exitz")),
              ContainsRegex("float16 \\[1\\].*`bri "));
}

TEST(PlantedBug, FailsAloneAsItDidAmongTheOthers) {
  VerifyOptions options = {.seed = 9,
                           .replacements = {planted("Dropout<half>", "  NEXT_GRAIN",
                                                    "{ nop; urand64 $azeros }; NEXT_GRAIN")}};
  const Verdict all = verifyCodelet("Dropout<half>", options);
  ASSERT_GT(all.failedCase, 1U);
  options.onlyCase = all.failedCase;
  const Verdict one = verifyCodelet("Dropout<half>", options);
  EXPECT_EQ(one.cases, 1U);
  EXPECT_EQ(one.failure, all.failure);
}

TEST(PlantedBug, InTheSeedCodelets) {
  EXPECT_THAT(failureOf(planted("SetSeed", "WARM_UP_DRAWS, 15", "WARM_UP_DRAWS, 14")),
              HasSubstr("6 of 6 generators differ"));
  EXPECT_THAT(failureOf(planted("GetHwSeeds", "uget $a3, $PRNG_1_1", "uget $a3, $PRNG_1_0")),
              HasSubstr("element 3 is"));
  EXPECT_THAT(failureOf(planted("SetHwSeeds", "$PRNG_1_1, $a3", "$PRNG_1_1, $a2")),
              HasSubstr("generators differ"));
}

}  // namespace
}  // namespace tilesim
