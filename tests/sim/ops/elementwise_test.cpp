#include "tilesim/sim/elementwise.hpp"

#include <array>
#include <limits>
#include <numeric>
#include <span>

#include "sim/ops/rig.hpp"
#include "tilesim/sim/reduce.hpp"

namespace tilesim::test {
namespace {

using enum Type;
using testing::ElementsAre;
using Tensors = std::vector<Tensor>;

// By the number of operands: two, one and three.
// clang-format off
enum class Op { Add, Subtract, Multiply, Divide, Quotient, Maximum, Minimum, Less, Equal,
                Negate, Relu, Exp, Log, Sqrt, Sigmoid, Tanh,
                Clamp, Where };
// clang-format on

struct Variant {
  Op op;
  Type type;
  std::size_t operands;
  unsigned scalars;  // A bit for each operand.

  bool isScalar(std::size_t operand) const { return (scalars >> operand & 1) != 0; }
  Type typeOf(std::size_t operand) const { return op == Op::Where && operand == 0 ? Bool : type; }
};

std::ostream& operator<<(std::ostream& out, const Variant& variant) {
  return out << "operation " << static_cast<int>(variant.op) << " of " << nameOf(variant.type)
             << " with scalars " << variant.scalars;
}

std::vector<Variant> allVariants() {
  std::vector<Variant> variants;
  for (Op op = Op::Add; op <= Op::Where; op = Op{static_cast<int>(op) + 1}) {
    const std::size_t operands = op < Op::Negate ? 2 : op < Op::Clamp ? 1 : 3;
    const bool needsReals = op == Op::Divide || (op >= Op::Exp && op <= Op::Tanh);
    for (const Type type : {Float, Half, Int32}) {
      if (type == Int32 ? needsReals : op == Op::Quotient) continue;
      for (unsigned scalars = 0; scalars < 1U << operands; ++scalars) {
        variants.push_back({op, type, operands, scalars});
      }
    }
  }
  return variants;
}

Tensor build(Rig& rig, Op op, const Tensors& x) {
  switch (op) {
    case Op::Add: return add(rig.graph, x[0], x[1], rig.program);
    case Op::Subtract: return sub(rig.graph, x[0], x[1], rig.program);
    case Op::Multiply: return mul(rig.graph, x[0], x[1], rig.program);
    case Op::Divide: return div(rig.graph, x[0], x[1], rig.program);
    case Op::Quotient: return quotient(rig.graph, x[0], x[1], rig.program);
    case Op::Maximum: return maximum(rig.graph, x[0], x[1], rig.program);
    case Op::Minimum: return minimum(rig.graph, x[0], x[1], rig.program);
    case Op::Less: return less(rig.graph, x[0], x[1], rig.program);
    case Op::Equal: return equal(rig.graph, x[0], x[1], rig.program);
    case Op::Negate: return neg(rig.graph, x[0], rig.program);
    case Op::Relu: return relu(rig.graph, x[0], rig.program);
    case Op::Exp: return exp(rig.graph, x[0], rig.program);
    case Op::Log: return log(rig.graph, x[0], rig.program);
    case Op::Sqrt: return sqrt(rig.graph, x[0], rig.program);
    case Op::Sigmoid: return sigmoid(rig.graph, x[0], rig.program);
    case Op::Tanh: return tanh(rig.graph, x[0], rig.program);
    case Op::Where: return where(rig.graph, x[0], x[1], x[2], rig.program);
    default: return clamp(rig.graph, x[0], x[1], x[2], rig.program);
  }
}

golden::Array expectedOf(Rig& rig, Op op, const golden::Layout& layout, const Tensors& operands) {
  const auto x = [&](std::size_t i) { return rig.read(operands[i]); };
  switch (op) {
    case Op::Add: return golden::add(rig.chip, layout, x(0), x(1));
    case Op::Subtract: return golden::subtract(rig.chip, layout, x(0), x(1));
    case Op::Multiply: return golden::multiply(rig.chip, layout, x(0), x(1));
    case Op::Divide: return golden::divide(rig.chip, layout, x(0), x(1));
    case Op::Quotient: return golden::quotient(rig.chip, x(0), x(1));
    case Op::Maximum: return golden::maximum(rig.chip, x(0), x(1));
    case Op::Minimum: return golden::minimum(rig.chip, x(0), x(1));
    case Op::Less: return golden::less(rig.chip, x(0), x(1));
    case Op::Equal: return golden::equal(rig.chip, x(0), x(1));
    case Op::Negate: return golden::negate(rig.chip, x(0));
    case Op::Relu: return golden::relu(rig.chip, x(0));
    case Op::Exp: return golden::exp(rig.chip, x(0));
    case Op::Log: return golden::log(rig.chip, x(0));
    case Op::Sigmoid: return golden::sigmoid(rig.chip, x(0));
    case Op::Tanh: return golden::tanh(rig.chip, x(0));
    case Op::Sqrt: return golden::sqrt(rig.chip, layout, x(0));
    case Op::Where: return golden::where(rig.chip, x(0), x(1), x(2));
    default: return golden::clamp(x(0), x(1), x(2));
  }
}

testing::AssertionResult operationMatches(Rig& rig, Op op, const Tensors& operands) {
  const Tensor result = build(rig, op, operands);
  rig.run();
  return rig.matches(result, expectedOf(rig, op, rig.layoutOf(result), operands));
}

Bits resultOf(Op op, Type type, const std::vector<Bits>& operands, const FloatMode& mode = {}) {
  Rig rig(chipOf(1), mode);
  Tensors tensors;
  for (const Bits& bits : operands)
    tensors.push_back(rig.input(Variant{op, type}.typeOf(tensors.size()), bits));
  const Tensor result = build(rig, op, tensors);
  rig.run();
  return bitsOf(rig.read(result));
}

/// Drops some leading dimensions, and shrinks some others to 1.
Shape broadcastingTo(Dice& dice, Shape shape) {
  shape.erase(shape.begin(), shape.begin() + static_cast<int>(dice.below(shape.size() + 1)));
  for (std::size_t& size : shape) size = dice.below(3) == 0 ? 1 : size;
  return shape;
}

TEST(Elementwise, EveryVariantMatchesTheGoldenModelOnAnyViews) {
  Dice dice(1);
  for (const Variant& variant : allVariants()) {
    for (int round = 0; round < 8; ++round) {
      const Target target = dice.target();
      Rig rig(target, anyRounding(dice));
      if (round % 2 == 1) rig.useFallbacks();
      const Tensor view = dice.view(rig.anyVariable(dice, variant.type), Aliases::Allowed).tensor;
      Tensors operands;
      for (std::size_t i = 0; i < variant.operands; ++i) {
        const Shape shape = dice.below(3) == 0 ? broadcastingTo(dice, view.shape()) : view.shape();
        if (variant.isScalar(i)) {
          operands.push_back(rig.anyTensor(dice, variant.typeOf(i), {}).broadcastTo(shape));
        } else {
          operands.push_back(dice.below(3) == 0 && variant.typeOf(i) == variant.type
                                 ? view
                                 : rig.anyTensor(dice, variant.typeOf(i), shape));
        }
      }
      ASSERT_TRUE(operationMatches(rig, variant.op, operands)) << variant << ", round " << round;
    }
  }
}

TEST(Elementwise, EveryTailIsRightAndRaisesNothingFromBeyondTheOperands) {
  FloatMode mode = kAllTraps;
  mode.stochasticRounding = true;
  for (const Variant& variant : allVariants()) {
    for (const std::size_t count : {2, 3, 5, 8, 9, 10, 11, 17, 23}) {
      Rig rig(chipOf(1, 2), mode);
      Tensors operands;
      for (std::size_t i = 0; i < variant.operands; ++i) {
        Bits bits(variant.isScalar(i) ? 1 : count);
        std::iota(bits.begin(), bits.end(), (variant.type == Half ? 0x3C01 : 0x3F800001) + 5 * i);
        if (variant.typeOf(i) == Bool) {
          for (std::uint64_t& bit : bits) bit %= 2;
          operands.push_back(rig.input(Bool, bits));
        } else {
          operands.push_back(rig.inputBeforeNans(variant.type, bits));
        }
      }
      ASSERT_TRUE(operationMatches(rig, variant.op, operands)) << variant << ", count " << count;
    }
  }
  EXPECT_EQ(resultOf(Op::Multiply, Float, {floatBits({1, 2, -3}), floatBits({kInfinity})}, mode),
            floatBits({kInfinity, kInfinity, -kInfinity}));
}

TEST(Elementwise, AShareCanBeLongerThanOneRepeat) {
  Dice dice(2);
  for (const Type type : {Float, Int32}) {
    constexpr std::size_t kElements = 2 * 65537 + 1;
    for (const std::size_t second : {kElements, std::size_t{1}}) {
      Rig rig(kRoomyTile);
      const Tensor x = rig.input(type, edgyBits(dice, type, kElements));
      EXPECT_TRUE(
          operationMatches(rig, Op::Add, {x, rig.input(type, edgyBits(dice, type, second))}));
    }
  }
}

TEST(Elementwise, EachFunctionOfEveryHalfMatchesTheGoldenModel) {
  Bits halves(1 << 16);
  std::iota(halves.begin(), halves.end(), 0);
  for (const Op op : {Op::Negate, Op::Relu, Op::Exp, Op::Log, Op::Sqrt, Op::Sigmoid, Op::Tanh}) {
    Rig rig(chipOf(1), {.stochasticRounding = true});
    EXPECT_TRUE(operationMatches(rig, op, {rig.input(Half, halves)})) << static_cast<int>(op);
  }
}

// Near zero the sigmoid is 1/2 + x/4 less a tiny term, which decides what would be a tie.
TEST(Elementwise, SigmoidBreaksItsTies) {
  EXPECT_EQ(resultOf(Op::Sigmoid, Float, {floatBits({0x1p-23F, 0x3p-23F, -0x3p-24F})}),
            floatBits({0.5F, 0.5F + 0x1p-24F, 0.5F - 0x1p-25F}));
  std::vector<float> ties;
  for (int n = -5000; n < 5000; ++n) ties.push_back(static_cast<float>(n) * 0x1p-24F);
  Rig rig;
  EXPECT_TRUE(operationMatches(rig, Op::Sigmoid, {rig.input(Float, floatBits(ties))}));
}

TEST(Elementwise, QuotientsAreThoseOfTheHost) {
  Dice dice(3);
  Bits x = {0x80000000, 0x80000000, 0x80000000, 7};
  Bits y = {0xFFFFFFFF, 1, 0x80000000, 0};
  Bits expected = {0x80000000, 0x80000000, 1, 0};
  const auto any = [&] {
    const auto magnitude = static_cast<int>(1 + dice.below(INT32_MAX >> dice.below(31)));
    return dice.below(2) == 0 ? magnitude : -magnitude;
  };
  while (x.size() < 2000) {
    const int dividend = any();
    const int divisor = any();
    x.push_back(static_cast<std::uint32_t>(dividend));
    y.push_back(static_cast<std::uint32_t>(divisor));
    expected.push_back(static_cast<std::uint32_t>(dividend / divisor));
  }
  EXPECT_EQ(resultOf(Op::Quotient, Int32, {x, y}), expected);
}

TEST(Elementwise, ANanIsNeverLost) {
  constexpr std::uint64_t kChipsNan = 0x7FD9C07E;
  const Bits x = {0x7FC00000, 0x3F800000, 0x80000000, 0};  // NaN, 1, -0 and 0.
  const Bits y = {0x3F800000, 0xFFC00000, 0, 0x80000000};
  EXPECT_THAT(resultOf(Op::Maximum, Float, {x, y}), ElementsAre(kChipsNan, kChipsNan, 0, 0));
  EXPECT_THAT(resultOf(Op::Minimum, Float, {x, y}),
              ElementsAre(kChipsNan, kChipsNan, 0x80000000, 0x80000000));
  EXPECT_THAT(resultOf(Op::Relu, Float, {x}), ElementsAre(kChipsNan, 0x3F800000, 0, 0));
  EXPECT_THAT(resultOf(Op::Equal, Float, {x, y}), ElementsAre(0, 0, 1, 1));
  EXPECT_THAT(resultOf(Op::Where, Float, {{1, 0, 1, 0}, x, y}),
              ElementsAre(x[0], y[1], x[2], y[3]));
}

TEST(ReduceMax, MatchesTheGoldenModelOnAnyViewAndAxes) {
  Dice dice(4);
  for (int round = 0; round < 90; ++round) {
    const Target target = dice.target();
    Rig rig(target, anyRounding(dice));
    const Type type = std::array{Float, Half, Int32}[round % 3];
    const Tensor x = dice.view(rig.anyVariable(dice, type), Aliases::Allowed).tensor;
    std::vector<unsigned> axes;
    std::vector<bool> isReduced(x.rank());
    for (unsigned axis = 0; axis < x.rank(); ++axis) {
      isReduced[axis] = dice.below(2) == 0;
      if (isReduced[axis]) axes.push_back(axis);
    }
    const Tensor result = reduceMax(rig.graph, x, axes, rig.program);
    rig.run();
    const golden::Array flat =
        golden::reduceMax(rig.chip, rig.layoutOf(result), rig.read(x), isReduced);
    golden::Array expected(flat.type(), result.shape());
    std::ranges::copy(flat.bytes(), expected.bytes().begin());
    ASSERT_TRUE(rig.matches(result, expected)) << "round " << round;
  }
}

// All are negative, so padding with zeros would show.
TEST(ReduceMax, FindsTheLargestWhereverItIs) {
  constexpr std::size_t kLength = 131;
  std::vector<float> values(kLength * kLength, -2);
  for (std::size_t i = 0; i < kLength; ++i) values[i * kLength + i] = -1;
  for (const unsigned axis : {0, 1}) {
    Rig rig(chipOf(4));
    const Tensor x = rig.input(Float, floatBits(values)).reshape({kLength, kLength});
    const Tensor result = reduceMax(rig.graph, x, {axis}, rig.program);
    const Tensor ofNone = reduceMax(rig.graph, x.slice(0, 0, axis), {axis}, rig.program);
    rig.run();
    EXPECT_EQ(bitsOf(rig.read(result)), floatBits(std::vector<float>(kLength, -1)));
    EXPECT_EQ(bitsOf(rig.read(ofNone)), floatBits(std::vector(kLength, -kInfinity)));
  }
}

TEST(Elementwise, GivesValuesWorkedOutByHand) {
  EXPECT_EQ(resultOf(Op::Subtract, Float, {floatBits({10}), floatBits({1, 2.5F, -4})}),
            floatBits({9, 7.5F, 14}));
  EXPECT_THAT(resultOf(Op::Add, Int32, {{0x7FFFFFFF, 5}, {1}}), ElementsAre(0x80000000, 6));
  EXPECT_THAT(resultOf(Op::Multiply, Half, {{0x7BFF, 0x7C00, 0x3E00}, {0x4000}}),
              ElementsAre(0x7BFF, 0x7ECE, 0x4200));  // Twice 65504, infinity and 1.5.
  EXPECT_EQ(resultOf(Op::Exp, Float, {floatBits({0, 1, -kInfinity})}),
            floatBits({1, 2.7182817F, 0}));
  EXPECT_EQ(resultOf(Op::Clamp, Float, {floatBits({-5, 0.5F, 5}), floatBits({0}), floatBits({1})}),
            floatBits({0, 0.5F, 1}));
  EXPECT_EQ(resultOf(Op::Divide, Float, {floatBits({1, -3}), floatBits({4, 0})}),
            floatBits({0.25F, -kInfinity}));
  EXPECT_THAT(resultOf(Op::Divide, Half, {{0x3C00}, {0x4200, 0}}), ElementsAre(0x3555, 0x7ECE));
  EXPECT_THAT(resultOf(Op::Sqrt, Half, {{0x4000, 0x4400, 0xBC00}}),
              ElementsAre(0x3DA8, 0x4000, 0x7ECE));
  EXPECT_EQ(resultOf(Op::Log, Float, {floatBits({1, 2, 0})}),
            floatBits({0, 0.6931472F, -kInfinity}));
  EXPECT_EQ(resultOf(Op::Tanh, Float, {floatBits({1, -20})}), floatBits({0.7615942F, -1}));
  EXPECT_EQ(resultOf(Op::Negate, Float, {floatBits({0, -2})}), floatBits({-0.0F, 2}));
  // Crossed bounds.
  EXPECT_THAT(resultOf(Op::Clamp, Int32, {{1, 9}, {7}, {3}}), ElementsAre(7, 3));
}

TEST(Elementwise, AScalarIsNotExpanded) {
  constexpr std::size_t kElements = 70'000;  // A tile has room for two such tensors, and not three.
  for (const Variant& variant : allVariants()) {
    if (variant.op == Op::Where) continue;
    if (variant.type != Float || std::popcount(variant.scalars) + 1U != variant.operands) continue;
    Rig rig(chipOf(2));
    const Tensor scalar = addOnTile(rig.graph, Float, {}, 1);
    Tensors operands;
    for (std::size_t i = 0; i < variant.operands; ++i) {
      operands.push_back(variant.isScalar(i) ? scalar.broadcastTo({i == 1 ? kElements : 1})
                                             : addOnTile(rig.graph, Float, {kElements}, 0));
    }
    build(rig, variant.op, operands);
    EXPECT_LT(rig.engine().bytesUsed()[0], kElements * 2 * 4 + 20'000) << variant;
  }
}

TEST(Elementwise, TheResultIsLaidOutLikeTheFirstWholeOperandOrElseLinearly) {
  Rig rig(chipOf(4));
  const Tensor row = addOnTile(rig.graph, Float, {20}, 1);
  const Tensor column = addOnTile(rig.graph, Float, {10, 1}, 2);
  const Tensor matrix = addOnTile(rig.graph, Float, {20, 10}, 3).transpose();
  EXPECT_EQ(rig.layoutOf(build(rig, Op::Add, {row, matrix})), rig.layoutOf(matrix));
  const Tensor outer = build(rig, Op::Add, {row, column});
  EXPECT_EQ(outer.shape(), (Shape{10, 20}));
  EXPECT_EQ(rig.layoutOf(outer), golden::linearLayout(4, golden::Type::Float, 200));
  EXPECT_EQ(rig.layoutOf(build(rig, Op::Add, {outer, matrix})), rig.layoutOf(outer));
}

TEST(Elementwise, LoopsTakeTheSlotsThatTheManualLists) {
  EXPECT_THAT(loopSlots("Add<float>"), ElementsAre(2, 3));
  EXPECT_THAT(loopSlots("Multiply<half,tensor,scalar>"), ElementsAre(1, 2));
  EXPECT_THAT(loopSlots("Subtract<int>"), ElementsAre(4));
  EXPECT_THAT(loopSlots("Relu<half>"), ElementsAre(1, 2));
  EXPECT_THAT(loopSlots("Exp<float>"), ElementsAre(7));
  EXPECT_THAT(loopSlots("Exp<half>"), ElementsAre(5));
  EXPECT_THAT(loopSlots("Clamp<float,tensor,scalar,scalar>"), ElementsAre(1, 2));
  EXPECT_THAT(loopSlots("Clamp<float>"), ElementsAre(4));
}

TEST(Elementwise, RefusesWithoutChangingTheGraph) {
  Rig rig;
  const Tensor three = rig.input(Float, Bits(3));
  const Tensor four = rig.input(Float, Bits(4));
  const Tensor integers = rig.input(Int32, Bits(3));
  const Tensor bytes = rig.input(UInt8, Bits(3));
  const Tensor unmapped = rig.graph.addVariable(Float, {3});
  const auto of = [&](Op op, const Tensors& operands) {
    return rig.refusal([&] { build(rig, op, operands); });
  };
  EXPECT_EQ(of(Op::Add, {bytes, bytes}), "add: x must be float32, float16 or int32, not uint8");
  EXPECT_EQ(of(Op::Exp, {integers}), "exp: x must be float32 or float16, not int32");
  EXPECT_EQ(of(Op::Multiply, {three, integers}), "multiply: y must be float32, not int32");
  EXPECT_EQ(of(Op::Where, {three, three, three}), "where: condition must be bool, not float32");
  EXPECT_EQ(of(Op::Subtract, {three, unmapped}), "subtract: y must be mapped to tiles");
  EXPECT_EQ(of(Op::Clamp, {three, three[0], four}),
            "clamp: high has the shape [4], which does not broadcast with [3]");
  EXPECT_THAT(of(Op::Add, {three[0].broadcastTo({1 << 20}), four[0]}),
              testing::HasSubstr("does not fit"));
}

}  // namespace
}  // namespace tilesim::test
