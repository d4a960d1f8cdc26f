// The counts that Graphcore's StochasticRound test (poplibs at 63a00568) asserted: of N stochastic
// roundings of each of 1024.0, 1024.1, ... 1024.9 to half, how many gave 1025.

#include <gtest/gtest.h>

#include "model/test_chip.hpp"

namespace tilesim::test {
namespace {

// The state is N, ten inputs, and ten counts for each worker.
const std::string kCountRoundings = R"(
    setzi $a0, 1 << 19; uput $FP_CTL, $a0
    get $m0, $WSR
    ldconst $m1, 0xAAAAAAA0; or $m1, $m1, $m0
    mul $m0, $m0, 40; add $m0, $m0, 44
    setzi $m2, 9
  nextInput:
    ldconst $a0, 0x55555555
    uput $PRNG_0_0, $a0; uput $PRNG_0_1, $a0; uput $PRNG_1_1, $a0
    shl $m3, $m2, 2; add $m4, $m3, $m0
    st32 $m1, $mvertex_base, $m4, 0; ld32 $a0, $mvertex_base, $m4, 0; uput $PRNG_1_0, $a0
    .rept 10; urand64 $a0:1; .endr
    ld32 $a2, $mvertex_base, $m3, 1; ld32 $m5, $mvertex_base, 0; zero $m6
    .align 8
    { rpt $m5, 3; fnop }
    { nop; f32tof16 $a3, $a2 }
    { atom $m7, $a3; fnop }
    { and $m7, $m7, 1; fnop }  // 1025 has the odd code.
    { add $m6, $m6, $m7; fnop }
    st32 $m6, $mvertex_base, $m4, 0
    brnzdec $m2, nextInput
    exitz $mzero)";

void expectCounts(std::uint32_t roundings, unsigned worker,
                  const std::vector<std::uint32_t>& counts) {
  for (const Way& way : waysToRun(1)) {
    TestChip chip(smallTarget(1), onAllWorkers(kCountRoundings), way.options);
    chip.write(0, kData,
               {roundings, 0x44800000, 0x44800333, 0x44800666, 0x4480099A, 0x44800CCD, 0x44801000,
                0x44801333, 0x44801666, 0x4480199A, 0x44801CCD});
    chip.run();
    EXPECT_EQ(chip.read(0, kData + 44 + 40 * worker, 10), counts) << way.name;
  }
}

TEST(HardwareCounts, MatchARealChip) {
  expectCounts(10000, 1, {0, 997, 1984, 3007, 4051, 5091, 6072, 7047, 8080, 9028});
}

TEST(HardwareCounts, MatchGraphcoresSimulator) {
  expectCounts(100, 0, {0, 12, 19, 29, 36, 46, 54, 64, 72, 84});
}

}  // namespace
}  // namespace tilesim::test
