// The slots that each loop takes. docs/reference/formats.md sets these figures beside popfloat's.

#include <fmt/core.h>

#include "sim/formats/casting.hpp"

namespace tilesim::test {
namespace {

using enum RoundMode;
using enum Type;

/// Slots for four elements in a step of the cast, from the cycles that more elements add.
std::uint64_t slotsFor(GfloatCast cast, Type input, std::string_view step) {
  const auto cycles = [&](std::size_t passes) {
    Rig rig;
    createParameters(rig, cast);
    const Tensor x = rig.input(input, Bits(passes * 4 * Target().workers));
    if (step == "unpack") {
      cast.castGfloatToNative(rig.graph, x, rig.program);
    } else {
      cast.castNativeToGfloat(rig.graph, x, rig.program);
    }
    for (const StepStatistics& statistics : rig.run().steps) {
      if (statistics.name == step && statistics.phase == Phase::Compute) return statistics.cycles;
    }
    throw Error(fmt::format("there is no step {}", step));
  };
  return (cycles(3) - cycles(2)) / Target().workers;
}

TEST(Slots, OfTheStandardFormats) {
  for (const char* format : {"e4m3fn", "e5m2"}) {
    EXPECT_LE(slotsFor(castTo(format, Float, {RN}), Float, "quantise"), 2 * 10);
    EXPECT_LE(slotsFor(castTo(format, Float, {SR}), Float, "quantise"), 2 * 16);
    EXPECT_LE(slotsFor(castTo(format, UInt8), Float, "quantise/pack"), 14);
  }
  // One step both rounds and packs.
  EXPECT_LE(slotsFor(castTo("bfloat16", UInt16), Float, "quantise"), 4 * 5);
  EXPECT_THROW(slotsFor(castTo("bfloat16", UInt16), Float, "quantise/pack"), Error);
}

struct Kind {
  const char* format;
  Type from;
  Type to;
  std::array<std::uint64_t, 7> slots;
  std::array<std::uint64_t, 7> saturating;
};

TEST(Slots, OfEachMode) {
  constexpr std::array kModes = {RZ, RA, RN, RU, RD, SR, SX};
  const std::vector<Kind> kinds = {
      {"e=6,m=9", Float, Float, {38, 38, 38, 44, 44, 46, 54}, {34, 34, 34, 40, 40, 44, 52}},
      {"e=5,m=10", Float, Half, {42, 48, 42, 58, 58, 54, 68}, {40, 46, 40, 54, 54, 52, 66}},
      {"e=4,m=3", Float, Float, {28, 34, 28, 44, 44, 40, 54}, {26, 32, 26, 40, 40, 38, 52}},
      {"e=4,m=3", Half, Half, {22, 19, 18, 22, 22, 60, 74}, {21, 18, 17, 21, 21, 58, 72}},
  };
  for (const auto& [format, from, to, slots, saturating] : kinds) {
    for (std::size_t i = 0; i < kModes.size(); ++i) {
      for (const bool saturates : {false, true}) {
        const GfloatCast cast = castTo(format, to, {kModes[i], saturates});
        EXPECT_EQ(slotsFor(cast, from, "quantise"), saturates ? saturating[i] : slots[i])
            << describe(cast, from);
      }
    }
  }
  EXPECT_EQ(slotsFor(castTo("e=6,m=15", Float, {SR}), Float, "quantise"), 56);
}

TEST(Slots, OfEachDensity) {
  using enum NoiseDensity;
  // No Gaussian falls outside these windows.
  for (const auto& [density, slots] : {std::pair{Uniform, 66},
                                       {Normal, 64},
                                       {TruncatedNormal, 82},
                                       {Laplace, 108},
                                       {TruncatedLaplace, 108},
                                       {Logistic, 110},
                                       {TruncatedLogistic, 110},
                                       {LogitNormal, 88},
                                       {TruncatedLogitNormal, 106},
                                       {Bernoulli, 48}}) {
    const Noise noise = {density, density == TruncatedLogitNormal ? -1 : 0.25, 0.01, 0, 0.5};
    EXPECT_EQ(slotsFor(castTo("e=6,m=9", Float, {.mode = SX, .noise = noise}), Float, "quantise"),
              slots);
  }
}

TEST(Slots, OfPackingAndUnpacking) {
  struct Row {
    const char* format;
    Type values;
    Type codes;
    std::uint64_t pack;
    std::uint64_t unpack;
  };
  const std::vector<Row> rows = {
      {"e=8,m=7", Float, Int16, 4, 4},
      {"e=6,m=9,subnormals=off", Float, Int16, 24, 28},
      {"e=6,m=9", Float, Int16, 30, 34},
      {"e=6,m=1", Float, Int8, 30, 34},
      {"e=5,m=2", Half, Int8, 5, 7},
      {"e=4,m=3", Half, Int8, 11, 16},
      {"e=4,m=3,subnormals=off", Half, Int8, 11, 18},
      {"e=5,m=2,bias=16,inf=off", Half, Int8, 9, 9},
  };
  for (const auto& [format, values, codes, pack, unpack] : rows) {
    const GfloatCast cast({.format = parseFloatFormat(format), .storage = codes, .native = values},
                          {RZ, true});
    EXPECT_EQ(slotsFor(cast, values, "quantise/pack"), pack) << format;
    EXPECT_EQ(slotsFor(cast, codes, "unpack"), unpack) << format;
  }
}

}  // namespace
}  // namespace tilesim::test
