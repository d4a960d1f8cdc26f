#include "tilesim/golden/elementwise.hpp"

#include <numeric>

#include <gtest/gtest.h>

#include "codelets/golden/arrays.hpp"

namespace tilesim::golden {
namespace {

constexpr std::uint8_t kF143 = 0x80;
constexpr std::uint8_t kF152 = 0x00;

std::uint64_t filled(Type type, long double value, std::uint8_t metadata = 0) {
  return fill(Chip(kNearest), type, {3}, value, metadata).bits(2);
}

Array castOn(const Parameters& parameters, const Array& source, Type type,
             std::uint8_t metadata = 0) {
  Chip chip(parameters);
  return cast(chip, onTileZero(source.size()), source, type, metadata);
}

Bits castValues(Type from, const Values& values, Type to, std::uint8_t metadata = 0) {
  return bitsOf(castOn(kNearest, fromValues(from, values), to, metadata));
}

TEST(Array, IsLittleEndian) {
  const Array array = fromBits(Type::Int16, {0x0102, 0xFFFE});
  EXPECT_EQ(array.bytes()[0], std::byte{2});
  EXPECT_EQ(array.bytes()[1], std::byte{1});
  EXPECT_EQ(valuesOf(array), (Values{258, -2}));
}

TEST(Fill, KeepsEveryBitOfAnInteger) {
  EXPECT_EQ(filled(Type::Bool, 1), 1);
  EXPECT_EQ(filled(Type::Char, -128), 0x80);
  EXPECT_EQ(filled(Type::UInt16, 65535), 0xFFFF);
  EXPECT_EQ(filled(Type::Int32, -2), 0xFFFFFFFE);
  EXPECT_EQ(filled(Type::Int64, -0x7FFFFFFFFFFFFFFF), 0x8000000000000001);
  EXPECT_EQ(filled(Type::UInt64, 0xFFFFFFFFFFFFFFFD), 0xFFFFFFFFFFFFFFFD);
}

TEST(Fill, RoundsARealOnceByIeeeRules) {
  EXPECT_EQ(filled(Type::Float, 0.1), 0x3DCCCCCD);
  EXPECT_EQ(filled(Type::Float, 0x1000001000000001), 0x5D800001);  // A tie once it is a double.
  EXPECT_EQ(filled(Type::Float, 0x1p-149), 1);
  EXPECT_EQ(filled(Type::Half, 1 + 0x1p-11 + 0x1p-40), 0x3C01);  // A tie once it is a float.
  EXPECT_EQ(filled(Type::Half, -0.0), 0x8000);
  EXPECT_EQ(filled(Type::Half, 65520), 0x7C00);
  EXPECT_EQ(filled(Type::Half, -kInf), 0xFC00);
  EXPECT_EQ(filled(Type::Half, kNan), kHalfNan);
}

TEST(Fill, ScalesAQuarterAndRoundsItOnce) {
  EXPECT_EQ(filled(Type::Quarter, 8.50390625, kF143), 0x59);
  EXPECT_EQ(filled(Type::Quarter, 131072, kF143 | 10), 0x78);
  EXPECT_EQ(filled(Type::Quarter, -0x1p-32, kF152 | 0x20), 0xC0);
  EXPECT_EQ(filled(Type::Quarter, -0.0, kF152), 0);
}

TEST(Cast, TakesEveryFiniteHalfToFloatAndBack) {
  for (const std::uint64_t sign : {0x0000, 0x8000}) {
    Bits codes(0x7C00);
    std::iota(codes.begin(), codes.end(), sign);
    const Array floats = castOn(kNearest, fromBits(Type::Half, codes), Type::Float);
    EXPECT_EQ(floats.bits(0), sign << 16);
    EXPECT_EQ(floats.bits(1), sign << 16 | 0x33800000);
    EXPECT_EQ(floats.bits(0x7BFF), sign << 16 | 0x477FE000);
    EXPECT_EQ(bitsOf(castOn(kNearest, floats, Type::Half)), codes);
    Chip chip = seededChip(kStochastic);
    EXPECT_EQ(bitsOf(cast(chip, onTileZero(codes.size()), floats, Type::Half)), codes);
  }
}

TEST(Cast, RoundsToHalfWithTiesToEven) {
  EXPECT_EQ(
      castValues(Type::Float, {2049, 2051, -2049.25, 0x1p-25, 0x1.8p-24, -0x1p-26}, Type::Half),
      (Bits{0x6800, 0x6802, 0xE801, 0x0000, 0x0002, 0x8000}));
  EXPECT_EQ(castValues(Type::Int32, {2051, -70000}, Type::Half), (Bits{0x6802, 0xFBFF}));
  EXPECT_EQ(castValues(Type::UInt32, {16777217, 4294967295}, Type::Float),
            (Bits{0x4B800000, 0x4F800000}));
}

TEST(Cast, NeverMakesAHalfInfinity) {
  const Array floats = fromValues(Type::Float, {65519, 65520, -1e6, kInf, kNan});
  EXPECT_EQ(bitsOf(castOn(kNearest, floats, Type::Half)),
            (Bits{0x7BFF, 0x7BFF, 0xFBFF, kHalfNan, kHalfNan}));
  EXPECT_EQ(bitsOf(castOn(kNanOnOverflow, floats, Type::Half)),
            (Bits{0x7BFF, kHalfNan, kHalfNan, kHalfNan, kHalfNan}));
  const Array halves = fromBits(Type::Half, {0xFC00, 0xFC01});
  EXPECT_EQ(bitsOf(castOn(kNearest, halves, Type::Float)), (Bits{0xFF800000, kFloatNan}));
  EXPECT_EQ(castOn(kNearest, halves, Type::Half), halves);
}

Bits roundedWith(const Generator& state, const Values& floats) {
  Chip chip(kStochastic);
  chip.generator(0, 0) = state;
  return bitsOf(cast(chip, onTileZero(4), fromValues(Type::Float, floats), Type::Half));
}

TEST(Cast, GivesEachLaneItsOwnNoise) {
  const double x = 1 + 0x1p-12;  // 0x800 of 0x2000 above 1, so noise of 0x1800 carries.
  EXPECT_EQ(roundedWith(aboutToDraw(0xF7FF'1800'17FF'1800), {x, x, -x, x}),
            (Bits{0x3C01, 0x3C00, 0xBC01, 0x3C00}));
  // This state draws 3 and then 0x...0000C003, so the noise is 0x030003, 0xC00000, 0 and 0.
  EXPECT_EQ(roundedWith({1, 2}, {0x1.F9FFFAp-25, 0x1p-25, 0x1.FFFFFEp-25, 0}), (Bits{1, 1, 0, 0}));
  EXPECT_EQ(roundedWith({1, 2}, {0x1.F9FFF8p-25, -0x1.FFFFFEp-26, 0, 0}), (Bits{0, 0x8000, 0, 0}));
}

TEST(Cast, DrawsOnceAGrainOnTheWayToHalf) {
  const auto draws = [](const Parameters& parameters, Type from, std::size_t count, Type to) {
    return drawsOf(parameters,
                   [&](Chip& chip) { cast(chip, onTileZero(count), Array(from, {count}), to); });
  };
  EXPECT_EQ(draws(kStochastic, Type::Float, 12, Type::Half), (Counts{3, 0, 0, 0, 0, 0}));
  EXPECT_EQ(draws(kStochastic, Type::Float, 13, Type::Half), (Counts{1, 1, 1, 1, 0, 0}));
  EXPECT_EQ(draws(kStochastic, Type::Float, 28, Type::Half), (Counts{2, 1, 1, 1, 1, 1}));
  EXPECT_EQ(draws(kStochastic, Type::Int8, 9, Type::Half), (Counts{1, 1, 1, 0, 0, 0}));
  EXPECT_EQ(draws({1, 2, true}, Type::Float, 5, Type::Half), (Counts{1, 1}));
  const Counts none(6, 0);
  EXPECT_EQ(draws(kNearest, Type::Float, 28, Type::Half), none);
  EXPECT_EQ(draws(kStochastic, Type::Half, 28, Type::Half), none);
  EXPECT_EQ(draws(kStochastic, Type::Quarter, 28, Type::Half), none);
  EXPECT_EQ(draws(kStochastic, Type::Float, 28, Type::Quarter), none);
}

TEST(Cast, TruncatesAndClampsRealsButWrapsIntegers) {
  EXPECT_EQ(castValues(Type::Half, {2.75, -2.75, 300, -kInf, kNan}, Type::Int8),
            (Bits{2, 0xFE, 0x7F, 0x80, 0}));
  EXPECT_EQ(castValues(Type::Float, {-0.5, -3, 0x1p32}, Type::UInt32), (Bits{0, 0, 0xFFFFFFFF}));
  EXPECT_EQ(castValues(Type::Float, {0x1p31, -0x1p40}, Type::Int32),
            (Bits{0x7FFFFFFF, 0x80000000}));
  EXPECT_EQ(castValues(Type::Int32, {300, -129}, Type::UInt8), (Bits{44, 127}));
  EXPECT_EQ(castValues(Type::Char, {-1}, Type::UInt64), Bits{0xFFFFFFFFFFFFFFFF});
  EXPECT_EQ(castValues(Type::UInt16, {65535}, Type::Int64), Bits{65535});
  EXPECT_EQ(castOn(kNearest, fromBits(Type::Int64, {0x8000000000000001}), Type::UInt64).bits(0),
            0x8000000000000001);
}

TEST(Cast, TakesWhatIsNotZeroToTrue) {
  EXPECT_EQ(castValues(Type::Float, {0.25, -0.0, kNan, 0x1p-127}, Type::Bool), (Bits{1, 0, 1, 0}));
  EXPECT_EQ(castValues(Type::Int8, {0, -2}, Type::Bool), (Bits{0, 1}));
  EXPECT_EQ(castValues(Type::Int32, {256}, Type::Bool), Bits{1});
  EXPECT_EQ(castValues(Type::Bool, {0, 1}, Type::Half), (Bits{0, 0x3C00}));
}

TEST(Cast, DecodesQuarters) {
  const Bits codes{0x01, 0x40, 0x7F, 0xFF};
  const auto decoded = [&](std::uint8_t metadata, Type type) {
    return valuesOf(castOn(kNearest, fromBits(Type::Quarter, codes, metadata), type));
  };
  EXPECT_EQ(decoded(kF143, Type::Float), (Values{0x1p-10, 1, 240, -240}));
  EXPECT_EQ(decoded(kF152, Type::Half), (Values{0x1p-17, 1, 57344, -57344}));
  EXPECT_EQ(decoded(kF152 | 1, Type::Half), (Values{0x1p-16, 2, 65504, -65504}));
  EXPECT_EQ(decoded(kF143 | 0x3F, Type::UInt8), (Values{0, 0, 120, 0}));
  EXPECT_EQ(castOn(kNearest, fromBits(Type::Quarter, {0x80}), Type::Float).bits(0), kFloatNan);
}

TEST(Cast, EncodesQuarters) {
  const Array floats = fromValues(Type::Float, {8.50390625, 8.5, -0x1p-11, 247, -248, kInf, kNan});
  EXPECT_EQ(bitsOf(castOn(kNearest, floats, Type::Quarter, kF143)),
            (Bits{0x59, 0x58, 0x00, 0x7F, 0xFF, 0x80, 0x80}));
  EXPECT_EQ(bitsOf(castOn(kNanOnOverflow, floats, Type::Quarter, kF143)),
            (Bits{0x59, 0x58, 0x00, 0x7F, 0x80, 0x80, 0x80}));
  const Array quarters = fromBits(Type::Quarter, {0x41, 0x43, 0x80}, kF143);  // 1.125, 1.375, NaN
  EXPECT_EQ(bitsOf(castOn(kNearest, quarters, Type::Quarter, kF152 | 1)), (Bits{0x3C, 0x3E, 0x80}));
}

using Binary = Array (*)(Chip&, const Layout&, const Array&, const Array&);

Bits computed(Binary operation, Type type, const Values& x, const Values& y) {
  Chip chip(kNearest);
  return bitsOf(operation(chip, onTileZero(x.size()), fromValues(type, x), fromValues(type, y)));
}

TEST(Arithmetic, FlushesFloatSubnormalsAndFixesNans) {
  EXPECT_EQ(computed(add, Type::Float, {1, 0x1p-127, kInf}, {0x1.8p-23, 0x1p-126, -kInf}),
            (Bits{0x3F800002, 0x00800000, kFloatNan}));
  EXPECT_EQ(computed(multiply, Type::Float, {-0x1p-126, 0x1p127, 0x1p-126}, {0.5, 2, 1 - 0x1p-24}),
            (Bits{0x80000000, 0x7F800000, 0x00800000}));
}

TEST(Arithmetic, SaturatesHalvesAndWrapsIntegers) {
  EXPECT_EQ(computed(subtract, Type::Half, {3, -65504, kInf, 0x1p-14}, {1, 16, 1, 0x1p-24}),
            (Bits{0x4000, 0xFBFF, kHalfNan, 0x03FF}));
  EXPECT_EQ(computed(add, Type::Int32, {0x7FFFFFFF}, {1}), Bits{0x80000000});
  EXPECT_EQ(computed(subtract, Type::Int32, {1}, {3}), Bits{0xFFFFFFFE});
  EXPECT_EQ(computed(multiply, Type::Int32, {0x7FFFFFFF, -3}, {0x7FFFFFFF, 5}),
            (Bits{1, 0xFFFFFFF1}));
}

TEST(Arithmetic, BroadcastsBothOperandsAndDrawsByTheResult) {
  const Array column = shaped(Type::Half, {3, 1}, {10, 20, 30});
  const Array rows = shaped(Type::Half, {2, 1, 3}, {1, 2, 3, 4, 5, 6});
  const Counts draws = drawsOf(kStochastic, [&](Chip& chip) {
    EXPECT_EQ(subtract(chip, onTileZero(18), column, rows),
              shaped(Type::Half, {2, 3, 3},
                     {9, 8, 7, 19, 18, 17, 29, 28, 27, 6, 5, 4, 16, 15, 14, 26, 25, 24}));
    EXPECT_EQ(add(chip, {}, column, Array(Type::Half, {0})).shape(), (Shape{3, 0}));
  });
  EXPECT_EQ(draws, (Counts{1, 1, 1, 1, 1, 0}));
}

TEST(Exp, IsCorrectlyRounded) {
  // e^(2^-24) lies 2^-49 above a tie, and e^(-2^-25) 2^-51 above one.
  const Array floats = fromValues(Type::Float, {1, 0x1p-24, -0x1p-25, 89, -88, -kInf, kNan});
  EXPECT_EQ(bitsOf(exp(Chip(kNearest), floats)),
            (Bits{0x402DF854, 0x3F800001, 0x3F800000, 0x7F800000, 0, 0, kFloatNan}));
  const Array halves = fromValues(Type::Half, {1, -17, 65504, -kInf, kNan});
  EXPECT_EQ(bitsOf(exp(Chip(kStochastic), halves)), (Bits{0x4170, 1, 0x7BFF, kHalfNan, kHalfNan}));
  EXPECT_EQ(exp(Chip(kNanOnOverflow), halves).bits(2), kHalfNan);
}

TEST(Clamp, FollowsTheChipsRule) {
  const auto clamped = [](Type type, const Values& x, double low, double high) {
    return bitsOf(clamp(fromValues(type, x), shaped(type, {}, {low}), shaped(type, {1}, {high})));
  };
  EXPECT_EQ(clamped(Type::Half, {-kInf, -0.0, 0.5, kInf, kNan}, 0, 1),
            (Bits{0, 0, 0x3800, 0x3C00, kHalfNan}));
  EXPECT_EQ(clamped(Type::Float, {0x1p-127, -0.0}, -0.0, 1), (Bits{0, 0x80000000}));
  EXPECT_EQ(clamped(Type::Float, {5}, kNan, 1), Bits{kFloatNan});
  EXPECT_EQ(clamped(Type::Int32, {-5, 0, 9}, -1, 7), (Bits{0xFFFFFFFF, 0, 7}));
  EXPECT_EQ(clamped(Type::Int32, {1, 2}, 7, 1), (Bits{7, 1}));
}

}  // namespace
}  // namespace tilesim::golden
