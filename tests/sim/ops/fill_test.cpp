#include "tilesim/sim/fill.hpp"

#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>

#include "sim/ops/rig.hpp"
#include "tilesim/codelets/variants.hpp"

namespace tilesim::test {
namespace {

using enum Type;
using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;

/// A number that the type accepts.
long double anyValue(Dice& dice, Type type) {
  golden::Array element(inGolden(isReal(type) ? Float : type), {});
  element.setBits(0, edgyBits(dice, isReal(type) ? Float : type, 1)[0]);
  if (type == Int64) return static_cast<std::int64_t>(element.bits(0));
  if (type == UInt64) return element.bits(0);
  return element.value(0);
}

Scalar toScalar(Type type, long double value) {
  if (isReal(type)) return static_cast<double>(value);
  if (value < 0) return static_cast<std::int64_t>(value);
  return static_cast<std::uint64_t>(value);
}

/// Runs, and checks that just the elements `ids` of `whole` got the value.
testing::AssertionResult fills(Rig& rig, const Tensor& whole, const std::vector<std::size_t>& ids,
                               long double value) {
  golden::Array expected = rig.read(whole);
  const auto bits = golden::fill(rig.chip, expected.type(), {}, value, expected.metadata()).bits(0);
  for (const std::size_t id : ids) expected.setBits(id, bits);
  rig.run();
  if (rig.read(whole).metadata() != expected.metadata()) {
    return testing::AssertionFailure() << "the metadata changed";
  }
  return rig.matches(whole, expected) << " (" << nameOf(whole.elementType()) << ')';
}

std::vector<std::size_t> idsIn(Interval interval) {
  std::vector<std::size_t> ids(interval.size());
  std::iota(ids.begin(), ids.end(), interval.begin);
  return ids;
}

Bits filledWith(Type type, Scalar value, std::uint8_t metadata = 0, const FloatMode& mode = {}) {
  Rig rig(chipOf(1), mode);
  const Tensor tensor = rig.input(type, Bits(3, 1));
  if (type == Quarter) rig.give(tensor.getMetadata(), {metadata});
  fill(rig.graph, tensor, rig.program, value);
  rig.run();
  return bitsOf(rig.read(tensor));
}

/// Fills zeros on one tile, with `assembly` in place of the codelet's own if there is any.
Tensor addFill(Rig& rig, Type type, std::size_t elements, const std::string& assembly = {}) {
  Codelet codelet = fillCodelet(type, Layout::Span);
  if (!assembly.empty()) codelet.source = {"probe.S", "fill:\n" + assembly};
  rig.graph.addCodelet(codelet);
  Tensor tensor = addOnTile(rig.graph, type, {elements}, 0);
  fill(rig.graph, tensor, rig.program, 1);
  return tensor;
}

/// The number of elements that each vertex gets.
Bits partsOf(Type type, std::size_t elements) {
  Rig rig;
  const Tensor tensor = addFill(rig, type, elements, R"(
    ld32  $m0, $mvertex_base, FIELD_out / 4
    ld32  $m1, $mvertex_base, FIELD_out / 4 + 1
    st32  $m1, $m0, 0
    exitz $mzero)");
  rig.run();
  Bits counts = bitsOf(rig.read(tensor));
  std::erase(counts, 0);
  return counts;
}

/// Outside the loop, for an aligned span. Each worker gets 100 grains, to outlast the supervisor.
Cycles fixedSlots(Type type) {
  const auto cycles = [&](const std::string& assembly) {
    Rig rig;
    addFill(rig, type, 6 * 100 * 8 / sizeOf(type), assembly);
    return rig.run().cycles();
  };
  return 1 + (cycles({}) - cycles(".rept 100; nop; .endr; exitz $mzero")) / 6;
}

TEST(Fill, EveryFormAndTypeMatchesTheGoldenModelOnAnyView) {
  Dice dice(1);
  for (const Type type : allTypes()) {
    for (int round = 0; round < 60; ++round) {
      const Target target = dice.target();
      Rig rig(target, anyRounding(dice));
      const ModelledView whole = rig.anyVariable(dice, type);
      const ModelledView view = dice.view(whole, Aliases::Never);
      const long double exact = anyValue(dice, type);
      const Scalar value = toScalar(type, exact);

      // Some pieces of the view, dealt to any tiles.
      TileMapping mapping(target.tiles);
      std::vector<Interval> pieces;
      std::vector<std::size_t> ids;
      for (std::size_t at = dice.below(4); at < view.ids.size(); at += dice.below(3)) {
        pieces.push_back({at, std::min(at + dice.below(40), view.ids.size())});
        mapping[dice.tileOf(rig.graph)].push_back(pieces.back());
        while (at < pieces.back().end) ids.push_back(view.ids[at++]);
      }

      const ComputeSet set = rig.graph.addComputeSet();
      rig.program.add(program::Execute{set});
      switch (round % 4) {
        case 0: fill(rig.graph, view.tensor, pieces, dice.tileOf(rig.graph), set, value); break;
        case 1: fill(rig.graph, view.tensor, mapping, set, value); break;
        case 2: fill(rig.graph, view.tensor, dice.tileOf(rig.graph), set, value); break;
        default: fill(rig.graph, view.tensor, rig.program, value);
      }
      ASSERT_TRUE(fills(rig, whole.tensor, round % 4 < 2 ? ids : view.ids, exact)) << round;
    }
  }
}

TEST(Fill, KeepsTheBytesBesideEveryStartAndEnd) {
  Dice dice(2);
  for (const Type type : {UInt8, Quarter, Half, Float, Int64}) {
    for (const std::size_t count : {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 12, 15, 16, 17, 99}) {
      // One span starts at each alignment. Each is filled by a call of its own, and then all by
      // one.
      for (const bool together : {false, true}) {
        Rig rig;
        const std::size_t pitch = count / 8 * 8 + 17;
        const Tensor whole = rig.input(type, edgyBits(dice, type, 8 * pitch));
        const ComputeSet set = rig.graph.addComputeSet();
        std::vector<Interval> spans;
        std::vector<std::size_t> ids;
        for (std::size_t row = 0; row < 8; ++row) {
          const Interval span = spans.emplace_back(Interval{row * pitch, row * pitch + count});
          if (!together) fill(rig.graph, whole.slice(span), 0, set, 96);
          std::ranges::copy(idsIn(span), std::back_inserter(ids));
        }
        if (together) fill(rig.graph, whole, spans, 0, set, 96);
        rig.program.add(program::Execute{set});
        ASSERT_TRUE(fills(rig, whole, ids, 96)) << count;
      }
    }
  }
}

TEST(Fill, SplitsBetweenWorkersInGrains) {
  EXPECT_THAT(partsOf(Float, 100), ElementsAre(16, 16, 18, 16, 16, 18));
  EXPECT_THAT(partsOf(Float, 7), ElementsAre(4, 3));
  EXPECT_THAT(partsOf(Half, 10), ElementsAre(10));
}

TEST(Fill, MergesIntervalsThatMeetInMemory) {
  const auto codeletsFor = [](const std::vector<Interval>& intervals) {
    Rig rig;
    const ComputeSet set = rig.graph.addComputeSet();
    fill(rig.graph, rig.input(Half, Bits(10)), intervals, 0, set, 1);
    const SymbolTable& symbols = rig.engine().code().globals;
    return std::pair(symbols.count("Fill<uint16>"), symbols.count("Fill2d<uint16>"));
  };
  EXPECT_THAT(codeletsFor({{5, 9}, {1, 5}}), testing::Pair(1, 0));
  EXPECT_THAT(codeletsFor({{6, 9}, {1, 5}}), testing::Pair(0, 1));
}

TEST(Fill, NoVertexHasMoreGrainsThanALoopCanCount) {
  // 65,536 of a 64-bit type are the fewest that one loop cannot do.
  for (const auto& [type, count] :
       {std::pair(Int64, 65536), {Float, 131072}, {Half, 262144}, {UInt8, 524288}}) {
    Rig rig(kRoomyTile);
    const Tensor tensor = addOnTile(rig.graph, type, {static_cast<std::size_t>(count)}, 0);
    fill(rig.graph, tensor, rig.program, 7);
    EXPECT_TRUE(fills(rig, tensor, idsIn({0, tensor.numElements()}), 7));
  }
}

TEST(Fill, OneTileFillsElementsWhereverTheyAre) {
  Rig rig(chipOf(2));
  const Tensor tensor = addOnTile(rig.graph, Int32, {6}, 0);
  rig.graph.setTileMapping(tensor.slice(3, 6), 1);
  const ComputeSet set = rig.graph.addComputeSet();
  fill(rig.graph, tensor, 0, set, 9);
  rig.program.add(program::Execute{set});
  rig.run();
  EXPECT_EQ(bitsOf(rig.read(tensor)), Bits(6, 9));
}

TEST(Fill, AProgramFillNeedsNoExchangeNorAQuarterZeroItsMetadata) {
  for (const auto& [type, value] : {std::pair(Half, 1.5), {Quarter, 0.0}, {Quarter, -0.0}}) {
    Rig rig(chipOf(5));
    const Tensor tensor = rig.give(rig.graph.addVariable(type, {1001}), Bits(1001, 0x55));
    mapTensorLinearly(rig.graph, tensor);
    fill(rig.graph, tensor, rig.program, value, "clear");
    EXPECT_THAT(stepsOf(rig.run()), ElementsAre("setFloatMode compute", "clear compute"));
    EXPECT_THAT(bitsOf(rig.read(tensor)), Each(type == Half ? 0x3E00 : 0));
  }
}

TEST(Fill, ConvertsTheValueOnce) {
  EXPECT_THAT(filledWith(Int64, (std::int64_t{1} << 53) + 1), Each(0x20000000000001));
  EXPECT_THAT(filledWith(UInt64, UINT64_MAX), Each(UINT64_MAX));
  EXPECT_THAT(filledWith(Half, 1 + 0x1p-11 + 0x1p-40), Each(0x3C01));  // As a float it is a tie.
  EXPECT_THAT(filledWith(Half, -std::numeric_limits<double>::infinity()), Each(0xFC00));
  EXPECT_THAT(filledWith(Float, -std::nan("")), Each(0x7FD9C07E));
  EXPECT_THAT(filledWith(Float, 0x1p-149), Each(1));
}

TEST(Fill, AQuarterDoesNotPassThroughHalf) {
  EXPECT_THAT(filledWith(Quarter, 8.50390625, kF143), Each(0x59));
  EXPECT_THAT(filledWith(Quarter, 131072, kF143 | 10), Each(0x78));
  EXPECT_THAT(filledWith(Quarter, -1000, kF143), Each(0xFF));
  EXPECT_THAT(filledWith(Quarter, -1000, kF143, {.nanOnOverflow = true}), Each(0x80));
}

TEST(Fill, AnEmptyTensorAddsNothing) {
  Graph graph;
  program::Sequence program;
  fill(graph, graph.addVariable(Float, {0, 3}), program, 1);
  EXPECT_THAT(program.steps(), IsEmpty());
  EXPECT_EQ(graph.getNumComputeSets(), 0);
}

TEST(Fill, StoresEightBytesASlotWithLittleElse) {
  for (const Type type : allTypes()) {
    EXPECT_THAT(loopSlots(fillCodelet(type, Layout::Span).name), ElementsAre(1));
    EXPECT_THAT(loopSlots(fillCodelet(type, Layout::SpanList).name), ElementsAre(1));
  }
  // Graphcore's kernels take 5, 22, 21 and at least 17.
  EXPECT_EQ(fixedSlots(Int64), 5);
  EXPECT_EQ(fixedSlots(Float), 11);
  EXPECT_EQ(fixedSlots(Half), 14);
  EXPECT_EQ(fixedSlots(Int8), 14);
}

TEST(Fill, RefusesWithoutChangingTheGraph) {
  Rig rig(chipOf(2));
  Graph& graph = rig.graph;
  const Tensor bytes = rig.input(UInt8, Bits(8));
  const Tensor constant = graph.addConstant(Float, {4}, 1);
  graph.setTileMapping(constant, 0);
  const ComputeSet set = graph.addComputeSet();
  const auto step = [&](const Tensor& tensor, Scalar value) {
    return rig.refusal([&] { fill(graph, tensor, rig.program, value); });
  };
  const auto onTiles = [&](const TileMapping& mapping) {
    return rig.refusal([&] { fill(graph, bytes, mapping, set, 1); });
  };
  EXPECT_EQ(step(bytes, 256), "fill: value: uint8 cannot hold the value 256");
  EXPECT_EQ(step(bytes, 0.5), "fill: value: uint8 cannot hold the value 0.5");
  EXPECT_EQ(step(bytes.reinterpret(Bool), 2), "fill: value: bool cannot hold the value 2");
  EXPECT_EQ(step(constant, 0), "fill: tensor must not contain a constant");
  EXPECT_EQ(step(bytes.broadcast(2, 0), 0), "fill: tensor must not name an element twice");
  EXPECT_EQ(step(graph.addVariable(Half, {2}), 0), "fill: tensor must be mapped to tiles");
  EXPECT_EQ(onTiles({{{0, 4}}, {{3, 5}}}), "fill: tensor must not name an element twice");
  EXPECT_EQ(onTiles({{{0, 4}}, {{4, 9}}}),
            "fill: mapping: [4, 9) is not an interval of a tensor with 8 elements");
  EXPECT_EQ(onTiles({{{0, 4}}, {}, {{4, 8}}}),
            "fill: mapping: there is no tile 2: the target has 2");
  EXPECT_EQ(rig.refusal([&] { fill(graph, bytes, 7, set, 1); }),
            "fill: tile: there is no tile 7: the target has 2");
  EXPECT_EQ(rig.refusal([&] { fill(graph, bytes, 0, Graph().addComputeSet(), 1); }),
            "the compute set does not belong to this graph");
}

}  // namespace
}  // namespace tilesim::test
