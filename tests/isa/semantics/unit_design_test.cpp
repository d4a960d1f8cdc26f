#include <array>

#include <gtest/gtest.h>

#include "tilesim/isa/rmask.hpp"
#include "tilesim/isa/rounding.hpp"

namespace tilesim::test {
namespace {

TEST(UnitDesign, XoroshiroPlusAddsTheHalvesOfTheSameState) {
  GeneratorState state{1, 2};
  // The second state is {2^55 ^ 3 ^ 3 << 14, 3 << 36}.
  EXPECT_TRUE(draw(state, {GeneratorKind::Xoroshiro128Plus}) == (Draw{3, 0x0080'0030'0000'C003}));
}

TEST(UnitDesign, TheLfsrShiftsByOneBitAndFeedsBack) {
  GeneratorState state{0b1001, 1};
  EXPECT_TRUE(draw(state, {GeneratorKind::Lfsr, 1}) == (Draw{0b1001, 0b1001}));
  EXPECT_TRUE(state == (GeneratorState{1ULL << 63 | 0b100, 0xE1ULL << 56}));
}

TEST(UnitDesign, ADrawKeepsItsFirstAndLastOutputs) {
  GeneratorState state{1, 2};
  EXPECT_TRUE(draw(state, {.steps = 4}) == (Draw{3, 0xA080'FED0'30C4'C36E}));
}

TEST(UnitDesign, ANarrowMaskKeepsWithTheProbabilityRoundedDown) {
  const auto keptOf = [](std::uint32_t probability, std::uint32_t bits) {
    std::uint64_t kept = 0;
    for (std::uint64_t field = 0; field < 65536; ++field) {
      kept += keptLanes({0, 16, probability}, {field}, {bits}) & 1;
    }
    return kept;
  };
  EXPECT_EQ(keptOf(52429, 16), 52429U);
  EXPECT_EQ(keptOf(52429, 2), 49152U);
  EXPECT_EQ(keptOf(65536, 1), 65536U);
}

/// Of sixteen values evenly spaced above 1024, each with the four patterns of two random bits.
unsigned roundedUpOf64(RoundingScheme scheme) {
  unsigned ups = 0;
  for (unsigned k = 0; k < 16; ++k) {
    for (std::uint64_t top = 0; top < 4; ++top) {
      const RoundingRequest request{{1024 + static_cast<float>(k) / 16}, 1, true};
      // The low bits of the noise are set, and must not count.
      ups += roundToHalves(request, {top << 11 | 0x7FF}, {2, scheme}).halves == 0x6401 ? 1 : 0;
    }
  }
  return ups;
}

TEST(UnitDesign, FewRandomBitsHaveTheBiasOfTheirScheme) {
  EXPECT_EQ(roundedUpOf64(RoundingScheme::Truncate), 24U);
  EXPECT_EQ(roundedUpOf64(RoundingScheme::HalfStep), 32U);
  EXPECT_EQ(roundedUpOf64(RoundingScheme::NearestEven), 30U);
}

}  // namespace
}  // namespace tilesim::test
