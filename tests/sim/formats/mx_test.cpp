#include "tilesim/sim/mx.hpp"

#include <cmath>

#include <gmock/gmock.h>

#include "ops/formats/golden_formats.hpp"
#include "sim/formats/casting.hpp"
#include "tilesim/golden/mx.hpp"

namespace tilesim::test {
namespace {

using testing::ElementsAre;

struct MxResult {
  Bits codes;
  Bits scales;
  Bits values;
};

MxResult castToMx(MxFormat format, const std::vector<float>& block,
                  RoundMode mode = RoundMode::RN) {
  Rig rig;
  const MxCodes codes =
      packMx(rig.graph, rig.input(Type::Float, floatBits(block)), {format, {mode}}, rig.program);
  const Tensor values = unpackMx(rig.graph, codes, format, rig.program);
  rig.run();
  return {bitsOf(rig.read(codes.elements)), bitsOf(rig.read(codes.scales)),
          bitsOf(rig.read(values))};
}

TEST(Mx, ScalesByTheLargestPowerAndSaturates) {
  // 60 is in the binade of 32, and the elements' last is that of 4.
  const MxResult result = castToMx(MxFormat::Fp4E2M1, {60, -13, 2, -1});
  EXPECT_THAT(result.scales, ElementsAre(127 + 3));
  EXPECT_THAT(result.codes, ElementsAre(0x7, 0xB, 0x0, 0x8));
  EXPECT_EQ(result.values, floatBits({48, -12, 0, -0.0F}));
}

TEST(Mx, IntegersAreInTwosComplement) {
  const MxResult result = castToMx(MxFormat::Int8, {1.999F, -1.999F, -0.02F, -0.001F});
  EXPECT_THAT(result.codes, ElementsAre(0x7F, 0x80, 0xFF, 0));
  EXPECT_EQ(result.values, floatBits({127.0F / 64, -2, -1.0F / 64, 0}));
}

TEST(Mx, AShortLastBlockHasItsOwnScale) {
  std::vector<float> row(32, 256);
  row.push_back(1);
  EXPECT_THAT(castToMx(MxFormat::Fp8E4M3, row).scales, ElementsAre(127, 127 - 8));
}

TEST(Mx, DefinesZerosNanAndInfinity) {
  EXPECT_THAT(castToMx(MxFormat::Fp8E4M3, {0, -0.0F}).scales, ElementsAre(0));
  const MxResult nan = castToMx(MxFormat::Fp6E2M3, {-1, NAN, kInfinity});
  EXPECT_THAT(nan.scales, ElementsAre(0xFF));
  EXPECT_THAT(nan.codes, testing::Each(0));
  EXPECT_THAT(nan.values, testing::Each(0x7FD9C07E));
  const MxResult infinite = castToMx(MxFormat::Fp8E5M2, {-kInfinity, 1});
  EXPECT_THAT(infinite.scales, ElementsAre(0xFE));
  EXPECT_THAT(infinite.codes, ElementsAre(0xFB, 0));
  EXPECT_EQ(infinite.values, floatBits({-kInfinity, 0}));
}

TEST(Mx, KeepsWhatFloatArithmeticWouldFlush) {
  EXPECT_EQ(castToMx(MxFormat::Fp8E5M2, {0x1.4p-130F, -0x1p-143F}).values,
            floatBits({0x1.4p-130F, -0x1p-143F}));
  EXPECT_THAT(castToMx(MxFormat::Fp4E2M1, {0x1p100F, 0x1p-149F, 0}, RoundMode::RU).codes,
              ElementsAre(0x6, 0x1, 0));
}

/// Each row has one size, from the subnormals to the top, but for a few awkward values.
Bits rowsOfAnySize(Dice& dice, Type type, const Shape& shape) {
  Bits bits = edgyBits(dice, type, shape[0] * shape[1]);
  std::uint64_t top = 0;
  for (std::size_t i = 0; type == Type::Float && i < bits.size(); ++i) {
    if (i % shape[1] == 0) top = dice.below(dice.oneOf({30, 90, 255}));
    const std::uint64_t exponent = top - dice.below(std::min<std::uint64_t>(top, 36) + 1);
    if (dice.below(50) != 0) bits[i] = (bits[i] & 0x807FFFFF) | exponent << 23;
  }
  return bits;
}

testing::AssertionResult castsAsGolden(Rig& rig, const Tensor& x, const MxOptions& options,
                                       bool packs) {
  const auto format = static_cast<golden::MxFormat>(options.format);
  const MxCodes codes = packs ? packMx(rig.graph, x, options, rig.program) : MxCodes();
  const Tensor y = packs ? codes.elements : quantiseMx(rig.graph, x, options, rig.program);
  rig.run();
  const golden::Array bits = rig.read(options.randomBits.value_or(x));
  const golden::MxCodes expected =
      golden::packMx(rig.chip, rig.layoutOf(y), rig.read(x), format, toGolden(options.rounding),
                     options.randomBits ? &bits : nullptr);
  if (!packs) return rig.matches(y, golden::unpackMx(rig.chip, format, expected));
  testing::AssertionResult verdict = rig.matches(codes.scales.flatten(), expected.scales);
  return verdict ? rig.matches(y, expected.elements) : verdict;
}

TEST(Mx, MatchesInEveryModeAndShape) {
  for (unsigned seed = 0; seed < trials(150); ++seed) {
    Dice dice(seed);
    Rig rig(chipOf(dice.oneOf({1U, 2U, 5U}), dice.oneOf({1U, 3U, 6U, 8U})), anyRounding(dice));
    const Type type = dice.oneOf({Type::Float, Type::Float, Type::Half});
    const Shape shape = {dice.below(24), dice.below(dice.oneOf({5, 100}))};
    MxOptions options{static_cast<MxFormat>(seed % 6), anyRoundConfig(dice)};
    options.rounding.randomBits %= 24;
    if (takesRandomBits(options.rounding) && dice.below(2) == 0) {
      options.randomBits = rig.anyTensor(dice, Type::UInt32, shape);
    }
    const Tensor x = dice.below(4) == 0 ? rig.anyTensor(dice, type, shape)
                                        : rig.give(addMxInput(rig.graph, type, shape),
                                                   rowsOfAnySize(dice, type, shape));
    EXPECT_TRUE(castsAsGolden(rig, x, options, dice.below(2) == 0)) << "seed " << seed;
  }
}

TEST(Mx, UnpacksEveryCodeWithEveryScale) {
  constexpr std::array<unsigned, 6> kWidths = {8, 8, 6, 6, 4, 8};
  for (unsigned index = 0; index < kWidths.size(); ++index) {
    Rig rig;
    const std::size_t length = std::max<std::size_t>(kMxBlockSize, 1U << kWidths[index]);
    Bits elements;
    Bits scales;
    for (std::size_t i = 0; i < 256 * length; ++i) {
      elements.push_back(i % (1U << kWidths[index]));
      if (i % kMxBlockSize == 0) scales.push_back(i / length);
    }
    const MxCodes codes{rig.input(Type::UInt8, elements), rig.input(Type::UInt8, scales)};
    const Tensor values = unpackMx(rig.graph, codes, static_cast<MxFormat>(index), rig.program);
    rig.run();
    EXPECT_TRUE(
        rig.matches(values, golden::unpackMx(rig.chip, static_cast<golden::MxFormat>(index),
                                             {rig.read(codes.elements), rig.read(codes.scales)})))
        << index;
  }
}

TEST(Mx, TakesInputsAndOutputsThatFill85PercentOfTheChip) {
  constexpr Target kChip = {.tiles = 1};
  for (const bool packs : {false, true}) {
    Dice dice(1);
    Rig rig(kChip);
    const Shape shape = {kChip.tiles * kChip.memoryBytes * 85 / 100 / (packs ? 5 : 8) / 333, 333};
    const Tensor x = rig.give(addMxInput(rig.graph, Type::Float, shape),
                              rowsOfAnySize(dice, Type::Float, shape));
    EXPECT_TRUE(castsAsGolden(rig, x, {MxFormat::Fp6E3M2, {RoundMode::SR}}, packs));
  }
}

}  // namespace
}  // namespace tilesim::test
