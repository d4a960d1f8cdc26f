// A job whose inputs and outputs fit the chip must run, with the bits that it has on a roomy one.

#include <gmock/gmock.h>

#include "sim/ops/rig.hpp"
#include "tilesim/golden/random.hpp"
#include "tilesim/sim/engine.hpp"
#include "tilesim/sim/mapping.hpp"
#include "tilesim/sim/random.hpp"
#include "tilesim/sim/reduce.hpp"

namespace tilesim::test {
namespace {

Tensor addLinear(Graph& graph, Type type, const Shape& shape) {
  Tensor tensor = graph.addVariable(type, shape);
  mapTensorLinearly(graph, tensor);
  return tensor;
}

TEST(Reference, LendsItsLayoutButTakesNoMemory) {
  Graph graph(chipOf(2));
  const Tensor reference = graph.addReference(Type::Float, {300'000}, "r");
  mapTensorLinearly(graph, reference);
  program::Sequence program;
  const Tensor x = bernoulli(graph, nullptr, 0, reference, Type::Float, 1, program);
  EXPECT_EQ(graph.getTileMapping(x), graph.getTileMapping(reference));
  Engine engine(graph, program);
  engine.run();
  EXPECT_THAT(engine.readTensor<float>(x), testing::Each(1));
  EXPECT_EQ(errorOf([&] { engine.readTensor<float>(reference); }),
            "'r' only lends its layout, so nothing can read or write it");
}

TEST(Broadcast, MayHaveMorePiecesThanAViewCanStore) {
  Rig rig;
  const Tensor rows = rig.input(Type::Int32, {5, 6}).broadcastTo({100'000'000, 2});
  EXPECT_THAT(bitsOf(rig.read(rows.flatten().slice(199'999'997, 200'000'000))),
              testing::ElementsAre(6, 5, 6));
  EXPECT_THAT(errorOf([&] { rig.graph.isMapped(rows); }), testing::HasSubstr("pieces"));
}

TEST(LogUniform, InChunksHasTheSameBitsWithOrWithoutASeed) {
  for (const bool isSeeded : {false, true}) {
    Rig rig({.tiles = 2, .memoryBytes = 64 * 1024}, {.stochasticRounding = true});
    const Tensor reference = rig.graph.addReference(Type::Half, {9001});
    rig.graph.setTileMapping(reference, {{{0, 2000}}, {{2000, 9001}}});
    const Tensor seed = rig.input(Type::UInt32, {7, 0});
    const Tensor x = logUniform(rig.graph, isSeeded ? &seed : nullptr, 0, reference, Type::Half, 1,
                                99, rig.program);
    const auto goldenSeed = isSeeded ? std::optional(golden::Seed{7}) : std::nullopt;
    rig.run();
    EXPECT_TRUE(rig.matches(
        x, golden::logUniform(rig.chip, goldenSeed, rig.layoutOf(x), golden::Type::Half, 1, 99)));
  }
}

TEST(Sum, KeepsItsOrderForAnyShapeAxesAndMapping) {
  constexpr std::array<std::size_t, 10> kLengths = {1, 2, 3, 7, 31, 33, 64, 65, 129, 1001};
  Dice dice(13);
  for (int trial = 0; trial < 150;) {
    Shape shape(1 + dice.below(4));
    std::vector<bool> isSummed;
    std::vector<unsigned> axes;
    std::size_t elements = 1;
    for (unsigned axis = 0; axis < shape.size(); ++axis) {
      elements *= shape[axis] = kLengths[dice.below(kLengths.size())];
      isSummed.push_back(dice.below(3) != 0);
      if (isSummed.back()) axes.push_back(axis);
    }
    if (elements > 9000) continue;
    const Type type = std::array{Type::Float, Type::Half, Type::Int32}[++trial % 3];
    const auto workers = static_cast<unsigned>(1 + dice.below(8));
    Rig rig({.tiles = 5, .workers = workers, .memoryBytes = 128 * 1024}, anyRounding(dice));
    // Finite terms of mixed signs, so that another order would round differently.
    Bits bits(elements);
    for (auto& each : bits)
      each = type == Type::Half ? dice.below(1 << 16) & 0xBFFF
                                : 0x3C000000 | (dice.below(1ULL << 32) & 0x83FFFFFF);
    const Tensor x = rig.give(addLinear(rig.graph, type, shape), bits);
    if (trial % 2 == 0) mapTensorLinearly(rig.graph, x, {.grain = 1, .ascending = false});
    const Tensor y = sum(rig.graph, x, axes, rig.program);
    golden::Array terms(inGolden(type), shape);
    for (std::size_t i = 0; i < elements; ++i) terms.setBits(i, bits[i]);
    rig.run();
    const golden::Array expected = golden::sum(rig.chip, rig.layoutOf(y), terms, isSummed);
    EXPECT_TRUE(rig.matches(y.reshape(expected.shape()), expected))
        << testing::PrintToString(shape) << testing::PrintToString(axes) << nameOf(type);
  }
}

TEST(Sum, OfNegativeZerosIsNegativeZero) {
  Rig rig(chipOf(2));
  const Tensor y = sum(rig.graph, rig.input(Type::Float, Bits(67, 0x80000000)), {0}, rig.program);
  rig.run();
  EXPECT_THAT(bitsOf(rig.read(y)), testing::ElementsAre(0x80000000));
}

TEST(Sum, OfAMillionFloatsTakesFewSyncsAndCycles) {
  Graph graph;
  program::Sequence program;
  sum(graph, addLinear(graph, Type::Float, {1'000'000}), {0}, program);
  EXPECT_LE(Engine(graph, program).run().cycles(), 4750);
}

}  // namespace
}  // namespace tilesim::test
