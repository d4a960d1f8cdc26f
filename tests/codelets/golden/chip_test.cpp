#include <map>
#include <numeric>
#include <set>

#include <gtest/gtest.h>

#include "codelets/golden/arrays.hpp"
#include "tilesim/golden/elementwise.hpp"

namespace tilesim::golden {
namespace {

Bits firstSteps(Generator generator) {
  Bits outputs;
  for (int i = 0; i < 4; ++i) {
    const Draw draw = generator.draw();
    outputs.insert(outputs.end(), {draw.first, draw.second});
  }
  return outputs;
}

TEST(Generator, MatchesItsAuthorsReferenceCode) {
  EXPECT_EQ(firstSteps({1, 2}),
            (Bits{0x0000000000000003, 0x008000300000c003, 0x013840e038000363, 0xa080fed030c4c36e,
                  0x1ac0684f18388404, 0x0310283837b21945, 0x985cb1f0c150818c, 0x6db949e25db5800c}));
  EXPECT_EQ(firstSteps({0x0123456789abcdef, 0xfedcba9876543211}),
            (Bits{0xfffffffffffffff8, 0xf77c0982a3a0a994, 0x935d5b7bcf804805, 0x682cc0dfe0ba5618,
                  0x12d675958e9ff76d, 0x3c0a1043b8e7a85f, 0x9c12502439a9e717, 0x8c739238a775eda3}));
}

/// Graphcore's experiment: how often 1024 + k/10 rounds up to 1025, on a freshly seeded worker.
Counts roundingsUp(std::uint32_t worker, int trials, const std::vector<std::uint32_t>& warmState) {
  Counts counts;
  for (int k = 0; k < 10; ++k) {
    Chip chip({.tiles = 1, .workers = 1, .stochasticRounding = true});
    chip.setHwSeeds(
        std::vector<std::uint32_t>{0x55555555, 0x55555555, 0xAAAAAAA0 + worker, 0x55555555});
    for (int i = 0; i < 10; ++i) chip.generator(0, 0).draw();
    EXPECT_EQ(chip.getHwSeeds(), warmState);
    const Array input = fill(chip, Type::Float, {1}, 1024 + k / 10.0);
    counts.push_back(0);
    for (int i = 0; i < trials; ++i) {
      counts.back() +=
          static_cast<int>(cast(chip, onTileZero(1), input, Type::Half).value(0)) - 1024;
    }
  }
  return counts;
}

TEST(StochasticRounding, MatchesCountsFromARealChip) {
  EXPECT_EQ(roundingsUp(1, 10000, {0xDBF3981D, 0xF8A7CC3B, 0xA7C38A62, 0xE09C1B5C}),
            (Counts{0, 997, 1984, 3007, 4051, 5091, 6072, 7047, 8080, 9028}));
}

TEST(StochasticRounding, MatchesCountsFromGraphcoresSimulator) {
  EXPECT_EQ(roundingsUp(0, 100, {0x22E2E6E2, 0x64D260F9, 0xF6999F8E, 0x0B591979}),
            (Counts{0, 12, 19, 29, 36, 46, 54, 64, 72, 84}));
}

TEST(SetSeed, MixesInTileWorkerAndModifierThenWarmsUp) {
  Chip loaded({.tiles = 4, .workers = 2});
  std::vector<std::uint32_t> words;
  for (const std::uint32_t mixed : {0xAAAAAAA0, 0xAAAAAAA1, 0xAAAAAAB0, 0xAAAAAAB1, 0xAAAAAA80,
                                    0xAAAAAA81, 0xAAAAAA90, 0xAAAAAA91}) {
    words.insert(words.end(), {0x89ABCDEF, 0x01234567, mixed, 0x555555AA});
  }
  loaded.setHwSeeds(words);
  EXPECT_EQ(loaded.getHwSeeds(), words);

  Chip seeded(loaded.parameters());
  seeded.setSeed({0x0123456789ABCDEF, 0xFF});
  for (unsigned tile = 0; tile < 4; ++tile) {
    EXPECT_EQ(drawsBetween(loaded, seeded, tile), (Counts{15, 15}));
  }
}

TEST(SetSeed, GivesNoStreamThatIsAShiftedCopyOfAnother) {
  std::set<std::uint64_t> words;
  for (const std::uint64_t seed : {7, 8}) {
    Chip chip({.tiles = 4});
    chip.setSeed({seed});
    for (unsigned i = 0; i < 4 * 6 * 1024; ++i) {
      words.insert(chip.generator(i % 4, i / 4 % 6).draw().first);
    }
  }
  EXPECT_EQ(words.size(), 49152);
}

using Sizes = std::vector<std::size_t>;

Sizes sizesOf(const std::vector<Interval>& parts) {
  Sizes sizes;
  for (const Interval& part : parts) {
    EXPECT_EQ(part.begin, std::reduce(sizes.begin(), sizes.end()));
    sizes.push_back(part.end - part.begin);
  }
  return sizes;
}

TEST(Split, EvensOutGrainsWithinTheLimits) {
  EXPECT_EQ(sizesOf(split(100, {2, 6, 4})), (Sizes{16, 16, 18, 16, 16, 18}));
  EXPECT_EQ(sizesOf(split(7, {2, 6, 4})), (Sizes{4, 3}));
  EXPECT_EQ(sizesOf(split(10, {4, 6, 8})), (Sizes{10}));
  EXPECT_EQ(sizesOf(split(5, {2, 6})), (Sizes{2, 2, 1}));
  EXPECT_EQ(sizesOf(split(20, {2, 2, 4, 7})), (Sizes{4, 6, 4, 6}));
  EXPECT_EQ(sizesOf(split(0, {2, 6, 4})), Sizes{});
}

/// How many tiles hold each number of elements.
using Histogram = std::map<std::size_t, int>;

Histogram histogramOf(const Layout& layout) {
  Histogram tiles;
  for (const std::vector<Interval>& tile : layout) ++tiles[elementCount({tile})];
  return tiles;
}

TEST(LinearLayout, GivesATileAtLeast128BytesWhereItCan) {
  EXPECT_EQ(linearLayout(3, Type::Float, 63), (Layout{{{0, 32}}, {{32, 63}}, {}}));
  EXPECT_EQ(linearLayout(4, Type::Float, 100), (Layout{{{0, 32}}, {{32, 66}}, {{66, 100}}, {}}));
  EXPECT_EQ(histogramOf(linearLayout(1472, Type::Half, 1000)),
            (Histogram{{68, 10}, {64, 5}, {0, 1457}}));
  EXPECT_EQ(histogramOf(linearLayout(1472, Type::Float, 1000000)),
            (Histogram{{680, 1331}, {678, 140}, {0, 1}}));
}

TEST(LinearLayout, RotatesAndDescends) {
  EXPECT_EQ(linearLayout(4, Type::Half, 8, {.grain = 3, .minElements = 0, .startTile = 2}),
            (Layout{{{6, 8}}, {}, {{0, 3}}, {{3, 6}}}));
  EXPECT_EQ(linearLayout(3, Type::Float, 63, {.descending = true}),
            (Layout{{}, {{32, 63}}, {{0, 32}}}));
  EXPECT_EQ(linearLayout(3, Type::Float, 63, {.startTile = 2, .descending = true}),
            (Layout{{{0, 32}}, {}, {{32, 63}}}));
}

}  // namespace
}  // namespace tilesim::golden
