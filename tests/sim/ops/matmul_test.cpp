#include "tilesim/sim/matmul.hpp"

#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "ops/matmul/plan.hpp"
#include "sim/ops/rig.hpp"
#include "support/shape.hpp"
#include "tilesim/golden/matmul.hpp"
#include "tilesim/model/tile_fault.hpp"
#include "tilesim/sim/fill.hpp"

namespace tilesim::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

enum class Source { Preferred, Linear, Transposed };

Bits bitsFor(Type type, const std::vector<double>& values) {
  Bits bits;
  for (const double value : values) bits.push_back(Scalar(value).bitsAs(type));
  return bits;
}

Bits moderateBits(Dice& dice, Type type, std::size_t count) {
  Bits bits(count);
  for (std::uint64_t& element : bits) {
    const double value = std::ldexp(static_cast<double>(dice.below(1 << 24)), -22) - 2;
    element = type == Type::Quarter ? 0x30 + (dice.below(256) & 0x9F) : Scalar(value).bitsAs(type);
  }
  return bits;
}

/// A product, on a rig.
struct Product {
  Type type = Type::Half;
  Shape x;
  Shape y;
  MatmulOptions options;

  Tensor addOperand(Rig& rig, MatmulSide side, Source source, const Bits& bits) const {
    Shape shape = side == MatmulSide::X ? x : y;
    if (source == Source::Preferred) {
      return rig.give(addMatmulInput(rig.graph, side, type, x, y, options), bits);
    }
    std::vector<unsigned> axes(shape.size());
    std::iota(axes.begin(), axes.end(), 0);
    if (source == Source::Transposed && shape.size() > 1) {
      std::swap(shape.back(), shape.end()[-2]);
      std::swap(axes.back(), axes.end()[-2]);
    }
    const Tensor variable = rig.graph.addVariable(type, shape);
    mapTensorLinearly(rig.graph, variable, {.offset = 2});
    return rig.give(variable.dimShuffle(axes), bits);
  }

  MatmulPlan planOn(const Target& target) const {
    return planMatmul(target, MatmulShape(x, y), type, options);
  }

  testing::AssertionResult matchesGolden(Rig& rig, const Tensor& a, const Tensor& b) const {
    const Tensor result = matmul(rig.graph, a, b, rig.program, options);
    rig.run();
    const Target& target = rig.graph.getTarget();
    const MatmulPlan plan = planOn(target);
    const TileMapping first = rig.graph.getTileMapping(result.flatten()[0]);
    const auto tile = std::ranges::find_if(first, [](auto& own) { return !own.empty(); });
    const golden::MatmulLayout layout = {
        plan.batches.size,
        plan.rows.size,
        plan.columns.size,
        plan.depth.size,
        plan.blocksInPass,
        plan.firstTile(static_cast<unsigned>(tile - first.begin()), target),
        target.generation == Generation::Ipu2};
    const auto operand = [&](const Tensor& tensor) {
      const golden::Array array = rig.read(tensor);
      return plan.types.input == type ? array
                                      : golden::cast(rig.chip, {}, array, golden::Type::Half);
    };
    return rig.matches(result.flatten(), golden::matmul(rig.chip, layout, operand(a), operand(b),
                                                        inGolden(plan.types.partials)));
  }

  testing::AssertionResult matchesGolden(Rig& rig, Dice& dice) const {
    const auto operand = [&](MatmulSide side, const Shape& shape) {
      const std::size_t count = countElements(shape);
      const Tensor tensor = addOperand(
          rig, side, dice.oneOf({Source::Preferred, Source::Linear, Source::Transposed}),
          dice.below(8) == 0 ? edgyBits(dice, type, count) : moderateBits(dice, type, count));
      if (type == Type::Quarter) {
        rig.give(tensor.getMetadata(), {dice.below(2) << 7 | (dice.below(9) - 4) % 64});
      }
      return tensor;
    };
    const Tensor a = operand(MatmulSide::X, x);
    return matchesGolden(rig, a, operand(MatmulSide::Y, y));
  }
};

Product anyTypes(Dice& dice) {
  const Type type = dice.oneOf({Type::Float, Type::Half, Type::Half, Type::Quarter});
  return {
      .type = type,
      .options = {type == Type::Float ? type : dice.oneOf({Type::Float, Type::Half, Type::Half})}};
}

Target anyChipFor(Dice& dice, const Product& product) {
  Target target = chipOf(dice.oneOf({1U, 2U, 7U, 40U}), dice.oneOf({6U, 6U, 6U, 1U, 5U, 8U}));
  if (product.type == Type::Quarter || dice.below(4) == 0) target.generation = Generation::Ipu21;
  return target;
}

std::vector<double> valuesOf(const golden::Array& array) {
  std::vector<double> values(array.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = array.value(i);
  return values;
}

std::vector<double> multiply(const Product& product, const std::vector<double>& x,
                             const std::vector<double>& y, const FloatMode& mode = {}) {
  Rig rig(chipOf(4), mode);
  const Tensor a = product.addOperand(rig, MatmulSide::X, Source::Linear, bitsFor(product.type, x));
  const Tensor b = product.addOperand(rig, MatmulSide::Y, Source::Linear, bitsFor(product.type, y));
  const Tensor result = matmul(rig.graph, a, b, rig.program, product.options);
  rig.run();
  return valuesOf(rig.read(result));
}

TEST(Matmul, FollowsNumPysRules) {
  for (const Type type : {Type::Float, Type::Half}) {
    EXPECT_THAT(multiply({type, {1, 1}, {1, 1}}, {3}, {-5}, kAllTraps), ElementsAre(-15));
    EXPECT_THAT(multiply({type, {2, 3}, {3, 2}}, {1, 2, 3, 4, 5, 6}, {7, 8, 9, 10, 11, 12}),
                ElementsAre(58, 64, 139, 154));
    EXPECT_THAT(multiply({type, {3}, {3}}, {1, 2, 3}, {4, 5, 6}), ElementsAre(32));
    EXPECT_THAT(multiply({type, {2}, {2, 2, 1}}, {1, 2}, {3, 4, 5, 6}), ElementsAre(11, 17));
    EXPECT_THAT(multiply({type, {2, 1, 1, 1}, {3, 1, 1}}, {1, 10}, {2, 3, 4}),
                ElementsAre(2, 3, 4, 20, 30, 40));
    EXPECT_THAT(multiply({type, {2, 0}, {0, 1}}, {}, {}), ElementsAre(0, 0));
    EXPECT_THAT(multiply({type, {0, 1}, {1, 2}}, {}, {1, 2}), ElementsAre());
  }
  EXPECT_EQ(MatmulShape({3}, {3}).result, Shape());
  EXPECT_EQ(MatmulShape({3}, {5, 3, 2}).result, Shape({5, 2}));
  EXPECT_EQ(MatmulShape({4, 1, 2, 3}, {5, 3, 7}).result, Shape({4, 5, 2, 7}));
  EXPECT_EQ(MatmulShape({4, 2, 3}, {1, 1, 3, 7}).result, Shape({1, 4, 2, 7}));
  EXPECT_EQ(MatmulShape({0, 2, 3}, {3}).result, Shape({0, 2}));
}

TEST(Matmul, AddsInTheDocumentedOrder) {
  // Four products are summed exactly, and only then meet the running sum.
  const auto dot = [](Type partials, std::size_t parts, const std::vector<double>& x) {
    std::vector<double> y = x;
    for (double& each : y) each = std::abs(each);
    return multiply({Type::Half, {x.size()}, {x.size()}, {partials, parts}}, x, y).front();
  };
  EXPECT_EQ(dot(Type::Float, 1, {8192, 1, -8192, 0}), 1);
  EXPECT_EQ(dot(Type::Float, 1, {8192, 0, 0, 0, 1, 0, 0, 0, -8192}), 0);

  // Half partials are rounded after every 16 terms, and the parts are added in float.
  std::vector<double> x(64);
  x[0] = x[1] = 32;
  x[16] = x[32] = x[48] = 1;
  EXPECT_EQ(dot(Type::Half, 1, x), 2048);
  EXPECT_EQ(dot(Type::Half, 2, x), 2050);
  EXPECT_EQ(dot(Type::Half, 4, x), 2052);
  EXPECT_EQ(dot(Type::Float, 1, x), 2052);
}

TEST(Matmul, StochasticHalfPartialsDoNotStagnate) {
  constexpr std::size_t kDepth = 8192;
  const Product product{Type::Half, {4, kDepth}, {kDepth, 4}, {Type::Half, 1}};
  std::vector<double> x(4 * kDepth, 1.0 / 64);
  for (std::size_t row = 0; row < 4; ++row) x[row * kDepth] = 1024;
  const std::vector<double> y(4 * kDepth, 1);
  EXPECT_THAT(multiply(product, x, y), testing::Each(1024));
  const std::vector<double> sums = multiply(product, x, y, {.stochasticRounding = true});
  // 512 additions of a quarter of an ulp have a deviation of 9.8, and 16 trials a quarter of that.
  EXPECT_NEAR(std::accumulate(sums.begin(), sums.end(), 0.0) / 16, 1152, 10);
}

TEST(Matmul, MatchesTheGoldenModelFromAnyLayout) {
  Dice dice(1);
  for (int trial = 0; trial < 120; ++trial) {
    Product product = anyTypes(dice);
    const auto size = [&] { return 1 + dice.below(dice.oneOf({2, 20, 70})); };
    product.x = {size(), size()};
    product.y = {product.x[1], size()};
    for (Shape* shape : {&product.x, &product.y}) {
      const Shape batches = dice.oneOf<Shape>({{}, {}, {3}, {2, 1}, {1}});
      shape->insert(shape->begin(), batches.begin(), batches.end());
    }
    if (dice.below(10) == 0) product.x = {product.x.back()};
    if (dice.below(10) == 0) product.y = {product.x.back()};
    if (dice.below(3) == 0) product.options.parts = 1 + dice.below(4);
    Rig rig(anyChipFor(dice, product), anyRounding(dice));
    if (dice.below(4) == 0) rig.useFallbacks();
    ASSERT_TRUE(product.matchesGolden(rig, dice)) << "trial " << trial;
  }
}

TEST(Matmul, WorksInPassesAndStagesWhereMemoryIsShort) {
  Dice dice(2);
  bool hadPasses = false;
  bool hadStages = false;
  for (int trial = 0; trial < 24; ++trial) {
    Product product = anyTypes(dice);
    const Shape sizes = dice.oneOf<Shape>({{1, 130, 40, 150}, {1, 3, 1500, 5}, {70, 3, 2, 5}});
    product.x = {sizes[0], sizes[1], sizes[2]};
    product.y = {sizes[0], sizes[2], sizes[3]};
    Target target = anyChipFor(dice, product);
    target.tiles = 3;
    target.memoryBytes = 128 * 1024;  // None of it is interleaved.
    const MatmulPlan plan = product.planOn(target);
    hadPasses |= plan.blocks() > plan.blocksInPass;
    hadStages |= plan.stages > 1;
    Rig rig(target, anyRounding(dice));
    ASSERT_TRUE(product.matchesGolden(rig, dice)) << "trial " << trial;
  }
  EXPECT_TRUE(hadPasses && hadStages);
}

TEST(Matmul, LeavesALargeResultWhereItWasSummed) {
  Dice dice(6);
  const Product product{Type::Half, {2, 1030, 17}, {2, 17, 515}, {Type::Half, 2}};
  Rig rig(chipOf(48), {.stochasticRounding = true});
  ASSERT_TRUE(product.planOn(chipOf(48)).leavesResultInPlace);
  EXPECT_TRUE(product.matchesGolden(rig, dice));
}

TEST(Matmul, HasRoomForAResultOfHalfATile) {
  Dice dice(7);
  for (const Type partials : {Type::Float, Type::Half}) {
    const Product product{Type::Half, {336, 2}, {2, 501}, {partials}};
    const MatmulPlan plan = product.planOn(chipOf(1));
    ASSERT_TRUE(plan.leavesResultInPlace && plan.blocks() > 1);
    Rig rig(chipOf(1), {.stochasticRounding = true});
    EXPECT_TRUE(product.matchesGolden(rig, dice));
  }
}

TEST(Matmul, ReachesItsWeightsOnTheLargestTile) {
  Dice dice(3);
  Rig rig(kRoomyTile);
  for (int i = 0; i < 3; ++i) addOnTile(rig.graph, Type::Float, {100'000}, 0);
  EXPECT_TRUE((Product{Type::Half, {9, 40}, {40, 20}}).matchesGolden(rig, dice));
}

TEST(Matmul, RearrangesOnlyOperandsThatNeedIt) {
  const Product product{Type::Half, {30, 40}, {40, 20}};
  const auto stepsFrom = [&](Source source) {
    Rig rig(chipOf(8));
    const Tensor x = product.addOperand(rig, MatmulSide::X, source, Bits(1200));
    const Tensor y = product.addOperand(rig, MatmulSide::Y, source, Bits(800));
    matmul(rig.graph, x, y, rig.program);
    return stepsOf(rig.run());
  };
  EXPECT_THAT(stepsFrom(Source::Preferred), Not(Contains(HasSubstr("/pack"))));
  EXPECT_THAT(stepsFrom(Source::Linear), Contains(HasSubstr("/pack")));
  EXPECT_THAT(stepsFrom(Source::Linear), Contains(HasSubstr("/transpose")));
}

// The slice has the very layout that its own product likes, but what it leaves out is not zeros.
TEST(Matmul, DoesNotTakeASliceForAPaddedOperand) {
  Dice dice(4);
  Rig rig;
  const Product whole{Type::Half, {18, 32}, {32, 8}};
  const Tensor x = whole.addOperand(rig, MatmulSide::X, Source::Preferred,
                                    moderateBits(dice, Type::Half, 18UL * 32));
  const Tensor y = whole.addOperand(rig, MatmulSide::Y, Source::Preferred,
                                    moderateBits(dice, Type::Half, 8UL * 32));
  const Product part{Type::Half, {18, 30}, {30, 8}};
  EXPECT_TRUE(part.matchesGolden(rig, x.slice(0, 30, 1), y.slice(0, 30, 0)));
}

TEST(Matmul, TakesBroadcastViewsAndItsOwnTranspose) {
  Dice dice(5);
  Rig rig(chipOf(5));
  const Tensor row = rig.input(Type::Half, moderateBits(dice, Type::Half, 21));
  const Tensor x = row.broadcastTo({13, 21});
  EXPECT_TRUE((Product{Type::Half, {13, 21}, {21, 13}}).matchesGolden(rig, x, x.transpose()));
}

TEST(Matmul, FaultsOnScalesBeyondTheUnit) {
  Rig rig({.tiles = 1, .generation = Generation::Ipu21});
  const Tensor x = rig.input(Type::Quarter, {0x40});
  rig.give(x.getMetadata(), {kF143 | 16});
  matmul(rig.graph, x, x, rig.program);
  EXPECT_THROW(rig.run(), TileFault);
}

TEST(Matmul, RefusesWhatCannotBeMultiplied) {
  Rig rig;
  const auto refusal = [&](Type type, const Shape& x, const Shape& y, MatmulOptions options = {}) {
    const Tensor a = addOnTile(rig.graph, type, x, 0);
    const Tensor b = addOnTile(rig.graph, type, y, 0);
    return rig.refusal([&] { matmul(rig.graph, a, b, rig.program, options); });
  };
  EXPECT_THAT(refusal(Type::Half, {2, 3}, {4, 2}), HasSubstr("rows of x have 3 elements"));
  EXPECT_THAT(refusal(Type::Half, {}, {1}), HasSubstr("at least one axis"));
  EXPECT_THAT(refusal(Type::Half, {2, 1, 1}, {3, 1, 1}), HasSubstr("do not broadcast"));
  EXPECT_THAT(refusal(Type::Int32, {1}, {1}), HasSubstr("int32"));
  EXPECT_THAT(refusal(Type::Float, {1}, {1}, {Type::Half}), HasSubstr("no float16 partials"));
  EXPECT_THAT(refusal(Type::Half, {1}, {1}, {.parts = 0}), HasSubstr("at least 1"));
  EXPECT_THAT(refusal(Type::Quarter, {1}, {1}), HasSubstr("c600"));
  EXPECT_THAT(refusal(Type::Float, {230, 230}, {230, 230}), HasSubstr("too little room"));
}

}  // namespace
}  // namespace tilesim::test
