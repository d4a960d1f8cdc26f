// Views, values, mappings and what a graph refuses.

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "sim/graph/support.hpp"

namespace tilesim::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Intervals = std::vector<Interval>;

std::vector<std::size_t> sizesOf(const Intervals& intervals) {
  std::vector<std::size_t> sizes;
  for (const Interval& interval : intervals) sizes.push_back(interval.size());
  return sizes;
}

std::vector<std::size_t> indicesOf(const Intervals& intervals) {
  std::vector<std::size_t> indices;
  for (const Interval& interval : intervals) {
    for (std::size_t i = interval.begin; i < interval.end; ++i) indices.push_back(i);
  }
  return indices;
}

Intervals linearParts(Type type, std::size_t elements) {
  Intervals parts;
  for (const Intervals& onTile : calcLinearTileMapping({}, type, elements)) {
    parts.insert(parts.end(), onTile.begin(), onTile.end());
  }
  return parts;
}

TEST(Views, AgreeWithANaiveModel) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Graph graph(dice.target());
    const ModelledView first = dice.variable(graph, Type::UInt64);
    const ModelledView second = dice.variable(graph, Type::UInt64, first.ids.size());
    ModelledView both{concat(first.tensor.flatten(), second.tensor.flatten()), {}, first.ids};
    both.ids.insert(both.ids.end(), second.ids.begin(), second.ids.end());
    both.shape = {both.ids.size()};
    Engine engine(graph, program::Sequence{});
    engine.writeTensor(both.tensor, both.ids);

    for (unsigned trial = 0; trial < 15; ++trial) {
      const ModelledView once = dice.view(dice.oneOf({first, second, both}), Aliases::Allowed);
      const ModelledView view = dice.view(once, Aliases::Allowed);
      ASSERT_EQ(view.tensor.shape(), view.shape);
      ASSERT_EQ(engine.readTensor<std::size_t>(view.tensor), view.ids);
    }
  }
}

TEST(Views, ChangeShape) {
  Graph graph(chipOf(1));
  const Tensor t = graph.addVariable(Type::Float, {2, 3});
  EXPECT_THAT(t.expand({0, 0, 2}).shape(), ElementsAre(1, 1, 2, 3, 1));
  EXPECT_THAT(t.expand({0, 1}).squeeze({2}).shape(), ElementsAre(1, 2, 3));
  EXPECT_THAT(t.transpose().shape(), ElementsAre(3, 2));
  EXPECT_THAT(t.broadcastTo({4, 2, 3}).shape(), ElementsAre(4, 2, 3));
  EXPECT_THAT(t.slices(Intervals{{0, 1}, {1, 3}}, 1).back().shape(), ElementsAre(2, 2));
  EXPECT_THAT(t.broadcast(0, 1).transpose().shape(), ElementsAre(0, 2));
  EXPECT_THAT(concat(Tensor(), t.flatten()).shape(), ElementsAre(6));
  EXPECT_EQ(t.index({1, 2}).rank(), 0);
  EXPECT_EQ(t.index({1, 2}).numElements(), 1);
  EXPECT_EQ(t.reinterpret(Type::Int32).elementType(), Type::Int32);
}

TEST(Views, RefuseWhatDoesNotExist) {
  Graph graph(chipOf(1));
  Graph other(chipOf(1));
  const Tensor t = graph.addVariable(Type::Float, {2, 3});
  EXPECT_EQ(errorOf([&] { t[2]; }), "a tensor of shape [2, 3] has no index 2");
  EXPECT_THAT(errorOf([&] { t[0][0][0]; }), HasSubstr("[] has no dimension 0"));
  EXPECT_THAT(errorOf([&] { t.slice(2, 4, 1); }), HasSubstr("no slice [2, 4) in dimension 1"));
  EXPECT_THAT(errorOf([&] { t.slice(1, 0); }), HasSubstr("no slice [1, 0)"));
  EXPECT_THAT(errorOf([&] { t.select(Intervals{{5, 7}}); }), HasSubstr("[5, 7) is not"));
  EXPECT_THAT(errorOf([&] { t.subSample(0, 0); }), HasSubstr("stride of 0"));
  EXPECT_THAT(errorOf([&] { t.reshape({7}); }), HasSubstr("reshaped to [7]"));
  EXPECT_THAT(errorOf([&] { t.expand({3}); }), HasSubstr("expanded at dimension 3"));
  EXPECT_THAT(errorOf([&] { t.squeeze({1}); }), HasSubstr("squeezed in dimension 1"));
  EXPECT_THAT(errorOf([&] { t.dimShuffle({1, 1}); }), HasSubstr("shuffled by [1, 1]"));
  EXPECT_THAT(errorOf([&] { t[0].transpose(); }), HasSubstr("needs rank 2"));
  EXPECT_THAT(errorOf([&] { t.broadcastTo({4, 3}); }), HasSubstr("broadcast to [4, 3]"));
  EXPECT_THAT(errorOf([&] { t.broadcastTo({2}); }), HasSubstr("broadcast to [2]"));
  EXPECT_THAT(errorOf([&] { t.reinterpret(Type::Half); }), HasSubstr("another size"));
  EXPECT_THAT(errorOf([&] { concat(t, t.transpose()); }), HasSubstr("one of shape [3, 2]"));
  EXPECT_THAT(errorOf([&] { concat(t, t.reinterpret(Type::Int32)); }), HasSubstr("one of int32"));
  EXPECT_THAT(errorOf([&] { concat(t, other.addVariable(Type::Float, {1, 3})); }),
              HasSubstr("another graph"));
  EXPECT_THAT(errorOf([&] { t.broadcast(1ULL << 63, 0); }), HasSubstr("too large"));
  EXPECT_THAT(errorOf([&] { t.broadcast(1ULL << 32, 0); }), HasSubstr("pieces"));
}

TEST(Views, KeepAQuarterTensorsMetadata) {
  Graph graph(chipOf(2));
  const Tensor q = addOnTile(graph, Type::Quarter, {2, 4}, 1);
  const Tensor other = graph.clone(q);
  Engine engine(graph, program::Sequence{});
  engine.writeTensor(q.getMetadata(), std::vector<std::uint8_t>{0x85});
  const auto metadataOf = [&](const Tensor& view) {
    return engine.readTensor<std::uint8_t>(view.getMetadata()).at(0);
  };
  EXPECT_EQ(metadataOf(concat(q.transpose()[1], q[0]).broadcast(2, 0)), 0x85);
  EXPECT_EQ(metadataOf(other), 0);
  EXPECT_EQ(metadataOf(other.asQuarter(q.getMetadata())), 0x85);
  EXPECT_THAT(errorOf([&] { concat(q, other); }), HasSubstr("share their metadata"));
  const Tensor codes = q.reinterpret(Type::UInt8);
  EXPECT_THAT(errorOf([&] { codes.getMetadata(); }), HasSubstr("no metadata"));
  EXPECT_THAT(errorOf([&] { codes.reinterpret(Type::Quarter); }), HasSubstr("asQuarter"));
  EXPECT_THAT(errorOf([&] { codes.asQuarter(codes); }), HasSubstr("one uint8"));
}

TEST(Scalars, ConvertOnceAndExactly) {
  EXPECT_EQ(Scalar(1.5).bitsAs(Type::Float), 0x3FC00000);
  EXPECT_EQ(Scalar(1 + std::ldexp(1, -11) + std::ldexp(1, -40)).bitsAs(Type::Half), 0x3C01);
  EXPECT_EQ(Scalar((1LL << 60) + (1LL << 36) + 1).bitsAs(Type::Float), 0x5D800001);
  EXPECT_EQ(Scalar(-2.0).bitsAs(Type::Int16), 0xFFFE);
  EXPECT_EQ(Scalar(~0ULL - 1).bitsAs(Type::UInt64), ~0ULL - 1);
  EXPECT_EQ(Scalar(-0x1p63).bitsAs(Type::Int64), 1ULL << 63);
  EXPECT_EQ(Scalar(true).bitsAs(Type::Bool), 1);
  EXPECT_EQ(errorOf([] { Scalar(256).bitsAs(Type::UInt8); }), "uint8 cannot hold the value 256");
  const std::vector<std::pair<Scalar, Type>> inexact = {
      {2, Type::Bool},       {-1, Type::UInt64},   {128, Type::Char},           {0.5, Type::Int32},
      {0x1p63, Type::Int64}, {~0ULL, Type::Int64}, {std::nan(""), Type::UInt32}};
  for (const auto& [value, type] : inexact) EXPECT_THROW(value.bitsAs(type), Error);
}

TEST(Constants, HoldOneValueOrOneEach) {
  Graph graph(chipOf(3));
  const Tensor same = graph.addConstant(Type::Half, {5}, 1.0);
  const Tensor each = graph.addConstant(Type::Int16, {5}, {1, -2, 3, -4, 5});
  const Tensor raw = graph.addConstant(Type::UInt16, {}, std::vector{std::byte{1}, std::byte{2}});
  for (const Tensor& tensor : {same, each, raw}) graph.setTileMapping(tensor, 2);
  for (const Tensor& tensor : {same, each}) graph.setTileMapping(tensor.subSample(3, 0), 0);
  const Engine engine(graph, program::Sequence{});
  EXPECT_EQ(engine.readTensor<std::uint16_t>(same), std::vector<std::uint16_t>(5, 0x3C00));
  EXPECT_THAT(engine.readTensor<std::int16_t>(each), ElementsAre(1, -2, 3, -4, 5));
  EXPECT_THAT(engine.readTensor<std::uint16_t>(raw), ElementsAre(0x0201));
  EXPECT_EQ(errorOf([&] { graph.addConstant(Type::Float, {3}, {1, 2}, "c"); }),
            "constant 'c': 2 values were given for 3 elements of float32");
}

TEST(Split, BalancesWholeGrains) {
  const SplitRule floats{.grain = 2, .parts = 6, .minSize = 4};
  EXPECT_THAT(sizesOf(splitElements(100, floats)), ElementsAre(16, 16, 18, 16, 16, 18));
  EXPECT_THAT(splitElements(7, floats), ElementsAre(Interval{0, 4}, Interval{4, 7}));
  EXPECT_THAT(sizesOf(splitElements(10, {4, 6, 8})), ElementsAre(10));
  EXPECT_THAT(sizesOf(splitElements(20, {2, 2, 0, 7})), ElementsAre(4, 6, 4, 6));
  EXPECT_THAT(splitElements(0, floats), IsEmpty());
  for (const SplitRule& impossible : {SplitRule{0, 1}, {1, 0}, {4, 1, 0, 3}}) {
    EXPECT_THROW(splitElements(1, impossible), Error);
  }
}

TEST(LinearMapping, FollowsTheSplitRuleOnAFullChip) {
  using Histogram = std::map<std::size_t, unsigned>;
  const auto histogram = [](Type type, std::size_t elements) {
    Histogram tiles;
    for (const Interval& part : linearParts(type, elements)) ++tiles[part.size()];
    return tiles;
  };
  EXPECT_THAT(sizesOf(linearParts(Type::Float, 63)), ElementsAre(32, 31));
  EXPECT_THAT(sizesOf(linearParts(Type::Float, 100)), ElementsAre(32, 34, 34));
  EXPECT_EQ(histogram(Type::Half, 1000), (Histogram{{68, 10}, {64, 5}}));
  EXPECT_EQ(histogram(Type::Float, 1'000'000), (Histogram{{680, 1331}, {678, 140}}));
}

TEST(LinearMapping, RotatesAndRunsDownwards) {
  Graph graph(chipOf(4));
  const Tensor t = graph.addVariable(Type::Float, {9});
  mapTensorLinearly(graph, t, {.minElementsPerTile = 3, .grain = 1, .offset = 3});
  EXPECT_EQ(graph.getTileMapping(t), (TileMapping{{{3, 6}}, {{6, 9}}, {}, {{0, 3}}}));
  mapTensorLinearly(graph, t,
                    {.minElementsPerTile = 0, .grain = 3, .offset = 2, .ascending = false});
  EXPECT_EQ(graph.getTileMapping(t), (TileMapping{{{3, 6}}, {{0, 3}}, {}, {{6, 9}}}));
}

TEST(Mapping, AgreesWithANaiveModel) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Graph graph(chipOf(3));
    const ModelledView whole = dice.variable(graph, Type::Half);
    std::vector<unsigned> tiles(whole.ids.size());
    for (unsigned call = 0; call < 6; ++call) {
      const ModelledView view = call == 0 ? whole : dice.view(whole, Aliases::Allowed);
      const unsigned tile = dice.tileOf(graph);
      graph.setTileMapping(view.tensor, tile);
      for (const std::size_t id : view.ids) tiles[id] = tile;
    }
    const ModelledView view = dice.view(whole, Aliases::Never);
    const TileMapping byIndex = graph.getTileMapping(view.tensor);
    const TileMapping byMemory = graph.getTileMappingInMemoryOrder(view.tensor);
    for (unsigned tile = 0; tile < 3; ++tile) {
      std::vector<std::size_t> expected(view.ids.size());
      std::iota(expected.begin(), expected.end(), 0);
      std::erase_if(expected, [&](std::size_t i) { return tiles[view.ids[i]] != tile; });
      ASSERT_EQ(indicesOf(byIndex[tile]), expected);
      std::ranges::sort(expected, {}, [&](std::size_t i) { return view.ids[i]; });
      ASSERT_EQ(indicesOf(byMemory[tile]), expected);
    }
  }
}

TEST(Mapping, OrdersMemoryByVariableThenOffset) {
  Graph graph(chipOf(1));
  const Tensor older = addOnTile(graph, Type::Float, {2, 2}, 0);
  const Tensor newer = addOnTile(graph, Type::Float, {6}, 0);
  const Tensor view = concat(newer, older.transpose().flatten());
  EXPECT_THAT(indicesOf(graph.getTileMappingInMemoryOrder(view)[0]),
              ElementsAre(6, 8, 7, 9, 0, 1, 2, 3, 4, 5));
  EXPECT_THAT(graph.getSortedContiguousRegions(view, Intervals{{4, 9}, {0, 1}, {1, 3}}),
              ElementsAre(Intervals{{6, 7}, {8, 9}, {7, 8}}, Intervals{{0, 3}}, Intervals{{4, 6}}));
}

TEST(Clone, KeepsTheLayoutAndSeparatesAliases) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Graph graph(chipOf(3));
    const Tensor view = dice.view(dice.variable(graph, Type::Half), Aliases::Allowed).tensor;
    const Tensor clone = graph.clone(Type::UInt32, view);
    ASSERT_EQ(clone.shape(), view.shape());
    ASSERT_EQ(graph.getTileMappingInMemoryOrder(clone), graph.getTileMappingInMemoryOrder(view));

    std::vector<std::uint32_t> distinct(clone.numElements());
    std::iota(distinct.begin(), distinct.end(), 1);
    Engine engine(graph, program::Sequence{});
    engine.writeTensor(clone, distinct);
    ASSERT_EQ(engine.readTensor<std::uint32_t>(clone), distinct);
  }
}

TEST(Graph, NamesAnUnmappedElement) {
  Graph graph(chipOf(2));
  const Tensor t = graph.addVariable(Type::Float, {10}, "weights");
  graph.setTileMapping(t.slice(0, 7), 1);
  const std::string message = "element 7 of 'weights' is not mapped to a tile";
  EXPECT_TRUE(graph.isMapped(t.slice(2, 7)));
  EXPECT_FALSE(graph.isMapped(graph.clone(t)));
  EXPECT_EQ(errorOf([&] { graph.getTileMapping(t); }), message);
  EXPECT_EQ(errorOf(graph, program::Sequence{}), message);
}

TEST(Graph, IsUnchangedByWhatItRefuses) {
  Graph graph(chipOf(2));
  Graph other(chipOf(2));
  const Tensor t = addOnTile(graph, Type::UInt32, {4}, 1);
  const ComputeSet set = graph.addComputeSet();
  EXPECT_EQ(errorOf([&] { graph.setTileMapping(t, 2); }), "there is no tile 2: the target has 2");
  EXPECT_THROW(graph.setTileMapping(t, TileMapping{{{0, 2}}, {{2, 5}}}), Error);
  EXPECT_THROW(graph.setTileMapping(t, TileMapping{{{0, 2}}, {}, {{2, 4}}}), Error);
  EXPECT_THAT(errorOf([&] { other.clone(t); }), HasSubstr("another graph"));
  EXPECT_THAT(errorOf([&] { other.addVertex(set, "Copy"); }), HasSubstr("does not belong"));
  EXPECT_EQ(errorOf([&] { graph.addVertex(set, "Nope"); }), "there is no codelet called 'Nope'");
  EXPECT_EQ(errorOf([&] { graph.addVertex(set, "Copy", {{"table", t}, {"chair", t}}); }),
            "codelet Copy has no field 'chair'; it has table");
  EXPECT_THAT(errorOf([&] { graph.addVariable(Type::Float, {1ULL << 32, 1ULL << 32}); }),
              HasSubstr("too large"));
  EXPECT_EQ(errorOf([&] { graph.addConstant(Type::Half, {1ULL << 36}, 0, "x"); }),
            "'x' (float16 [68719476736]) does not fit: even spread evenly, it needs 68719476736 "
            "bytes on tile 0, which has 638976");

  EXPECT_EQ(graph.getTileMapping(t), (TileMapping{{}, {{0, 4}}}));
  EXPECT_EQ(graph.getNumVariables(), 1);
  EXPECT_EQ(graph.getNumComputeSets(), 1);
  EXPECT_EQ(graph.getNumVertices(), 0);
  EXPECT_EQ(other.getNumVariables(), 0);
}

}  // namespace
}  // namespace tilesim::test
