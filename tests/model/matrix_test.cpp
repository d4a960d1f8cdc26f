// The matrix unit on a tile: its weights, its counts, and the generation that has an instruction.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "model/test_chip.hpp"

namespace tilesim::test {
namespace {

constexpr std::uint32_t kOnes = 0x3C003C00;  // Two halves.

/// Each worker adds the dot product of four ones and weight word 0 to its first accumulator.
const std::string kAddWeights = R"(
    .worker
  add: ldconst $a0, 0x3C003C00; mov $a1, $a0
    f16v4sisoamp $azeros, $a0:1, $azeros, 1
    exitz $mzero)";

TEST(MatrixUnit, SeesEachChangeOfWeights) {
  const std::string text = R"(
    .supervisor; setzi $m1, add; put $CCCSLOAD, $m0
    ld64putcs 1; runall $m1, $m0, 0; sync 2
    ld64putcs 1; runall $m1, $m0, 0; sync 2
    setzi $m2, 4; put $CR, $m2; runall $m1, $m0, 0; sync 2
    sync 3)" + kAddWeights;
  for (const Way& way : waysToRun(2)) {
    TestChip chip(smallTarget(2), text, way.options);
    for (const unsigned tile : {0, 1}) chip.write(tile, kData, {kOnes, kOnes, 0x4900, 0});
    chip.run();
    EXPECT_EQ(std::bit_cast<float>(chip.tile(1).reg(workerId(5), reg::accumulator(0))), 4 + 10 + 0)
        << way.name;
    // Three launches of six workers on two tiles, each with one engine.
    EXPECT_TRUE(chip.statistics.matrix == (MatrixActivity{36, 36UL * 2, 36UL * 8})) << way.name;
  }
}

TEST(MatrixUnit, LoadsAWeightWordInEveryCycle) {
  const auto cyclesFor = [](const std::string& loads) {
    TestChip chip(smallTarget(1), ".supervisor; put $CCCSLOAD, $m0; .rept " + loads +
                                      "; ld128putcs 0; .endr; sync 3");
    chip.run();
    return chip.computeCycles;
  };
  EXPECT_EQ(cyclesFor("33") - cyclesFor("1"), 32);
}

/// In a double, 2^30 + 2^6 + 2^-48 loses its last term, and then looks like a tie.
TEST(MatrixUnit, RoundsADotProductOnlyOnce) {
  const std::string text = ".supervisor; put $CCCSLOAD, $m0; ld64putcs 0\n" + onAllWorkers(R"(
    ld64 $a0:1, $mvertex_base, 0; f16v4sisoamp $azeros, $a0:1, $azeros, 0; exitz $mzero)");
  for (const Way& way : waysToRun(1)) {
    TestChip chip(smallTarget(1), text, way.options);
    chip.write(0, kData, {0x48007800, 0x0001});
    chip.run();
    EXPECT_EQ(chip.tile(0).reg(workerId(0), reg::accumulator(0)), 0x4E800001) << way.name;
  }
}

TEST(Generations, ARefusalNamesTheTargetThatHasTheInstruction) {
  const auto refusal = [](Generation generation, const std::string& code) -> std::string {
    Target target = smallTarget(1);
    target.generation = generation;
    try {
      TestChip chip(target, onAllWorkers(code + "; exitz $mzero"));
      chip.run();
      return chip.faults.empty() ? "" : describe(chip.faults.front().fault);
    } catch (const Error& error) {
      return error.what();
    }
  };
  using enum Generation;
  using testing::EndsWith;
  EXPECT_THAT(refusal(Ipu2, "{ nop; swap8 $a0, $a1 }"),
              EndsWith(": only the ipu21 (target c600) has 'swap8 $a0, $a1'"));
  EXPECT_THAT(refusal(Ipu2, "uput $FP_SCL, $a0"),
              EndsWith("only a worker of the ipu21 (target c600) has $FP_SCL"));
  EXPECT_THAT(refusal(Ipu21, "f16v4sihoamp $a0, $a2:3, $a4:5, 0"),
              testing::HasSubstr("only the ipu2 (targets mk2 and bow) has 'f16v4sihoamp"));
  EXPECT_EQ(refusal(Ipu21, "swap8 $a0, $a1; uput $FP_SCL, $a0"), "");
}

}  // namespace
}  // namespace tilesim::test
