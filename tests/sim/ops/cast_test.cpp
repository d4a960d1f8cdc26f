#include "tilesim/sim/cast.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include <fmt/core.h>

#include "sim/ops/rig.hpp"
#include "tilesim/codelets/variants.hpp"
#include "tilesim/isa/half.hpp"
#include "tilesim/model/tile_fault.hpp"

namespace tilesim::test {
namespace {

using enum Type;
using testing::ElementsAre;

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

std::vector<std::pair<Type, Type>> allowedPairs() {
  std::vector<std::pair<Type, Type>> pairs;
  const auto allow = [&](const std::vector<Type>& sources, const std::vector<Type>& results) {
    for (const Type from : sources) {
      for (const Type to : results) pairs.emplace_back(from, to);
    }
  };
  const std::vector plain = {Bool, Char, Int8, UInt8, Int16, UInt16, Int32, UInt32, Half, Float};
  const std::vector withQuarter = {Half, Float, Char, Int8, UInt8};
  allow(plain, plain);
  allow({Bool, Char, Int8, UInt8, Int16, UInt16, Int32, UInt32, Int64, UInt64}, {Int64, UInt64});
  allow(withQuarter, {Quarter});
  allow({Quarter}, withQuarter);
  allow({Quarter}, {Quarter});
  return pairs;
}

Tensor addCast(Rig& rig, const Tensor& source, Type to, std::uint64_t metadata = 0) {
  if (to != Quarter) return cast(rig.graph, source, to, rig.program);
  return cast(rig.graph, source, to, rig.input(UInt8, {metadata}), rig.program);
}

testing::AssertionResult castMatches(Rig& rig, const Tensor& source, Type to,
                                     std::uint8_t metadata = 0) {
  const Tensor result = addCast(rig, source, to, metadata);
  rig.run();
  return rig.matches(result, golden::cast(rig.chip, rig.layoutOf(source), rig.read(source),
                                          inGolden(to), metadata))
         << fmt::format(" ({} to {}, metadata {:#x})", nameOf(source.elementType()), nameOf(to),
                        metadata);
}

Bits castOf(Type from, const Bits& bits, Type to, const FloatMode& mode = {},
            std::uint8_t metadata = 0) {
  Rig rig(chipOf(1), mode);
  const Tensor result = addCast(rig, rig.input(from, bits), to, metadata);
  rig.run();
  return bitsOf(rig.read(result));
}

Bits everyCode(std::size_t count) {
  Bits codes(count);
  std::iota(codes.begin(), codes.end(), 0);
  return codes;
}

TEST(Cast, AllowsExactlyTheListedPairs) {
  const auto pairs = allowedPairs();
  for (const Type from : allTypes()) {
    for (const Type to : allTypes()) {
      EXPECT_EQ(canCast(from, to), std::ranges::count(pairs, std::pair(from, to)) == 1)
          << nameOf(from) << " to " << nameOf(to);
    }
  }
}

TEST(Cast, EveryPairMatchesTheGoldenModelOnAnyView) {
  Dice dice(1);
  for (const auto& [from, to] : allowedPairs()) {
    for (int round = 0; round < (to == Half && from == Float ? 200 : 5); ++round) {
      const Target target = dice.target();
      Rig rig(target, anyRounding(dice));
      if (round % 2 == 1) rig.useFallbacks();
      const Tensor source = dice.view(rig.anyVariable(dice, from), Aliases::Allowed).tensor;
      ASSERT_TRUE(castMatches(rig, source, to, static_cast<std::uint8_t>(dice.below(256))));
    }
  }
}

TEST(Cast, WritesOnlyItsDestination) {
  Dice dice(2);
  for (const auto& [from, to] : allowedPairs()) {
    for (int round = 0; round < 3; ++round) {
      const Target target = dice.target();
      Rig rig(target, anyRounding(dice));
      const ModelledView whole = rig.anyVariable(dice, to);
      // A prefix is often aligned, so that the kernel writes right up to its neighbours.
      const ModelledView view = round == 0 ? dice.view(whole, Aliases::Never)
                                           : whole.part(0, dice.below(whole.ids.size()));
      const Tensor source = rig.anyTensor(dice, from, view.shape);
      castWithOutput(rig.graph, source, view.tensor, rig.program);

      golden::Array expected = rig.read(whole.tensor);
      const golden::Array part = golden::cast(rig.chip, rig.layoutOf(view.tensor), rig.read(source),
                                              inGolden(to), expected.metadata());
      for (std::size_t i = 0; i < part.size(); ++i) expected.setBits(view.ids[i], part.bits(i));
      rig.run();
      ASSERT_TRUE(rig.matches(whole.tensor, expected)) << nameOf(from) << " to " << nameOf(to);
    }
  }
}

TEST(Cast, EveryTailIsRightAndRaisesNothingFromBeyondTheSource) {
  FloatMode mode = kAllTraps;
  mode.stochasticRounding = true;
  for (const auto& [from, to] :
       {std::pair(Float, Half), {Half, Float}, {Float, Int8}, {Int32, Half}}) {
    for (const unsigned workers : {1U, 4U, 6U, 8U}) {
      for (std::size_t count = 0; count <= 8 * workers + 4; ++count) {
        for (const bool fallback : {false, true}) {
          Rig rig(chipOf(1, workers), mode);
          if (fallback) rig.useFallbacks();
          Bits bits(count);
          std::iota(bits.begin(), bits.end(), from == Float ? 0x40490FDB : 0x4248);
          ASSERT_TRUE(castMatches(rig, rig.inputBeforeNans(from, bits), to));
        }
      }
    }
  }
}

TEST(Cast, AShareCanBeLongerThanOneRepeat) {
  Dice dice(3);
  for (const auto& [from, to] : {std::pair(Float, Half), {Half, Float}, {Int8, Int16}}) {
    for (const std::size_t grains : {65536, 65539}) {
      Rig rig(kRoomyTile, {.stochasticRounding = true});
      if (grains % 2 == 1) rig.useFallbacks();
      EXPECT_TRUE(castMatches(rig, rig.input(from, edgyBits(dice, from, 4 * grains + 3)), to));
    }
  }
}

TEST(Cast, EveryHalfWidensExactly) {
  const Bits floats = castOf(Half, everyCode(1 << 16), Float);
  for (std::uint64_t code = 0; code < floats.size(); ++code) {
    const int exponent = static_cast<int>(code >> 10 & 31);
    const auto fraction = static_cast<float>(code & 1023);
    float value =
        exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    if (exponent == 31) value = kInfinity;
    const bool isNan = exponent == 31 && fraction != 0;
    ASSERT_EQ(floats[code], isNan ? 0x7FD9C07E : floatBits({code >> 15 ? -value : value})[0])
        << code;
  }
}

TEST(Cast, FloatsRoundEveryHalfAndEveryTieGoToTheNearest) {
  for (const std::uint64_t sign : {0, 1}) {
    Bits floats;
    Bits expected;
    const auto expect = [&](std::uint64_t magnitude, std::uint64_t half) {
      floats.push_back(sign << 31 | magnitude);
      expected.push_back(sign << 15 | half);
    };
    for (HalfBits half = 0; half < 0x7BFF; ++half) {
      const Bits around = floatBits({halfToFloat(half), halfToFloat(half + 1),
                                     (halfToFloat(half) + halfToFloat(half + 1)) / 2});
      expect(around[0], half);
      expect(around[0] + 1, half);
      expect(around[2] - 1, half);
      expect(around[2], half + half % 2);
      expect(around[2] + 1, half + 1);
      expect(around[1] - 1, half + 1);
    }
    Rig rig(chipOf(3));
    const Tensor source = rig.give(rig.graph.addVariable(Float, {floats.size()}), floats);
    mapTensorLinearly(rig.graph, source);
    const Tensor result = cast(rig.graph, source, Half, rig.program);
    rig.run();
    EXPECT_TRUE(bitsOf(rig.read(result)) == expected);
  }
}

TEST(Cast, HalfOverflowFollowsTheMode) {
  const Bits floats = floatBits({65519.99F, 65520, -1e9F, kInfinity, -kInfinity, kNan});
  EXPECT_THAT(castOf(Float, floats, Half),
              ElementsAre(0x7BFF, 0x7BFF, 0xFBFF, 0x7ECE, 0x7ECE, 0x7ECE));
  EXPECT_THAT(castOf(Float, floats, Half, {.nanOnOverflow = true}),
              ElementsAre(0x7BFF, 0x7ECE, 0x7ECE, 0x7ECE, 0x7ECE, 0x7ECE));
}

TEST(Cast, EveryHalfMatchesTheGoldenModelInEveryType) {
  for (const Type to : {Bool, Int8, UInt8, Int16, UInt16, Int32, UInt32, Quarter}) {
    Rig rig;
    EXPECT_TRUE(castMatches(rig, rig.input(Half, everyCode(1 << 16)), to, kF143));
  }
}

TEST(Cast, RealsTruncateAndClamp) {
  const Bits floats = floatBits({-1.9F, 2.9F, 300, -1e10F, 0x1p31F, 0x1p32F, kInfinity, kNan});
  EXPECT_THAT(castOf(Float, floats, Int8), ElementsAre(0xFF, 2, 127, 0x80, 127, 127, 127, 0));
  EXPECT_THAT(castOf(Float, floats, UInt8), ElementsAre(0, 2, 255, 0, 255, 255, 255, 0));
  EXPECT_THAT(castOf(Float, floats, Int32),
              ElementsAre(0xFFFFFFFF, 2, 300, 0x80000000, 0x7FFFFFFF, 0x7FFFFFFF, 0x7FFFFFFF, 0));
  EXPECT_THAT(castOf(Float, floats, UInt32),
              ElementsAre(0, 2, 300, 0, 0x80000000, 0xFFFFFFFF, 0xFFFFFFFF, 0));
}

TEST(Cast, IntegersWrapAndBoolIsNotZero) {
  EXPECT_THAT(castOf(Int32, {0x1FF, 0x100, 0xFFFFFF80}, Int8), ElementsAre(0xFF, 0, 0x80));
  EXPECT_THAT(castOf(Int32, {0x1FF, 0x100, 0}, Bool), ElementsAre(1, 1, 0));
  EXPECT_THAT(castOf(Int8, {0x80, 5}, UInt64), ElementsAre(0xFFFFFFFFFFFFFF80, 5));
  EXPECT_THAT(castOf(Float, floatBits({-0.0F, 0.25F, kNan, 1e-40F}), Bool, kAllTraps),
              ElementsAre(0, 1, 1, 0));
}

TEST(Cast, FloatToQuarterRoundsOnce) {
  EXPECT_THAT(
      castOf(Float, floatBits({8.50390625F, 8.5F, 1e6F, -0.0F, kInfinity}), Quarter, {}, kF143),
      ElementsAre(0x59, 0x58, 0x7F, 0, 0x80));
}

TEST(Cast, EveryQuarterDecodesAndEveryTieEncodesUnderEveryMetadata) {
  for (unsigned setting = 0; setting < 128; ++setting) {
    const auto metadata = static_cast<std::uint8_t>(setting / 64 * kF143 + setting % 64);
    Rig decoder;
    const Tensor codes = decoder.input(Quarter, everyCode(256));
    decoder.give(codes.getMetadata(), {metadata});
    ASSERT_TRUE(castMatches(decoder, codes, Float));

    const golden::Array values = decoder.read(codes);
    Bits floats;
    for (std::size_t code = 0; code < 128; ++code) {
      const double value = values.value(code);
      const double step = code < 127 ? values.value(code + 1) - value : value - values.value(126);
      for (const std::uint64_t bits :
           floatBits({static_cast<float>(value), static_cast<float>(value + step / 2)})) {
        floats.insert(floats.end(), {bits - 1, bits, bits + 1, bits | 1U << 31});
      }
    }
    Rig encoder(chipOf(1), {.stochasticRounding = true, .nanOnOverflow = setting % 3 == 0});
    ASSERT_TRUE(castMatches(encoder, encoder.input(Float, floats), Quarter, metadata));
  }
}

TEST(Cast, AResultIsLaidOutLikeItsSource) {
  Rig rig(chipOf(4));
  Dice dice(4);
  const Tensor source = rig.anyTensor(dice, Float, {9, 13}).transpose();
  const Tensor result = cast(rig.graph, source, Int8, rig.program);
  EXPECT_EQ(rig.layoutOf(result), rig.layoutOf(source));
  EXPECT_THAT(stepsOf(rig.run()), testing::Contains("cast compute"));
}

TEST(Cast, FloatAndHalfTakeTwoSlotsAGrainOrThreeInOneMemoryElement) {
  EXPECT_THAT(loopSlots("Cast<float,half>"), ElementsAre(2, 3));
  EXPECT_THAT(loopSlots("Cast<half,float>"), ElementsAre(2, 3));

  const auto cyclesPerGrain = [](std::uint32_t memoryElements) {
    std::vector<Cycles> cycles;
    for (const std::size_t grains : {60, 120}) {
      Rig rig({.tiles = 1, .memoryBytes = memoryElements * kElementBytes});
      cast(rig.graph, rig.input(Float, Bits(4 * grains)), Half, rig.program);
      cycles.push_back(rig.run().cycles());
    }
    return static_cast<double>(cycles[1] - cycles[0]) / 60;
  };
  EXPECT_EQ(cyclesPerGrain(39), 2);
  EXPECT_EQ(cyclesPerGrain(2), 3);  // The code has one element to itself.
}

TEST(Cast, RefusesWithoutChangingTheGraph) {
  Rig rig;
  Graph& graph = rig.graph;
  const Tensor floats = rig.input(Float, Bits(4));
  const Tensor unmapped = graph.addVariable(Float, {4});
  const Tensor constant = graph.addConstant(Half, {4}, 1);
  graph.setTileMapping(constant, 0);
  const auto into = [&](const Tensor& destination) {
    return rig.refusal([&] { castWithOutput(graph, floats, destination, rig.program); });
  };
  const auto of = [&](const Tensor& source, Type type, auto... metadata) {
    return rig.refusal([&] { cast(graph, source, type, metadata..., rig.program); });
  };
  EXPECT_EQ(of(floats, Int64), "cast: source is float32, which cannot be cast to int64");
  EXPECT_EQ(of(unmapped, Half), "cast: source must be mapped to tiles");
  EXPECT_EQ(of(Rig().input(Float, {0}), Half), "cast: source: the tensor belongs to another graph");
  EXPECT_EQ(of(floats, Quarter), "cast: metadata must be given for a quarter result");
  EXPECT_EQ(of(floats, Quarter, floats[0]), "cast: metadata must be one uint8");
  EXPECT_EQ(of(floats, Half, rig.input(UInt8, {0})), "cast: type must be quarter, not float16");
  EXPECT_EQ(into(rig.input(Half, Bits(5))),
            "cast: destination must have the source's shape [4], not [5]");
  EXPECT_EQ(into(unmapped), "cast: destination must be mapped to tiles");
  EXPECT_EQ(into(constant), "cast: destination must not contain a constant");
  EXPECT_EQ(into(rig.input(Half, {0}).broadcast(4, 0)),
            "cast: destination must not name an element twice");
  EXPECT_EQ(into(floats.reinterpret(Int32)), "cast: destination must not overlap the source");
}

TEST(FloatMode, LastsUntilItIsSetAgain) {
  Rig rig(chipOf(3), {.nanOnOverflow = true});
  const Tensor large = rig.give(addOnTile(rig.graph, Float, {1}, 2), floatBits({1e9F}));
  const Tensor first = cast(rig.graph, large, Half, rig.program);
  const Tensor second = cast(rig.graph, large, Half, rig.program);
  setFloatMode(rig.graph, {}, rig.program);
  const Tensor third = cast(rig.graph, large, Half, rig.program);
  rig.run();
  EXPECT_THAT(bitsOf(rig.read(concat(std::array{first, second, third}))),
              ElementsAre(0x7ECE, 0x7ECE, 0x7BFF));
}

TEST(FloatMode, EachTrapStopsOnlyItsOwnException) {
  const auto faults = [](const FloatMode& mode, float value) {
    try {
      castOf(Float, floatBits({value}), Half, mode);
    } catch (const TileFault&) {
      return true;
    }
    return false;
  };
  EXPECT_TRUE(faults({.trapOverflow = true}, 1e9F));
  EXPECT_TRUE(faults({.trapInvalid = true}, kInfinity));
  EXPECT_FALSE(faults({.trapInvalid = true, .trapDivideByZero = true}, 1e9F));
  EXPECT_FALSE(faults({.trapDivideByZero = true, .trapOverflow = true}, kInfinity));

  Rig rig(chipOf(2), {.trapDivideByZero = true});
  rig.run();
  EXPECT_EQ(rig.engine().tile(TileId{1}).reg(ContextId::Supervisor, reg::kFpControl), 0b010);
}

}  // namespace
}  // namespace tilesim::test
