#include "tilesim/sim/accumulate.hpp"

#include <gmock/gmock.h>

#include "ops/formats/golden_formats.hpp"
#include "sim/formats/casting.hpp"
#include "tilesim/golden/accumulate.hpp"

namespace tilesim::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Finite and of mixed signs, so that a long sum shows any mistake.
Bits moderateBits(Dice& dice, Type type, std::size_t count) {
  Bits bits(count);
  for (std::uint64_t& each : bits) {
    each = type == Type::Half ? dice.below(1 << 16) & 0xBFFF
                              : 0x3C000000 | (dice.below(1ULL << 32) & 0x83FFFFFF);
  }
  return bits;
}

testing::AssertionResult accumulatesAsGolden(Rig& rig, const Tensor& x,
                                             const AccumulateOptions& options) {
  const Accumulation result = accumulate(rig.graph, x, options, rig.program);
  rig.run();
  const golden::Array factors = rig.read(options.factors.value_or(x));
  const golden::Array bits = rig.read(options.randomBits.value_or(x));
  golden::Accumulator accumulator{toGolden(options.format), std::nullopt,
                                  options.factors ? &factors : nullptr,
                                  options.randomBits ? &bits : nullptr, options.checkpoints};
  if (options.rounding) accumulator.rounding = toGolden(*options.rounding);
  const auto [sums, partials] =
      golden::accumulate(rig.chip, rig.layoutOf(result.sums), rig.read(x), accumulator);
  testing::AssertionResult verdict = rig.matches(result.sums.reshape(sums.shape()), sums);
  return verdict ? rig.matches(result.partials.reshape(partials.shape()), partials) : verdict;
}

TEST(Accumulate, StagnatesWhereATermIsHalfAnUlp) {
  Rig rig;
  const Tensor ones = rig.input(Type::Float, floatBits(std::vector(40, 1.0F)));
  const auto [sums, partials] =
      accumulate(rig.graph, ones,
                 {.format = parseFloatFormat("e4m3fn"), .checkpoints = {1, 15, 17}}, rig.program);
  rig.run();
  EXPECT_EQ(bitsOf(rig.read(partials)), floatBits({1, 15, 16}));
  EXPECT_EQ(bitsOf(rig.read(sums)), floatBits({16}));
}

TEST(Accumulate, MatchesInAnyFormatModeAndShape) {
  for (unsigned seed = 0; seed < trials(150); ++seed) {
    Dice dice(seed);
    Rig rig(chipOf(dice.oneOf({1U, 2U, 5U}), dice.oneOf({1U, 3U, 6U, 8U})), anyRounding(dice));
    const GfloatCast cast = anyCast(dice, {Type::Float});
    const Type type = dice.oneOf({Type::Float, Type::Half});
    const Shape shape = {dice.below(30), dice.below(dice.oneOf({4, 40}))};
    const auto any = [&](const Shape& each) {
      const Tensor tensor = addAccumulateInput(rig.graph, type, each);
      return rig.give(tensor,
                      (shape[1] < 4 ? edgyBits : moderateBits)(dice, type, tensor.numElements()));
    };
    AccumulateOptions options{cast.format(), cast.rounding()};
    if (dice.below(8) == 0) options = {.rounding = std::nullopt};
    if (dice.below(2) == 0) options.factors = any(dice.below(2) == 0 ? shape : Shape{shape[1]});
    if (options.rounding && takesRandomBits(*options.rounding) && dice.below(2) == 0) {
      options.randomBits = rig.anyTensor(dice, Type::UInt32, shape);
    }
    for (std::size_t terms = 1; terms <= shape[1]; ++terms) {
      if (dice.below(4) == 0) options.checkpoints.push_back(terms);
    }
    const Tensor x = dice.below(4) == 0 ? rig.anyTensor(dice, type, shape) : any(shape);
    EXPECT_TRUE(accumulatesAsGolden(rig, x, options))
        << "seed " << seed << ": " << describe(cast, type);
  }
}

TEST(Accumulate, TakesTermsThatFill85PercentOfTheChip) {
  constexpr Target kChip = {.tiles = 3, .memoryBytes = 256 * 1024};
  constexpr std::size_t kTerms = kChip.tiles * kChip.memoryBytes / 4 * 85 / 100;
  for (const std::size_t rows : {1, 4, 100}) {
    Dice dice(1);
    Rig rig(kChip);
    const Tensor x = addAccumulateInput(rig.graph, Type::Float, {rows, kTerms / rows});
    rig.give(x, moderateBits(dice, Type::Float, x.numElements()));
    EXPECT_TRUE(accumulatesAsGolden(
        rig, x, {.rounding = {{RoundMode::SR}}, .checkpoints = {1, x.dim(1) / 7, x.dim(1) - 1}}))
        << rows;
  }
}

TEST(Accumulate, LeavesRoomForARowOfFactorsOnAFullChip) {
  Graph graph(chipOf(16));
  program::Sequence program;
  const Shape shape = {32, 65'000};
  accumulate(graph, addAccumulateInput(graph, Type::Float, shape),
             {.factors = addSharedFactors(graph, Type::Float, shape)}, program);
  EXPECT_NO_THROW(Engine(graph, program));
}

TEST(Accumulate, RefusesWhatDoesNotGoTogether) {
  Rig rig;
  const Tensor x = rig.input(Type::Float, Bits(6)).reshape({2, 3});
  const Tensor words = rig.input(Type::UInt32, Bits(6)).reshape({2, 3});
  const auto refusal = [&](const Tensor& terms, const AccumulateOptions& options) {
    return rig.refusal([&] { accumulate(rig.graph, terms, options, rig.program); });
  };
  EXPECT_THAT(refusal(x[0][0], {}), HasSubstr("an axis"));
  EXPECT_THAT(refusal(words, {}), HasSubstr("uint32"));
  EXPECT_THAT(refusal(x, {.factors = x.transpose()}), HasSubstr("one row of 3, not [3, 2]"));
  EXPECT_THAT(refusal(x, {.randomBits = words}), HasSubstr("sr and sx"));
  EXPECT_THAT(refusal(x, {.checkpoints = {2, 2}}), HasSubstr("must rise"));
  EXPECT_THAT(refusal(x, {.checkpoints = {4}}), HasSubstr("at most 3"));
  EXPECT_THAT(refusal(x, {parseFloatFormat("e5m2"), std::nullopt}), HasSubstr("only to float16"));
}

TEST(Accumulate, SpendsOneSlotMoreThanRoundingOnEachPairOfTerms) {
  const std::uint64_t rounding = loopSlots("Quantise<float,float,sr,magic,ieee>").front();
  EXPECT_THAT(loopSlots("Accumulate<float,float,sr,magic,ieee>"), ElementsAre(rounding + 1));
}

}  // namespace
}  // namespace tilesim::test
