#include "tilesim/golden/random.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include <gtest/gtest.h>

#include "codelets/golden/arrays.hpp"
#include "tilesim/golden/random_parameters.hpp"

namespace tilesim::golden {
namespace {

using MaybeSeed = std::optional<Seed>;
constexpr MaybeSeed kUnseeded;
constexpr Seed kSeed{7, 3};

/// A one-worker chip whose first draw starts with `bits`.
Chip chipDrawing(std::uint64_t bits) {
  Chip chip({.tiles = 1, .workers = 1});
  chip.generator(0, 0) = aboutToDraw(bits);
  return chip;
}

Values uniformFrom(std::uint64_t bits, Type type, double min, double max) {
  Chip chip = chipDrawing(bits);
  return valuesOf(uniform(chip, kUnseeded, onTileZero(8 / sizeOf(type)), type, min, max));
}

/// The samples from the lowest draw and from the highest.
Values uniformEnds(Type type, double min, double max) {
  return {uniformFrom(0, type, min, max)[0], uniformFrom(~0ULL, type, min, max)[0]};
}

Values scaleAndOffset(Type type, double min, double max) {
  const UniformParameters parameters = uniformParameters(type, min, max);
  return {parameters.scale, parameters.offset};
}

double fractionEqualTo(const Array& array, double value) {
  return static_cast<double>(std::ranges::count(valuesOf(array), value)) /
         static_cast<double>(array.size());
}

TEST(Uniform, FeedsTheLowBitsToTheFirstElement) {
  EXPECT_EQ(uniformFrom(0x80000000'7FFFFFFF, Type::Float, -1, 1), (Values{-0x1p-32, 0x1p-32}));
  EXPECT_EQ(uniformFrom(0xFFFF'C000'8000'0000, Type::Half, -1, 1), (Values{-1, 0x1p-16, 0.5, 1}));
  EXPECT_EQ(uniformFrom(0xFFFFFFFE'00000005, Type::Int32, -0x1p31, 0x1p31 - 1), (Values{5, -2}));
}

TEST(Uniform, ScalesIntegersExactly) {
  EXPECT_EQ(uniformFrom(0x19999999'1999999A, Type::Int32, 10, 19),
            (Values{10, 11}));  // High first.
  EXPECT_EQ(uniformFrom(0xFFFFFFFF'00000100, Type::Int32, 0, 0x1p24 - 1)[0], 1);
  EXPECT_EQ(uniformEnds(Type::Int32, 0, 9), (Values{0, 9}));
  EXPECT_EQ(uniformEnds(Type::Int32, 0.5, 2.5), (Values{1, 2}));
  EXPECT_EQ(uniformEnds(Type::Int32, -5, 0x1p24 - 5), (Values{-5, 0x1p24 - 5}));
  EXPECT_EQ(uniformEnds(Type::Int32, -0x1p31, 0x1p31 - 2), (Values{-0x1p31, 0x1p31 - 2}));
}

TEST(Uniform, KeepsGraphcoresScaleAndOffsetWhereTheyAreSafe) {
  EXPECT_EQ(scaleAndOffset(Type::Float, 0, 1), (Values{1, 0.5}));
  for (const double tiny : {1e-9, 1e-30, 1e-42}) {
    EXPECT_EQ(scaleAndOffset(Type::Float, tiny, 1), (Values{1 - 3 * 0x1p-24, 0.5 - 0x1p-25}));
  }
  EXPECT_EQ(uniformEnds(Type::Float, 1e-9, 1), (Values{0x1p-24, 1 - 0x1p-23}));
  EXPECT_EQ(uniformEnds(Type::Half, 1e-9, 1), (Values{0x1p-11, 1 - 0x1p-11}));
  EXPECT_EQ(uniformEnds(Type::Half, -1, -1e-9), (Values{0x1p-11 - 1, -0x1p-11}));
}

TEST(Uniform, RepairsRangesThatWouldEscape) {
  // In units of 2^-14, the halves run from 1639 to 4912 and the one nearest their middle is 3276.
  EXPECT_EQ(scaleAndOffset(Type::Half, 0.1, 0.3), (Values{3272 * 0x1p-14, 3276 * 0x1p-14}));
  EXPECT_EQ(uniformEnds(Type::Half, 1e-6, 1e-5), (Values{17 * 0x1p-24, 167 * 0x1p-24}));
  EXPECT_EQ(uniformEnds(Type::Half, 1000.1, 1000.6), (Values{1000.5, 1000.5}));
  EXPECT_GE(uniformEnds(Type::Float, 1, 1.2)[0], 1);
}

TEST(Uniform, StaysWithinRandomRangesAtTheExtremeDraws) {
  std::mt19937 random(1);
  const auto between = [&](double low, double high) {
    return low + (high - low) * std::ldexp(random(), -32);
  };
  const auto check = [&](Type type, double lowestPower, double highestPower) {
    // A half times a power of two, so that the range holds a value of the type.
    const double inside = std::ldexp(std::round(between(-1024, 1024)),
                                     static_cast<int>(between(lowestPower, highestPower)));
    const double min = inside - std::exp2(between(lowestPower - 4, highestPower + 8));
    const double max = inside + std::exp2(between(lowestPower - 4, highestPower + 8));
    for (const double end : uniformEnds(type, min, max)) {
      ASSERT_TRUE(min <= end && end <= max) << std::hexfloat << min << ' ' << end << ' ' << max;
    }
  };
  for (int i = 0; i < 10000 && !HasFailure(); ++i) {
    check(Type::Half, -24, 4);
    check(Type::Float, -20, 20);
    check(Type::Float, -126, -125);  // Where scale, offset and samples may be flushed.
  }
}

TEST(Uniform, DealsGrainsRoundRobinInMemoryOrder) {
  Chip chip = seededChip({.tiles = 3, .workers = 2});
  Chip before = chip;
  const Layout layout{{}, {{5, 7}, {0, 3}}, {{3, 5}}};
  const Array words = uniform(chip, kUnseeded, layout, Type::Int32, -0x1p31, 0x1p31 - 1);
  EXPECT_EQ(drawsBetween(before, chip, 0), (Counts{0, 0}));

  const std::uint64_t first = before.generator(1, 0).draw().first;
  const std::uint64_t second = before.generator(1, 1).draw().first;
  const std::uint64_t leftover = before.generator(1, 0).draw().first;
  const std::uint64_t other = before.generator(2, 0).draw().first;
  EXPECT_EQ(words, fromBits(Type::Int32, {second, second >> 32, leftover, other, other >> 32, first,
                                          first >> 32}));
}

TEST(LogUniform, TakesFloatLogarithmsOfTheInwardBounds) {
  const LogUniformParameters half = logUniformParameters(Type::Half, 2049, 4098, std::numbers::e);
  EXPECT_EQ((Values{half.min, half.max}), (Values{2050, 4096}));
  EXPECT_EQ(half.logMin, static_cast<float>(std::log(2049.0)));
  EXPECT_FALSE(half.lnBase);

  const LogUniformParameters integers = logUniformParameters(Type::Int32, 2, 15, 0.5);
  EXPECT_EQ((Values{integers.logMin, integers.logMax, integers.max}), (Values{-4, -1, 15}));
  EXPECT_EQ(integers.lnBase, -std::numbers::ln2_v<float>);
  EXPECT_EQ(logUniformParameters(Type::Int32, 1, 0x1p31 - 1, 2).max, 0x1p31 - 128);
}

TEST(LogUniform, GivesTheTopIntegerItsShare) {
  Chip chip(kNearest);
  for (const double base : {std::numbers::e, 10.0, 0.5}) {
    const Array samples = logUniform(chip, kSeed, onTileZero(40000), Type::Int32, 1, 3, base);
    for (const double k : {1, 2, 3}) {  // Five deviations are at most 0.0125.
      EXPECT_NEAR(fractionEqualTo(samples, k), std::log((k + 1) / k) / std::log(4), 0.0125);
    }
  }
}

TEST(LogUniform, CastsAfterTheStatesAreRestored) {
  const auto seeded = [](Chip& chip) { logUniform(chip, kSeed, onTileZero(13), Type::Half, 1, 9); };
  EXPECT_EQ(drawsOf(kStochastic, seeded), (Counts{1, 1, 1, 1, 0, 0}));
}

TEST(Bernoulli, FiresWhenTheFieldIsBelowTheThreshold) {
  const auto fired = [](Type type, double probability) {
    Chip chip = chipDrawing(0xFFFF'1998'0000'1999);
    return bitsOf(bernoulli(chip, kUnseeded, onTileZero(8 / sizeOf(type)), type, probability));
  };
  EXPECT_EQ(fired(Type::Half, 0.1), (Bits{0, 0x3C00, 0x3C00, 0}));  // 6553 is 0x1999.
  EXPECT_EQ(fired(Type::Float, 0.1), (Bits{0, 0x3F800000}));
  EXPECT_EQ(fired(Type::Int32, 0.1), (Bits{0, 1}));
  EXPECT_EQ(fired(Type::Half, 1e-5), Bits(4, 0));
  EXPECT_EQ(fired(Type::Half, 1), Bits(4, 0x3C00));
}

/// Worker 0's next Gaussians, summed bit by bit rather than field by field.
Values gaussiansOf(Chip chip, int draws) {
  Values gaussians;
  for (int i = 0; i < draws; ++i) {
    const Draw draw = chip.generator(0, 0).draw();
    for (const std::uint64_t bits : {draw.first, draw.second}) {
      double sum = -186;
      for (int bit = 0; bit < 60; ++bit) sum += (bits >> bit) % 2 == 1 ? 1 << bit % 5 : 0;
      gaussians.push_back(sum / 32);
    }
  }
  return gaussians;
}

TEST(Normal, ScalesAndShiftsTheChipsGaussians) {
  for (const Type type : {Type::Float, Type::Half}) {
    Chip chip = seededChip({.tiles = 1, .workers = 1});
    Values expected = gaussiansOf(chip, 5);
    for (double& value : expected) value = value * 3 + 0.5;
    EXPECT_EQ(valuesOf(normal(chip, kUnseeded, onTileZero(10), type, 0.5, 3)), expected);
  }
  Chip chip = chipDrawing(~0ULL);
  EXPECT_EQ(normal(chip, kUnseeded, onTileZero(1), Type::Float, 0, 1).value(0), 5.8125);
}

TEST(TruncatedNormal, RetriesUntilFailureIsRare) {
  std::vector<std::uint32_t> retries;
  for (const double alpha : {1e-300, 1e-9, 0.01, 0.1, 0.5, 1.0, 2.0, 3.0, 3.9, 40.0}) {
    retries.push_back(truncatedNormalRetries(alpha));
  }
  EXPECT_EQ(retries, (std::vector<std::uint32_t>{~0U, ~0U, 1150, 111, 20, 9, 3, 2, 1, 1}));
}

TEST(TruncatedNormal, KeepsEachLanesFirstGoodValueAndSettlesUnusedLanes) {
  Chip chip = seededChip({.tiles = 1, .workers = 1});
  const Chip before = chip;
  const Values candidates = gaussiansOf(chip, 44);
  Values expected;
  int attempts = 0;
  for (int lane = 0; lane < 4; ++lane) {
    int attempt = 0;
    while (std::abs(candidates.at(4 * attempt + lane)) > 0.5) ++attempt;
    if (lane < 3) expected.push_back(candidates[4 * attempt + lane] * 2 + 1);
    attempts = std::max(attempts, attempt + 1);
  }
  ASSERT_GT(attempts, 1);
  EXPECT_EQ(valuesOf(truncatedNormal(chip, kUnseeded, onTileZero(3), Type::Half, 1, 2, 0.5)),
            expected);
  EXPECT_EQ(drawsBetween(before, chip), Counts{2 + 2 * attempts});
}

TEST(TruncatedNormal, ReachesItsBoundsAndNoFurther) {
  Chip chip(kNearest);
  for (const Type type : {Type::Float, Type::Half}) {
    for (const auto& [alpha, reach] : {std::pair{1.0, 1.0}, {0.5 - 1e-12, 0.46875}}) {
      const auto [lowest, highest] = std::ranges::minmax(
          valuesOf(truncatedNormal(chip, kSeed, onTileZero(5001), type, 0, 1, alpha)));
      EXPECT_EQ((Values{lowest, highest}), (Values{-reach, reach}));
    }
  }
}

TEST(TruncatedNormal, GivesTheMeanWhenEveryAttemptFails) {
  Chip stuck({.tiles = 1, .workers = 1});  // A zero state gives -5.8125 for ever.
  EXPECT_EQ(valuesOf(truncatedNormal(stuck, kUnseeded, onTileZero(3), Type::Float, 7, 1, 2)),
            Values(3, 7));
}

TEST(Dropout, MasksBeforeItScales) {
  const auto dropped = [](Type type, double keep, double scale) {
    Chip chip = chipDrawing(0x0000'0000'8000'7FFF);
    const Array input = fromValues(type, {3, kNan, kInf, -60000});
    return bitsOf(dropout(chip, kUnseeded, onTileZero(4), input, keep, scale));
  };
  EXPECT_EQ(dropped(Type::Half, 0.5, 2), (Bits{0x4600, 0, kHalfNan, 0xFBFF}));
  EXPECT_EQ(dropped(Type::Half, 1e-5, 1e5), Bits(4, 0));
  EXPECT_EQ(dropped(Type::Float, 0, 1), Bits(4, 0));
  EXPECT_EQ(dropped(Type::Float, 1, 2), (Bits{0x40C00000, kFloatNan, 0x7F800000, 0xC7EA6000}));
  EXPECT_EQ(dropoutScale(Type::Half, 1 / 0.3), 1707 * 0x1p-9);
}

TEST(ShapedDropout, MultipliesByABroadcastMask) {
  Chip chip = chipDrawing(0x00008000'00007FFF);
  const Array input = shaped(Type::Float, {2, 2}, {1, 2, -3, kInf});
  const Array output =
      shapedDropout(chip, kUnseeded, onTileZero(2), {2, 1}, onTileZero(4), input, 0.5, 4);
  EXPECT_EQ(output, shaped(Type::Float, {2, 2}, {4, 8, -0.0, kNan}));
}

/// Seven whole grains and a leftover: worker 0 has two grains, and worker 1 one and the leftover.
struct Stream {
  const char* name;
  std::function<Array(Chip&, const MaybeSeed&)> operation;
  Counts nearest;
  Counts stochastic = nearest;
};

std::vector<Stream> streams() {
  const Layout words = onTileZero(15);
  const Layout halves = onTileZero(30);
  const Array ones = fromValues(Type::Half, Values(30, 1));
  const Counts oneAhead{3, 2, 2, 2, 2, 2};
  const auto of = [](auto operation, const auto&... arguments) {
    return [=](Chip& chip, const MaybeSeed& seed) { return operation(chip, seed, arguments...); };
  };
  return {
      {"uniform float", of(uniform, words, Type::Float, 0, 1), oneAhead},
      {"uniform half", of(uniform, halves, Type::Half, 0, 1), oneAhead, {9, 8, 6, 6, 6, 6}},
      {"raw words", of(uniform, words, Type::Int32, -0x1p31, 0x1p31 - 1), oneAhead},
      {"narrow range", of(uniform, words, Type::Int32, 1, 0x1p24 - 1), {4, 3, 3, 3, 3, 3}},
      {"wide range", of(uniform, words, Type::Int32, 1, 0x1p24), {4, 4, 4, 3, 3, 3}},
      {"logUniform", of(logUniform, words, Type::Int32, 1, 500, 2), oneAhead},
      {"bernoulli int", of(bernoulli, words, Type::Int32, 0.5), oneAhead},
      {"bernoulli half", of(bernoulli, halves, Type::Half, 0.5), oneAhead, {4, 3, 3, 3, 3, 3}},
      {"normal float", of(normal, words, Type::Float, 0, 1), oneAhead},
      {"normal half",
       of(normal, halves, Type::Half, 0, 1),
       {6, 4, 4, 4, 4, 4},
       {12, 10, 8, 8, 8, 8}},
      {"truncated float", of(truncatedNormal, words, Type::Float, 0, 1, 6), {3, 3, 2, 2, 2, 2}},
      {"truncated half",
       of(truncatedNormal, halves, Type::Half, 0, 1, 6),
       {6, 6, 4, 4, 4, 4},
       {13, 13, 9, 9, 9, 9}},
      {"dropout float", of(dropout, words, fromValues(Type::Float, Values(15, 1)), 0.5, 2),
       oneAhead},
      {"dropout half", of(dropout, halves, ones, 0.5, 2), oneAhead, {5, 4, 3, 3, 3, 3}},
      {"dropout keeping all", of(dropout, halves, ones, 1, 2), Counts(6, 0), {2, 2, 1, 1, 1, 1}},
      {"shaped dropout",
       of(shapedDropout, onTileZero(1), Shape{1}, halves, ones, 0.5, 2),
       Counts(6, 1),
       {5, 4, 3, 3, 3, 3}},
      {"shaped keeping all",
       of(shapedDropout, onTileZero(1), Shape{1}, halves, ones, 1, 2),
       Counts(6, 0),
       {2, 2, 1, 1, 1, 1}},
  };
}

TEST(Streams, AdvanceAsGraphcoresKernelsDo) {
  for (const Stream& stream : streams()) {
    const auto unseeded = [&](Chip& chip) { stream.operation(chip, kUnseeded); };
    EXPECT_EQ(drawsOf(kNearest, unseeded), stream.nearest) << stream.name;
    EXPECT_EQ(drawsOf(kStochastic, unseeded), stream.stochastic) << stream.name;
  }
}

TEST(Streams, RunFromASeedAndAreThenRestored) {
  for (const Stream& stream : streams()) {
    Chip byHand(kStochastic);
    byHand.setSeed(kSeed);
    const Array expected = stream.operation(byHand, kUnseeded);
    const auto seeded = [&](Chip& chip) {
      EXPECT_EQ(stream.operation(chip, kSeed), expected) << stream.name;
    };
    EXPECT_EQ(drawsOf(kStochastic, seeded), Counts(6, 0)) << stream.name;
  }
}

TEST(Streams, ConvertTheDeviationAndThenTheMean) {
  // With a deviation of 0 the output is the converted mean, which rounds by the second draw.
  for (const std::uint64_t seed : {1, 2, 3, 4, 5, 6, 7, 8}) {
    Chip chip(kStochastic);
    chip.setSeed({seed});
    Generator copy = chip.generator(0, 0);
    copy.draw();
    const double mean = (copy.draw().first & 0x1000) != 0 ? 1025 : 1024;
    EXPECT_EQ(valuesOf(normal(chip, kUnseeded, onTileZero(4), Type::Half, 1024.5, 0)),
              Values(4, mean));
  }
}

}  // namespace
}  // namespace tilesim::golden
