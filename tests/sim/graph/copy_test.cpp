// Copy programs, and the host's reads and writes.

#include <algorithm>
#include <numeric>

#include "sim/graph/support.hpp"
#include "tilesim/codelets/builtins.hpp"

namespace tilesim::test {
namespace {

using program::Copy;
using testing::ElementsAre;
using testing::HasSubstr;
using Bytes = std::vector<std::uint8_t>;

/// Runs the copy on random contents, and checks every byte of the variable that it writes.
RunStatistics checkCopy(const Graph& graph, const Tensor& sourceVariable,
                        const ModelledView& source, const Tensor& destinationVariable,
                        const ModelledView& destination) {
  const std::size_t size = sizeOf(source.tensor.elementType());
  Dice dice(1);
  const Bytes input = dice.bytes(sourceVariable.numElements() * size);
  Bytes expected = dice.bytes(destinationVariable.numElements() * size);
  Engine engine(graph, Copy(source.tensor, destination.tensor));
  engine.writeTensor(sourceVariable, input);
  engine.writeTensor(destinationVariable, expected);
  RunStatistics statistics = engine.run();
  for (std::size_t i = 0; i < source.ids.size(); ++i) {
    std::copy_n(&input[source.ids[i] * size], size, &expected[destination.ids[i] * size]);
  }
  EXPECT_TRUE(engine.readTensor<std::uint8_t>(destinationVariable) == expected);
  EXPECT_TRUE(engine.readTensor<std::uint8_t>(sourceVariable) == input);
  return statistics;
}

ModelledView addRow(Graph& graph, Type type, std::size_t count, unsigned tile) {
  ModelledView row{addOnTile(graph, type, {count}, tile), {count}, std::vector<std::size_t>(count)};
  std::iota(row.ids.begin(), row.ids.end(), 0);
  return row;
}

TEST(Copy, MovesAnyViewAndNothingElse) {
  for (unsigned seed = 0; seed < 400 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Graph graph(dice.target());
    const Type type = dice.type();
    const ModelledView from = dice.variable(graph, type);
    const ModelledView to = dice.variable(graph, type);
    const ModelledView source = dice.view(from, Aliases::Allowed);
    const ModelledView destination = dice.view(to, Aliases::Never);
    const std::size_t count = std::min(source.ids.size(), destination.ids.size());
    checkCopy(graph, from.tensor, source.part(source.ids.size() - count, count), to.tensor,
              destination.part(0, count));
  }
}

TEST(Copy, HandlesEveryByteAlignment) {
  for (const unsigned tile : {0U, 1U}) {
    for (std::size_t offsets = 0; offsets < 64; ++offsets) {
      SCOPED_TRACE(testing::Message() << "tile " << tile << ", offsets " << offsets);
      Graph graph(chipOf(2));
      const ModelledView from = addRow(graph, Type::UInt8, 300, 0);
      const ModelledView to = addRow(graph, Type::UInt8, 300, tile);
      const std::size_t count = offsets % 3 == 0 ? offsets % 7 : 200 + offsets % 11;
      checkCopy(graph, from.tensor, from.part(offsets / 8, count), to.tensor,
                to.part(offsets % 8, count));
    }
  }
}

TEST(Copy, GoesPastTheLongestRepeatLoop) {
  Graph graph(chipOf(1, 1));
  const ModelledView from = addRow(graph, Type::UInt8, 280'001, 0);
  const ModelledView to = addRow(graph, Type::UInt8, 280'000, 0);
  checkCopy(graph, from.tensor, from.part(1, 280'000), to.tensor, to);
}

TEST(Copy, SharesALongRunBetweenTheWorkers) {
  const auto cyclesFor = [](std::size_t count) {
    Graph graph(chipOf(1));
    const ModelledView from = addRow(graph, Type::Int64, count, 0);
    const ModelledView to = addRow(graph, Type::Int64, count, 0);
    return checkCopy(graph, from.tensor, from, to.tensor, to).cycles(Phase::Compute);
  };
  // A load and a store for each, and some worker issues in every cycle.
  EXPECT_EQ(cyclesFor(1200) - cyclesFor(600), 600 * 2);
}

TEST(Copy, NeedsLittleMemoryForARegularPattern) {
  constexpr std::size_t kRows = 20'000;
  Graph graph(chipOf(1));
  const Tensor from = addOnTile(graph, Type::Half, {3, kRows}, 0);
  const Tensor to = addOnTile(graph, Type::Half, {kRows, 3}, 0);
  const std::size_t before = Engine(graph, program::Sequence{}).bytesUsed()[0];
  for (const Tensor& view : {from.transpose(), from[0].expand({1}).broadcast(3, 1),
                             from[0].slice(0, 3).broadcast(kRows, 0)}) {
    EXPECT_LT(Engine(graph, Copy(view, to)).bytesUsed()[0], before + 1024);
  }
}

TEST(Copy, UsesOnlyTheExchangeForWholeWords) {
  Graph graph(chipOf(2));
  const Tensor from = addOnTile(graph, Type::Half, {101}, 0);
  const Tensor to = addOnTile(graph, Type::Half, {101}, 1);
  EXPECT_THAT(stepsOf(Engine(graph, Copy(from, to, "a")).run()), ElementsAre("a exchange"));
  EXPECT_THAT(stepsOf(Engine(graph, Copy(from.slice(1, 9), to.slice(0, 8), "b")).run()),
              ElementsAre("b exchange", "b compute"));
  EXPECT_THAT(stepsOf(Engine(graph, Copy(from.slice(0, 8), from.slice(8, 16), "c")).run()),
              ElementsAre("c compute"));
  EXPECT_EQ(Engine(graph, Copy(from.slice(0, 0), to.slice(3, 3))).run().cycles(), 0);
}

TEST(Copy, TakesAQuarterTensorsMetadataAlong) {
  Graph graph(chipOf(2));
  const Tensor from = addOnTile(graph, Type::Quarter, {2}, 0);
  const Tensor to = addOnTile(graph, Type::Quarter, {2}, 1);
  Engine engine(graph, program::Sequence{Copy(from, to), Copy(to[1], to[0])});
  engine.writeTensor(from, Bytes{7, 9});
  engine.writeTensor(from.getMetadata(), Bytes{0x83});
  engine.run();
  EXPECT_THAT(engine.readTensor<std::uint8_t>(to), ElementsAre(9, 9));
  EXPECT_THAT(engine.readTensor<std::uint8_t>(to.getMetadata()), ElementsAre(0x83));
}

TEST(Copy, RunsTheUsersCodeletInPlaceOfTheBuiltIn) {
  Codelet wrong = builtinCodelet("Copy");
  const std::string call = "WHOLE_UNITS words, ld32step";
  wrong.source.text.replace(wrong.source.text.find(call), call.size(),
                            "WHOLE_UNITS words, ldb16step");
  Graph graph(chipOf(1));
  graph.addCodelet(wrong);
  const Tensor t = addOnTile(graph, Type::UInt32, {2}, 0);
  Engine engine(graph, Copy(t[0], t[1]));
  engine.writeTensor(t[0], std::vector{0x12345678U});
  engine.run();
  EXPECT_THAT(engine.readTensor<std::uint32_t>(t[1]), ElementsAre(0x56785678));
  EXPECT_THAT(errorOf([&] { graph.addCodelet(wrong); }), HasSubstr("already has"));
}

TEST(Copy, RefusesSidesThatDifferOrOverlap) {
  Graph graph(chipOf(1));
  const Tensor x = addOnTile(graph, Type::Float, {8}, 0, "x");
  const Tensor k = graph.addConstant(Type::Float, {8}, 1, "k");
  graph.setTileMapping(k, 0);
  EXPECT_EQ(errorOf(graph, Copy(k.slice(0, 3), x, "c")),
            "the sides of copy 'c' differ: float32 [3] cannot be copied to float32 [8]");
  EXPECT_THAT(errorOf(graph, Copy(k, x.reinterpret(Type::Int32))), HasSubstr("to int32 [8]"));
  EXPECT_EQ(errorOf(graph, Copy(x.subSample(3, 0), x.slice(4, 7), "c")),
            "the sides of copy 'c' overlap, at element 6 of 'x'");
  EXPECT_EQ(errorOf(graph, Copy(k, x.slice(5, 6).broadcast(8, 0), "c")),
            "copy 'c' writes element 5 of 'x' twice");
  EXPECT_EQ(errorOf(graph, Copy(x, k, "c")), "copy 'c' cannot write the constant 'k'");
  EXPECT_THAT(errorOf(Graph(chipOf(1)), Copy(k, x)), HasSubstr("another graph"));
}

TEST(Host, ReachesLongUnevenStretchesOfManyTiles) {
  Graph graph(chipOf(37));
  const Tensor t = graph.addVariable(Type::UInt16, {50'001});
  mapTensorLinearly(graph, t, {.grain = 67, .offset = 5});
  std::vector<std::uint16_t> values(t.numElements());
  std::iota(values.begin(), values.end(), 0);
  Engine engine(graph, program::Sequence{});
  engine.writeTensor(t, values);
  EXPECT_TRUE(engine.readTensor<std::uint16_t>(t) == values);
  // Element by element, which takes another path.
  std::erase_if(values, [](std::uint16_t value) { return value % 7 != 0; });
  EXPECT_TRUE(engine.readTensor<std::uint16_t>(t.subSample(7, 0)) == values);
}

TEST(Host, RefusesWhatItCannotReach) {
  Graph graph(chipOf(1));
  const Tensor x = addOnTile(graph, Type::Half, {3}, 0);
  const Tensor k = graph.addConstant(Type::UInt8, {}, 1, "k");
  graph.setTileMapping(k, 0);
  Engine engine(graph, program::Sequence{});
  EXPECT_EQ(errorOf([&] { engine.writeTensor(x, Bytes(5)); }),
            "a tensor of float16 [3] has 6 bytes, not 5");
  EXPECT_EQ(errorOf([&] { engine.writeTensor(k, Bytes(1)); }),
            "the host cannot write the constant 'k'");
  EXPECT_THAT(errorOf([&] { engine.readTensor<std::uint8_t>(graph.clone(x)); }),
              HasSubstr("after the engine was made"));
  EXPECT_THAT(errorOf([&] { engine.readTensor<float>(Graph().addVariable(Type::Float, {})); }),
              HasSubstr("another graph"));
}

}  // namespace
}  // namespace tilesim::test
