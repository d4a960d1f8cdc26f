// Ranges, refusals, and inputs that other libraries get wrong.

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <set>
#include <tuple>

#include "sim/random/rig.hpp"
#include "tilesim/sim/cast.hpp"
#include "tilesim/sim/random.hpp"

namespace tilesim::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::Ge;
using testing::HasSubstr;
using testing::IsNan;
using testing::Le;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

/// A state that draws `bits` once it has made `earlier` draws. `noise` picks one of many.
GeneratorState stateDrawing(std::uint64_t bits, unsigned earlier = 0, std::uint64_t noise = 0) {
  GeneratorState state{bits & ~noise, bits & noise};
  for (unsigned steps = 0; steps < 2 * earlier; ++steps) {
    const std::uint64_t either = std::rotr(state.s1, 36);
    const std::uint64_t s0 = std::rotr(state.s0 ^ either ^ either << 14, 55);
    state = {s0, either ^ s0};
  }
  return state;
}

/// A grain from each worker, made from the lowest and highest draws and those around the middle.
Tensor addExtremeSamples(RandomRig& rig, const Call& call, std::uint64_t noise) {
  const bool convertsFirst =
      call.op == Uniform && call.type == Half && rig.chip.parameters().stochasticRounding;
  std::vector<std::uint32_t> words;
  for (const std::uint64_t bits : {0xFFFFFFFF00000000U, 0x00000000FFFFFFFFUL, 0xFFFFFFFFFFFFFFFFU,
                                   0x0000FFFF0000FFFFU, 0x800000007FFFFFFFU, 0xFFFFFF8000000001U}) {
    const GeneratorState state = stateDrawing(bits, convertsFirst ? 2 : 0, noise);
    for (unsigned n = 0; n < 4; ++n) words.push_back(state.word(n));
  }
  setHwSeeds(rig.graph, rig.constant(Type::UInt32, {1, 6, 4}, words), rig.program);
  rig.chip.setHwSeeds(words);
  return rig.add(call, 48 / sizeOf(call.type));
}

std::pair<double, double> extremesOf(const Call& call) {
  RandomRig rig(chipOf(1));
  const auto [min, max] = std::ranges::minmax(rig.runFor(addExtremeSamples(rig, call, 0)));
  return {min, max};
}

std::vector<double> samplesOf(const Call& call, std::size_t count, unsigned tiles = 4) {
  RandomRig rig(chipOf(tiles));
  return rig.runFor(rig.add(call, count));
}

double countOf(const std::vector<double>& samples, double value) {
  return static_cast<double>(std::ranges::count(samples, value));
}

/// Bounds of any size that the type has, a little beyond, and often close together.
Call someRange(std::mt19937_64& random, Op op, Type type) {
  const int lowest = op == LogUniform || type == Int32 ? 0 : type == Half ? -27 : -130;
  const int highest = type == Int32 ? 31 : type == Half ? 16 : 128;
  const auto number = [&] {
    const int bits = static_cast<int>(random() % 30);
    const int exponent = lowest + static_cast<int>(random() % (highest - lowest + 1));
    const double size =
        std::ldexp(static_cast<double>(1U << bits | random() % (1U << bits)), exponent - bits);
    return op == Uniform && random() % 2 == 0 ? -size : size;
  };
  const double a = random() % 16 == 0 ? op == LogUniform : number();
  const double b = random() % 2 == 0 ? number()
                                     : a + std::ldexp(number(), -static_cast<int>(random() % 30)) *
                                               std::abs(a) / std::abs(number());
  const auto [min, max] = std::minmax(a, b);
  if (op == LogUniform && type == Int32) return {op, type, std::floor(min), std::ceil(max)};
  return {op, type, min, max, random() % 2 == 0 ? std::numbers::e : 2};
}

void checkRanges(Op op, Type type, bool stochasticRounding) {
  constexpr std::size_t kRanges = 250;
  std::mt19937_64 random(stochasticRounding ? 1 : 2);
  RandomRig rig(chipOf(1), {.stochasticRounding = stochasticRounding, .nanOnOverflow = true});
  std::vector<std::tuple<Call, Tensor, golden::Array>> accepted;
  for (std::size_t i = 0; i < kRanges; ++i) {
    const Call call = someRange(random, op, type);
    Tensor x;
    if (errorOf([&] { x = addExtremeSamples(rig, call, random()); }) != "(no error)") continue;
    accepted.emplace_back(call, x, rig.expect(call, {}, {{{0, x.numElements()}}}));
  }
  EXPECT_GT(accepted.size(), kRanges / 3);

  rig.run();
  for (const auto& [call, x, expected] : accepted) {
    ASSERT_THAT(rig.values(x), Each(AllOf(Ge(call.first), Le(call.second)))) << describe(call);
    ASSERT_TRUE(rig.matches(x, expected)) << describe(call);
  }
}

TEST(Ranges, NoDrawLeavesARangeThatIsAccepted) {
  for (const Op op : {Uniform, LogUniform}) {
    for (const Type type : {Float, Half, Int32}) {
      for (const bool stochasticRounding : {false, true}) checkRanges(op, type, stochasticRounding);
    }
  }
}

TEST(Ranges, RealsReachAsFarAsTheySafelyCan) {
  EXPECT_EQ(extremesOf({Uniform, Float, 0, 1}), std::pair(0.0, 1.0));
  EXPECT_EQ(extremesOf({Uniform, Float, 1e-9, 1}), std::pair(0x1p-24, 1 - 0x1p-23));
  EXPECT_EQ(extremesOf({Uniform, Half, 1e-9, 1}), std::pair(0x1p-11, 1 - 0x1p-11));
}

TEST(Ranges, AHalfBoundOfTwiceTheSmallestNormalShrinksTheScaleAsGraphcoresDoes) {
  // In units of 2^-21 the width is 1792, and 1023/1024 of that rounds to 1790.
  const std::pair ends(257 * 0x1p-21, 2047 * 0x1p-21);
  EXPECT_EQ(extremesOf({Uniform, Half, 0x1p-13, 0x1p-10}), ends);
  EXPECT_EQ(extremesOf({Uniform, Half, -0x1p-10, -0x1p-13}), std::pair(-ends.second, -ends.first));
}

TEST(Ranges, ThoseThatGraphcoresSamplesLeaveAreKept) {
  for (const Call& call : std::vector<Call>{
           {Uniform, Half, 0.1, 0.3}, {Uniform, Half, 1e-6, 1e-5}, {Uniform, Float, 1, 1.2}}) {
    const auto [min, max] = extremesOf(call);
    const double slack = (call.second - call.first) / 50;
    EXPECT_THAT(min, AllOf(Ge(call.first), Le(call.first + slack))) << describe(call);
    EXPECT_THAT(max, AllOf(Le(call.second), Ge(call.second - slack))) << describe(call);
  }
}

TEST(Ranges, LogUniformRoundsItsBoundsInward) {
  EXPECT_EQ(extremesOf({LogUniform, Half, 2049, 4098}), std::pair(2050.0, 4096.0));
}

TEST(Integers, TheExtremeDrawsGiveBothEnds) {
  for (const double max : {9.0, 65535.0, 0x3p22 - 1, 0x1p24, 0x1p31 - 1}) {
    EXPECT_EQ(extremesOf({Uniform, Int32, 0, max}), std::pair(0.0, max));
  }
  EXPECT_EQ(extremesOf({Uniform, Int32, 1 - 0x1p31, 0x1p31 - 1}),
            std::pair(1 - 0x1p31, 0x1p31 - 1));
}

// The first word that gives k is ceil(k 2^32 / range).
TEST(Integers, EachValueStartsAtTheExactWord) {
  for (const std::uint64_t range : {10U, 65535U, 3U << 22, (1U << 24) + 1, 0x7FFFFFFFU}) {
    const std::uint64_t k = range / 7 * 5;
    const std::uint64_t first = ((k << 32) + range - 1) / range;
    RandomRig rig(chipOf(1, 2));
    const Tensor x = rig.add({Uniform, Int32, 0, static_cast<double>(range - 1)}, 4);
    for (const unsigned worker : {0U, 1U}) {
      const auto [s0, s1] = stateDrawing((first - worker) * 0x100000001);
      rig.chip.generator(0, worker) = {s0, s1};
    }
    const std::vector<double> values = rig.runFor(x);
    EXPECT_EQ(values[0], k);
    EXPECT_EQ(values[range < 1U << 24 ? 2 : 1], k - 1);
  }
}

TEST(Integers, FractionalBoundsRoundInward) {
  const std::vector<double> samples = samplesOf({Uniform, Int32, 0.5, 2.5}, 200);
  EXPECT_THAT(std::set(samples.begin(), samples.end()), ElementsAre(1, 2));
}

TEST(Integers, LogUniformGivesTheUpperBoundItsShare) {
  const std::vector<double> samples = samplesOf({LogUniform, Int32, 1, 3}, 40'000);
  EXPECT_NEAR(countOf(samples, 1), 20'000, 500);
  EXPECT_NEAR(countOf(samples, 2), 11'699, 500);
  EXPECT_NEAR(countOf(samples, 3), 8'301, 500);
}

TEST(TruncatedNormal, HalvesAreBoundedByAlpha) {
  for (const double alpha : {0.5, 1.0, 3.0}) {
    const auto [min, max] =
        std::ranges::minmax(samplesOf({TruncatedNormal, Half, 0, 1, alpha}, 100'000));
    EXPECT_EQ(std::pair(min, max), std::pair(-alpha, alpha));
  }
}

// Within half a deviation, a Gaussian is zero 3.1% of the time.
TEST(TruncatedNormal, ALeftoverFloatIsRedrawnLikeAnyOther) {
  RandomRig rig(chipOf(1000));
  const Tensor reference = rig.graph.addVariable(Float, {1000});
  mapTensorLinearly(rig.graph, reference, {1, 1});
  const Tensor x = rig.add({TruncatedNormal, Float, 7, 1, 0.5}, std::nullopt, reference);
  EXPECT_NEAR(countOf(rig.runFor(x), 7), 31, 27);
}

TEST(TruncatedNormal, AlphaMayBeTinyOrHuge) {
  EXPECT_THAT(samplesOf({TruncatedNormal, Float, 7, 1, 1e-9}, 99), Each(7));
  EXPECT_THAT(samplesOf({TruncatedNormal, Half, 7, 1, 1e-300}, 99), Each(7));
  EXPECT_EQ(samplesOf({TruncatedNormal, Float, 0, 1, 1e300}, 99),
            samplesOf({Normal, Float, 0, 1}, 99));
}

TEST(Bernoulli, TheProbabilityIsAMultipleOfOneIn65536) {
  for (const Type type : {Float, Half, Int32}) {
    EXPECT_EQ(extremesOf({Bernoulli, type, 0x1.FFp-17}), std::pair(0.0, 0.0));
    EXPECT_EQ(extremesOf({Bernoulli, type, 0x1p-16}), std::pair(0.0, 1.0));
    EXPECT_EQ(extremesOf({Bernoulli, type, 0.99999}), std::pair(0.0, 1.0));
    EXPECT_EQ(extremesOf({Bernoulli, type, 1}), std::pair(1.0, 1.0));
  }
}

std::vector<double> dropoutOf(const Call& call, const std::vector<double>& input) {
  RandomRig rig(chipOf(16));
  return rig.runFor(rig.add(call, golden::Seed{1}, rig.constant(call.type, {input.size()}, input)));
}

TEST(Dropout, KeepingNothingClearsEvenNanUnlessItIsShaped) {
  for (const Type type : {Float, Half}) {
    EXPECT_THAT(dropoutOf({Dropout, type, 0, 1}, {3, -0.5, kInfinity, kNan}), Each(0));
    EXPECT_THAT(dropoutOf({ShapedDropout, type, 0, 1}, {3, -0.5, kInfinity, kNan}),
                ElementsAre(0, 0, IsNan(), IsNan()));
  }
}

TEST(Dropout, KeepingEverythingDropsNothingAndStillScales) {
  const std::vector<double> kept = dropoutOf({Dropout, Float, 1, 1}, std::vector(1 << 20, 1.0));
  EXPECT_EQ(std::ranges::count(kept, 1), 1 << 20);
  for (const Op op : {Dropout, ShapedDropout}) {
    for (const double keep : {1.0, 0.99999}) {
      EXPECT_THAT(dropoutOf({op, Half, keep, 2}, {3}), ElementsAre(6));
    }
  }
}

TEST(Dropout, KeepingEverythingStillFollowsTheReference) {
  RandomRig rig(chipOf(2));
  const Tensor reference = addOnTile(rig.graph, Type::Bool, {1}, 1);
  const Tensor y =
      rig.add({Dropout, Float, 1, 2}, std::nullopt, reference, rig.constant(Float, {1}, 3));
  EXPECT_EQ(rig.graph.getTileMapping(y), rig.graph.getTileMapping(reference));
  EXPECT_THAT(rig.runFor(y), ElementsAre(6));
}

TEST(Traps, SignallingNansPastTheInputRaiseNothing) {
  for (const Type type : {Float, Half}) {
    for (std::size_t size = 24; size <= 27; ++size) {
      RandomRig rig(chipOf(1), {.trapInvalid = true});
      const Tensor x = rig.inputBeforeNans(type, Bits(size));
      const Tensor y = rig.add({Dropout, type, 0.99999, 2}, golden::Seed{1}, x);
      EXPECT_THAT(rig.runFor(y), Each(0));
    }
  }
}

TEST(Traps, InfinitiesLeftInTheAccumulatorsRaiseNothing) {
  RandomRig rig(chipOf(1), {.trapOverflow = true});
  const Tensor x = rig.add({Uniform, Float, 2, 2}, 13);
  rig.engine().tile(TileId{0}).reg(workerId(0), reg::accumulator(0)) = 0x7F800000;
  EXPECT_THAT(rig.runFor(x), Each(2));
}

TEST(Seeds, ReplicasRoundAlikeOnlyWithTheSameSeed) {
  const auto replica = [](std::uint64_t seed) {
    RandomRig rig(chipOf(8), {.stochasticRounding = true});
    rig.chip.setSeed({seed});
    return rig.runFor(
        cast(rig.graph, rig.constant(Float, {65'536}, 1 + 0x1p-11), Half, rig.program));
  };
  const std::vector<double> first = replica(1);
  const std::vector<double> other = replica(2);
  EXPECT_EQ(replica(1), first);
  int mismatches = 0;
  for (std::size_t i = 0; i < first.size(); ++i) mismatches += first[i] != other[i] ? 1 : 0;
  EXPECT_NEAR(mismatches, 32'768, 640);
}

TEST(Seeds, NoStreamIsAShiftedCopyOfAnother) {
  std::set<std::uint64_t> draws;
  for (const std::uint64_t seed : {7, 8}) {
    RandomRig rig(chipOf(4));
    const Tensor x = rig.add({Uniform, Int32, -0x1p31, 0x1p31 - 1}, golden::Seed{seed},
                             rig.linear(Int32, std::size_t{4} * 6 * 1024 * 2));
    rig.run();
    for (const std::uint64_t bits : rig.engine().readTensor<std::uint64_t>(x)) draws.insert(bits);
  }
  EXPECT_EQ(draws.size(), 49'152);
}

TEST(Refusals, NameTheNumberOrType) {
  const std::vector<std::pair<Call, const char*>> cases = {
      {{Uniform, Type::UInt32, 0, 1},
       "uniform: type must be float32, float16 or int32, not uint32"},
      {{Uniform, Float, kNan, 1}, "min must be finite"},
      {{Uniform, Float, 0, kInfinity}, "max must be finite"},
      {{Uniform, Int32, 5, 4}, "max must be at least min, which is 5, not 4"},
      {{Uniform, Int32, 0.2, 0.8}, "no int32 lies between min 0.2 and max 0.8"},
      {{Uniform, Int32, -0x1p31 - 1, 0}, "min must be within int32"},
      {{Uniform, Int32, 0, 0x1p31}, "max must be within int32"},
      {{Uniform, Half, 1000.1, 1000.4}, "no float16 lies between min"},
      {{Uniform, Half, 70000, 70001}, "no float16 lies between min"},
      {{Uniform, Float, 1e-40, 1e-39}, "no float32 lies between min"},
      {{Uniform, Half, -60000, 60000}, "max - min must be at most 65504"},
      {{Uniform, Float, -3e38, 3e38}, "max - min must be at most"},
      {{Uniform, Float, -1e308, 1e308}, "max - min must be at most"},
      {{LogUniform, Type::UInt32, 1, 2}, "logUniform: type must be"},
      {{LogUniform, Float, 0.5, 2}, "min must be at least 1, not 0.5"},
      {{LogUniform, Float, kNan, 2}, "min must be finite"},
      {{LogUniform, Float, 2, 2}, "max must be above min"},
      {{LogUniform, Float, 1, kInfinity}, "max must be finite"},
      {{LogUniform, Int32, 1.5, 4}, "min must be a whole number"},
      {{LogUniform, Int32, 1, 4.5}, "max must be a whole number"},
      {{LogUniform, Half, 28392, 28393}, "no float16 lies between min"},
      {{LogUniform, Int32, 0x1p30 + 1, 0x1p30 + 5}, "no float32 lies between min"},
      {{LogUniform, Half, 70000, 80000}, "min must be at most 65504, the largest float16"},
      {{LogUniform, Int32, 0x1p31, 0x1p32}, "min must be at most 2147483647"},
      {{LogUniform, Float, 1, 2, 1}, "base must be positive and other than 1"},
      {{LogUniform, Float, 1, 2, 0}, "base must be positive"},
      {{LogUniform, Float, 1, 2, kInfinity}, "base must be finite"},
      {{Bernoulli, Type::Bool, 0.5}, "bernoulli: type must be"},
      {{Bernoulli, Float, 2}, "p must be from 0 to 1, not 2"},
      {{Bernoulli, Float, 2.25}, "p must be from 0 to 1"},
      {{Bernoulli, Float, -0.1}, "p must be from 0 to 1"},
      {{Bernoulli, Float, kNan}, "p must be from 0 to 1"},
      {{Normal, Int32, 0, 1}, "normal: type must be float32 or float16, not int32"},
      {{Normal, Float, kNan, 1}, "mean must be a finite float32"},
      {{Normal, Float, 0, 1e39}, "stddev must be a finite float32"},
      {{Normal, Half, 0, -1}, "stddev must be at least 0"},
      {{TruncatedNormal, Float, 0, -1, 2}, "truncatedNormal: stddev must be at least 0"},
      {{TruncatedNormal, Float, 0, 1, 0}, "alpha must be positive, not 0"},
      {{TruncatedNormal, Float, 0, 1, -1}, "alpha must be positive"},
      {{TruncatedNormal, Float, 0, 1, kInfinity}, "alpha must be finite"},
      {{Dropout, Int32, 0.5, 1}, "dropout: input must be float32 or float16, not int32"},
      {{Dropout, Float, -0.1, 1}, "keep must be from 0 to 1"},
      {{Dropout, Float, 1.5, 1}, "keep must be from 0 to 1"},
      {{Dropout, Float, kNan, 1}, "keep must be from 0 to 1"},
      {{Dropout, Float, 0.5, kInfinity}, "scale must be finite"},
      {{ShapedDropout, Int32, 0.5, 1}, "shapedDropout: input must be"},
      {{ShapedDropout, Half, 1.5, 1}, "keep must be from 0 to 1"},
      {{ShapedDropout, Half, 0.5, kNan}, "scale must be finite"},
  };
  for (const auto& [call, message] : cases) {
    RandomRig rig(chipOf(2));
    const Tensor x = rig.linear(call.type, 10);
    EXPECT_THAT(rig.refusal([&, call = call] { rig.add(call, std::nullopt, x); }),
                HasSubstr(message));
  }
}

TEST(Refusals, NameTheTensor) {
  RandomRig rig(chipOf(2));
  Graph& graph = rig.graph;
  const Tensor x = rig.linear(Float, 6).reshape({2, 3});
  const Tensor unmapped = graph.addVariable(Float, {2, 3});
  const auto refusal = [&](Op op, const Tensor& reference, const Tensor& input) {
    return rig.refusal([&] { rig.add({op, Float, 1, 2}, std::nullopt, reference, input); });
  };
  for (const Op op :
       {Uniform, LogUniform, Bernoulli, Normal, TruncatedNormal, Dropout, ShapedDropout}) {
    EXPECT_THAT(refusal(op, unmapped, x), HasSubstr("reference must be mapped"));
  }
  EXPECT_THAT(refusal(Dropout, x, unmapped), HasSubstr("input must be mapped"));
  EXPECT_THAT(refusal(Dropout, x.transpose(), x),
              HasSubstr("reference must have the input's shape [2, 3], not [3, 2]"));
  EXPECT_THAT(refusal(ShapedDropout, x.transpose(), x), HasSubstr("reference must broadcast"));
  EXPECT_THAT(refusal(ShapedDropout, x, x[0]), HasSubstr("reference must broadcast"));

  const std::vector<std::pair<Tensor, const char*>> seeds = {
      {rig.linear(Int32, 2), "seed must be uint32, not int32"},
      {rig.linear(Type::UInt32, 3), "seed must have the shape [2], not [3]"},
      {rig.seedTensor(1).reshape({1, 2}), "seed must have the shape [2], not [1, 2]"},
      {RandomRig(chipOf(2)).seedTensor(1), "seed: "},
  };
  for (const auto& bad : seeds) {
    const Tensor& seed = bad.first;
    EXPECT_THAT(rig.refusal([&] { setSeed(graph, seed, 0, rig.program); }), HasSubstr(bad.second));
    EXPECT_THAT(rig.refusal([&] { shapedDropout(graph, &seed, 0, x, x, 0.5, 2, rig.program); }),
                HasSubstr(bad.second));
  }

  const Tensor states = rig.linear(Type::UInt32, 48);
  EXPECT_THAT(rig.refusal([&] { setHwSeeds(graph, states, rig.program); }),
              HasSubstr("hwSeeds must have the shape [2, 6, 4], not [48]"));
  EXPECT_THAT(rig.refusal([&] {
    setHwSeeds(graph, states.reshape({2, 6, 4}).reinterpret(Int32), rig.program);
  }),
              HasSubstr("hwSeeds must be uint32"));
}

}  // namespace
}  // namespace tilesim::test
