// The random operations against the golden model, and against the streams of Graphcore's kernels.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include <fmt/core.h>

#include "sim/random/rig.hpp"
#include "support/shape.hpp"
#include "tilesim/sim/random.hpp"
#include "verify/mismatch.hpp"

namespace tilesim::test {
namespace {

using testing::ElementsAre;

/// One call for each loop.
std::vector<Call> eachKernel() {
  std::vector<Call> calls = {{Uniform, Int32, -3, 65532},
                             {Uniform, Int32, 7, 0x1p24 + 5},
                             {Uniform, Int32, -0x1p31, 0x1p30},
                             {Uniform, Int32, -0x1p31, 0x1p31 - 1},
                             {Bernoulli, Int32, 0.1}};
  for (const Type type : {Float, Half}) {
    calls.insert(calls.end(), {{Uniform, type, -1, 3.3},
                               {Bernoulli, type, 0.7},
                               {Normal, type, 0.1, 1.7},
                               {TruncatedNormal, type, 0.1, 1.7, 1.3},
                               {Dropout, type, 0.6, 1.7},
                               {Dropout, type, 1, 1.7}});
  }
  return calls;
}

Call someCall(Dice& dice, Op op) {
  const bool takesInt = op == Uniform || op == LogUniform || op == Bernoulli;
  const Type type = takesInt ? dice.oneOf({Float, Half, Int32}) : dice.oneOf({Float, Half});
  const double chance = dice.oneOf({0.0, 1e-5, 0.1, 0.5, 0.9, 0.99999, 1.0});
  const double real = dice.oneOf({0.0, -0.0, 1.0, 0.1, -2.7, 1e-6, 1e-40, 30000.0});
  const double size = dice.oneOf({0.0, 1.0, 0.3, 1e-7, 1e-38, 20000.0, 1e5, 3e38});
  if (op == Uniform && type == Int32) {
    const double range = dice.oneOf({1.0, 10.0, 0x1p16, 0x1p16 + 1, 0x1p24 - 1, 0x1p24, 0x1p24 + 1,
                                     0x1.8p31 + 12345, 0x1p32 - 1, 0x1p32});
    const double min = range > 0x1p31 ? -0x1p31 : std::floor(real);
    return {op, type, min, min + range - 1};
  }
  switch (op) {
    case Uniform:
      return {op, type, real, real + dice.oneOf({0.5, 1.0, 77.7, 35000.0}) + std::abs(real) / 999};
    case LogUniform: {
      const double min = dice.oneOf({1.0, 3.0, 2049.0});
      return {op, type, min, min + dice.oneOf({2.0, 499.0, 1e5, 3e9}),
              dice.oneOf({std::numbers::e, 2.0, 10.0, 0.5, 1.001})};
    }
    case Bernoulli: return {op, type, chance};
    case Normal: return {op, type, real, size};
    case TruncatedNormal:
      return {op, type, real, size, dice.oneOf({0.02, 0.1, 0.5, 1.0, 2.0, 3.9, 50.0})};
    default: return {op, type, chance, dice.oneOf({real, size, 1e300}), 0, dice.below(2) == 0};
  }
}

/// The view's elements tile by tile, in the order of the variable that it is a view of. Where it
/// names one twice, the order depends on its runs, which only the graph knows.
golden::Layout layoutOf(const Rig& rig, const ModelledView& view) {
  if (std::set(view.ids.begin(), view.ids.end()).size() < view.ids.size()) {
    return rig.layoutOf(view.tensor);
  }
  golden::Layout layout;
  for (const std::vector<Interval>& intervals : rig.graph.getTileMapping(view.tensor)) {
    std::vector<golden::Interval>& elements = layout.emplace_back();
    for (const auto [begin, end] : intervals) {
      for (std::size_t i = begin; i < end; ++i) elements.push_back({i, i + 1});
    }
    std::ranges::sort(elements, {}, [&](golden::Interval at) { return view.ids[at.begin]; });
  }
  return layout;
}

/// Of that shape, but scattered, misaligned and on other tiles.
ModelledView someTensor(Dice& dice, Rig& rig, Type type, const Shape& shape) {
  const std::size_t size = countElements(shape);
  const std::size_t skipped = dice.below(4);
  const std::size_t turn = dice.below(size + 1);
  Graph& graph = rig.graph;
  const Tensor whole = graph.addVariable(type, {skipped + size});
  mapTensorLinearly(graph, whole, {dice.below(50), 1 + dice.below(4), dice.tileOf(graph)});
  rig.give(whole, edgyBits(dice, type, skipped + size));
  const std::vector<Interval> parts = {{skipped + turn, skipped + size}, {skipped, skipped + turn}};
  ModelledView view{whole.select(parts).reshape(shape), shape, std::vector<std::size_t>(size)};
  for (std::size_t i = 0; i < size; ++i) view.ids[i] = (i + turn) % size;
  return view;
}

Shape someLargerShape(Dice& dice, Shape shape) {
  for (std::size_t& extent : shape) extent = extent == 1 ? 1 + dice.below(5) : extent;
  if (dice.below(2) == 0) shape.insert(shape.begin(), 1 + dice.below(3));
  return shape;
}

void checkRandomCase(Op op, unsigned number) {
  Dice dice(number);
  const Call call = someCall(dice, op);
  const Target target = dice.target();
  const FloatMode mode = anyRounding(dice);
  std::optional<golden::Seed> seed;
  if (dice.below(2) == 0) seed = {number * 0x9E3779B97F4A7C15, number * 12345};
  SCOPED_TRACE(fmt::format("case {}: {}", number, describe(call)));

  RandomRig rig(target, mode);
  rig.graph.setGuardBytes(kGuardBytes);
  rig.chip.setSeed({number, 3});
  const ModelledView reference = dice.view(dice.variable(rig.graph, dice.type()), Aliases::Allowed);
  const ModelledView input =
      someTensor(dice, rig, call.type,
                 op == ShapedDropout ? someLargerShape(dice, reference.shape) : reference.shape);
  const Tensor output = rig.add(call, seed, reference.tensor, input.tensor);
  const ModelledView& model = op == ShapedDropout || !call.outputClonesRef ? input : reference;
  ASSERT_EQ(output.shape(), model.shape);
  ASSERT_EQ(rig.graph.getTileMappingInMemoryOrder(output),
            rig.graph.getTileMappingInMemoryOrder(model.tensor));

  const golden::Array x = rig.read(input.tensor);
  const Guards guards(rig.graph, rig.engine(), 0, output, true, Filler::AnyBits);
  rig.run();
  const golden::Layout layout = layoutOf(rig, reference);
  const golden::Array expected =
      op == Dropout ? golden::dropout(rig.chip, seed, layout, x, call.first, call.second)
      : op == ShapedDropout
          ? golden::shapedDropout(rig.chip, seed, layout, reference.shape, layoutOf(rig, input), x,
                                  call.first, call.second)
          : rig.expect(call, seed, layout);
  ASSERT_TRUE(rig.matches(output.reshape(expected.shape()), expected));
  ASSERT_EQ(guards.findDamage(), std::nullopt);
}

class RandomCases : public testing::TestWithParam<Op> {};

TEST_P(RandomCases, AgreeWithTheGoldenModel) {
  for (unsigned number = 0; number < 120 && !HasFailure(); ++number) {
    checkRandomCase(GetParam(), number);
  }
}

INSTANTIATE_TEST_SUITE_P(Operations, RandomCases,
                         testing::Values(Uniform, LogUniform, Bernoulli, Normal, TruncatedNormal,
                                         Dropout, ShapedDropout));

void checkOneTile(const Call& call, const Target& target, std::size_t elements) {
  SCOPED_TRACE(describe(call));
  RandomRig rig(target);
  Dice dice(1);
  const Tensor x = rig.input(call.type, edgyBits(dice, call.type, elements));
  const Tensor output = rig.add(call, std::nullopt, x);
  const golden::Array input = rig.read(x);
  rig.run();
  const golden::Layout layout = {{{0, elements}}};
  EXPECT_TRUE(rig.matches(output, call.op == Dropout ? golden::dropout(rig.chip, {}, layout, input,
                                                                       call.first, call.second)
                                                     : rig.expect(call, {}, layout)));
}

// Graphcore's kernels divide by six with a reciprocal, which fails from 98,304 elements on.
TEST(LongShares, SixWorkersWriteEveryElement) {
  for (const Call& call : eachKernel()) {
    checkOneTile(call, {.tiles = 1, .memoryBytes = kRoomyTile.memoryBytes}, 98'304 + 7);
  }
}

TEST(LongShares, OneWorkerGoesPastTheRepeatCount) {
  for (const Call& call : eachKernel()) {
    checkOneTile(call, kRoomyTile, (65'536 + 2) * 8 / sizeOf(call.type) - 1);
  }
}

unsigned drawsBetween(GeneratorState from, GeneratorState to) {
  unsigned draws = 0;
  for (; from != to && draws < 1000; ++draws) draw(from);
  return draws;
}

/// A worker draws `fixed` times, and so many more for each whole grain and for a leftover.
struct Stream {
  Call call;
  bool stochasticRounding;
  unsigned fixed;
  unsigned perGrain;
  unsigned perLeftover;
  unsigned grain = 8 / sizeOf(call.type);
};

void checkStream(const Stream& stream, unsigned elements) {
  SCOPED_TRACE(fmt::format("{} of {} elements", describe(stream.call), elements));
  RandomRig rig(chipOf(1), {.stochasticRounding = stream.stochasticRounding});
  rig.add(stream.call, elements);
  const std::vector<GeneratorState> before = rig.generators();
  rig.run();

  std::vector<unsigned> expected(6, stream.fixed);
  const unsigned grains = elements / stream.grain;
  for (unsigned grain = 0; grain < grains; ++grain) expected[grain % 6] += stream.perGrain;
  if (elements % stream.grain != 0) expected[grains % 6] += stream.perLeftover;
  std::vector<unsigned> draws(6);
  std::ranges::transform(before, rig.generators(), draws.begin(), drawsBetween);
  EXPECT_EQ(draws, expected);
}

// With alpha = 6 every attempt succeeds, so a grain takes exactly one.
TEST(Streams, EachWorkerDrawsAsOftenAsInGraphcoresKernels) {
  std::vector<Stream> streams = {
      {{Uniform, Half, 0, 1}, false, 1, 1, 0},
      {{Uniform, Half, 0, 1}, true, 3, 3, 2},
      {{Normal, Half, 0, 1}, false, 2, 2, 0},
      {{Normal, Half, 0, 1}, true, 4, 4, 2},
      {{Bernoulli, Half, 0.5}, false, 1, 1, 0},
      {{Bernoulli, Half, 0.5}, true, 2, 1, 0},
      {{Dropout, Half, 0.5, 2}, false, 1, 1, 0},
      {{Dropout, Half, 0.5, 2}, true, 1, 2, 1},
      {{Dropout, Half, 1, 2}, false, 0, 0, 0},
      {{Dropout, Half, 1, 2}, true, 0, 1, 1},
      {{TruncatedNormal, Half, 0, 1, 6}, false, 2, 2, 2},
      {{TruncatedNormal, Half, 0, 1, 6}, true, 5, 4, 4},
  };
  for (const bool stochastic : {false, true}) {
    streams.insert(streams.end(), {{{Uniform, Float, 0, 1}, stochastic, 1, 1, 0},
                                   {{Uniform, Int32, -0x1p31, 0x1p31 - 1}, stochastic, 1, 1, 0},
                                   {{Uniform, Int32, 0, 9}, stochastic, 2, 1, 0},
                                   {{Uniform, Int32, 1, 0x1p24 - 1}, stochastic, 2, 1, 0},
                                   {{Uniform, Int32, 1, 0x1p24}, stochastic, 1, 1, 0, 1},
                                   {{Bernoulli, Float, 0.5}, stochastic, 1, 1, 0},
                                   {{Bernoulli, Int32, 0.5}, stochastic, 1, 1, 0},
                                   {{Normal, Float, 0, 1}, stochastic, 1, 1, 0},
                                   {{Dropout, Float, 0.5, 2}, stochastic, 1, 1, 0},
                                   {{Dropout, Float, 1, 2}, stochastic, 0, 0, 0},
                                   {{TruncatedNormal, Float, 0, 1, 6}, stochastic, 1, 1, 1}});
  }
  for (const Stream& stream : streams) {
    for (const unsigned elements : {1U, 8U, 24U, 59U}) checkStream(stream, elements);
  }
}

TEST(Seeds, SetSeedLoadsThePatternAndDiscardsFifteenDraws) {
  RandomRig rig(chipOf(20));
  setSeed(rig.graph, rig.seedTensor(0x0123456789ABCDEF), 0x11110000, rig.program);
  const Tensor states = getHwSeeds(rig.graph, rig.program);
  rig.run();

  GeneratorState expected{0x0123456789ABCDEF, 0x44445555AAAAAB95};  // 19 * 16 is 0x130.
  for (int i = 0; i < 15; ++i) draw(expected);
  EXPECT_EQ(rig.generators().back(), expected);
  EXPECT_THAT(states.shape(), ElementsAre(20, 6, 4));
  EXPECT_THAT(rig.graph.getTileMapping(states)[19], ElementsAre(Interval{456, 480}));
  EXPECT_THAT(rig.engine().readTensor<std::uint64_t>(states[19][5]),
              ElementsAre(expected.s0, expected.s1));
}

TEST(Seeds, SetHwSeedsLoadsTheWordsAsTheyAre) {
  RandomRig rig(chipOf(2, 4));
  std::vector<std::uint32_t> words(32);
  std::iota(words.begin(), words.end(), 0);
  setHwSeeds(rig.graph, rig.constant(Type::UInt32, {2, 4, 4}, words), rig.program);
  rig.run();
  EXPECT_EQ(rig.generators()[0], (GeneratorState{0x100000000, 0x300000002}));
  EXPECT_EQ(rig.generators()[7], (GeneratorState{0x1D0000001C, 0x1F0000001E}));
}

TEST(Seeds, TheSeedIsReadAtRunTimeAndZeroIsASeedLikeAnyOther) {
  RandomRig rig(chipOf(3));
  const Tensor seed = addOnTile(rig.graph, Type::UInt32, {2}, 2);
  const Tensor x = uniform(rig.graph, &seed, 0, rig.linear(Float, 50), Float, 0, 1, rig.program);
  for (const std::uint64_t value : {0ULL, 1ULL << 40, 0ULL}) {
    rig.engine().writeTensor(seed, std::vector{value});
    rig.run();
    EXPECT_TRUE(rig.matches(x, rig.expect({Uniform, Float, 0, 1}, golden::Seed{value},
                                          golden::linearLayout(3, golden::Type::Float, 50))));
  }
}

TEST(Seeds, StepsAreNamedAfterTheOperation) {
  RandomRig rig(chipOf(2));
  const Tensor seed = rig.seedTensor(1);
  const Tensor x = rig.linear(Float, 100);
  dropout(rig.graph, &seed, 0, x, x, 0.5, 2, rig.program, "layer");
  EXPECT_THAT(stepsOf(rig.run()),
              ElementsAre("setFloatMode compute", "layer/seed/fetch exchange", "layer/seed compute",
                          "layer compute", "layer/restore compute"));
}

}  // namespace
}  // namespace tilesim::test
