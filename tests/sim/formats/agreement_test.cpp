// The kernels against the golden model, and the densities against their formulas.

#include <bit>
#include <cmath>
#include <numbers>

#include "ops/formats/golden_formats.hpp"
#include "sim/formats/casting.hpp"
#include "tilesim/isa/half.hpp"

namespace tilesim::test {
namespace {

using enum RoundMode;
using enum Type;

TEST(Quantise, MatchesOnEveryHalf) {
  const Bits halves = everyCode(16);
  unsigned turn = 0;
  for (const char* name : {"float16", "bfloat16", "e4m3fn", "e5m2", "e4m3fnuz", "e5m2fnuz",
                           "e2m1fn", "binary8p4se", "e=4,m=3", "e=3,m=10,subnormals=off"}) {
    const Type values = parseFloatFormat(name).fitsHalf() ? Half : Float;
    for (const RoundMode mode : kDeterministicModes) {
      EXPECT_TRUE(quantisesAsGolden(castTo(name, values, {mode, ++turn % 4 == 0}), Half, halves));
    }
  }
}

TEST(Quantise, MatchesAtEveryValueAndMidpointOfTheNamedFormats) {
  Dice dice(1);
  for (const auto& [name, format] : namedFormats()) {
    const Bits edges = edgesOf(format, dice, std::size_t{1} << 15);
    // A tile holds this many, with their results.
    constexpr std::ptrdiff_t kPiece = 50'000;
    for (auto first = edges.begin(); first != edges.end();) {
      const Bits piece(first, first + std::min(kPiece, edges.end() - first));
      first += std::ssize(piece);
      for (const RoundMode mode : kDeterministicModes) {
        ASSERT_TRUE(quantisesAsGolden(castTo(name, Float, {mode}), Float, piece)) << name;
      }
    }
    const Bits some = edgesOf(format, dice, 128);
    for (const RoundMode mode : {RN, SR}) {
      const GfloatCast cast = castTo(name, codesOf(format), {mode, dice.below(2) == 0});
      ASSERT_TRUE(quantisesAsGolden(cast, Float, some)) << name;
    }
  }
}

Descriptor anyDescriptor(Dice& dice) { return static_cast<Descriptor>(dice.below(4) == 0); }

TEST(Quantise, MatchesOnRandomFormats) {
  for (unsigned seed = 0; seed < trials(250); ++seed) {
    Dice dice(seed);
    const GfloatCast cast = anyCast(dice, {Float, Half, Half, Int8, UInt8, Int16, UInt16});
    const Type input = dice.oneOf({Float, Half});
    Bits bits = edgyBits(dice, input, 300 + dice.below(24));
    for (const std::uint64_t edge : edgesOf(cast.format(), dice, 32)) {
      bits.push_back(input == Float
                         ? edge
                         : nearestHalf(std::bit_cast<float>(static_cast<std::uint32_t>(edge))) +
                               dice.below(3) - 1);
    }
    EXPECT_TRUE(quantisesAsGolden(cast, input, bits, anyDescriptor(dice))) << "seed " << seed;
  }
}

TEST(Quantise, TakesTheCallersRandomBitsAndDrawsNothing) {
  for (unsigned seed = 0; seed < trials(200); ++seed) {
    Dice dice(seed);
    GfloatCast cast = anyCast(dice, {Float, Half, UInt8});
    if (!takesRandomBits(cast.rounding())) continue;
    Rig rig(chipOf(2));
    createParameters(rig, cast);
    const Tensor x = rig.anyTensor(dice, dice.oneOf({Float, Half}), {dice.below(99)});
    const Tensor bits = rig.anyTensor(dice, UInt32, x.shape());
    const Tensor y = cast.castNativeToGfloat(rig.graph, x, bits, rig.program);
    rig.run();
    const golden::Array given = rig.read(bits);
    EXPECT_TRUE(rig.matches(y, castInGolden(rig.chip, rig.layoutOf(y), rig.read(x), cast, &given)))
        << "seed " << seed << ": " << describe(cast, x.elementType());
  }
}

TEST(Quantise, RoundsToTheOddCode) {
  const auto toOdd = [](const char* format, const std::vector<float>& values) {
    return bitsOf(quantised(castTo(format, Float, {RO}), Float, floatBits(values)));
  };
  EXPECT_EQ(toOdd("e4m3fn", {1, 1.01F, 1.24F, -1.26F, 0x1p-149F, 0}),
            floatBits({1, 1.125, 1.125, -1.375, 0x1p-9, 0}));
  // With no fraction, 2 has the code 65.
  EXPECT_EQ(toOdd("binary8p1se", {1, 1.0000001F, 3.9F, 4.1F}), floatBits({1, 2, 2, 8}));
}

TEST(Unpack, MatchesOnRandomFormats) {
  for (unsigned seed = 0; seed < trials(100); ++seed) {
    Dice dice(seed);
    const GfloatCast cast = anyCast(dice, {Int8, UInt8, Int16, UInt16});
    Bits codes = everyCode(8);
    for (const std::uint64_t code : edgyBits(dice, cast.storageType(), 400 + dice.below(24))) {
      codes.push_back(code);
    }
    EXPECT_TRUE(unpacksAsGolden(cast, codes, anyDescriptor(dice))) << "seed " << seed;
  }
}

TEST(Unpack, IsUndoneByPackingForEveryCode) {
  for (const auto& [name, format] : namedFormats()) {
    for (const Type native : {Float, Half}) {
      if (native == Half && !format.fitsHalf()) continue;
      const GfloatCast cast({.format = format, .storage = codesOf(format), .native = native}, {RZ});
      const Bits all = everyCode(format.width());
      for (std::size_t first = 0; first < all.size(); first += 1 << 15) {
        const Bits codes(&all[first], all.data() + std::min(all.size(), first + (1 << 15)));
        ASSERT_TRUE(unpacksAsGolden(cast, codes)) << name;
        const golden::Array values = unpacked(cast, codes);
        const Bits again = bitsOf(quantised(cast, native, bitsOf(values)));
        for (std::size_t i = 0; i < codes.size(); ++i) {
          const bool bothNan =
              std::isnan(values.value(i)) &&
              std::isnan(toGolden(format).decode(static_cast<std::uint32_t>(again[i])));
          if (again[i] != codes[i] && !bothNan) FAIL() << name << ", code " << codes[i];
        }
      }
    }
  }
}

TEST(Quantise, TakesAnyViewOnAnyChip) {
  for (unsigned seed = 0; seed < trials(60); ++seed) {
    Dice dice(seed);
    Rig rig(dice.target(), anyRounding(dice));
    GfloatCast cast = anyCast(dice, {Float, Half, Int8, UInt16});
    createParameters(rig, cast);
    const Tensor x =
        dice.view(rig.anyVariable(dice, dice.oneOf({Float, Half})), Aliases::Allowed).tensor;
    const Tensor y = cast.castNativeToGfloat(rig.graph, x, rig.program);
    rig.run();
    EXPECT_TRUE(rig.matches(y, castInGolden(rig.chip, rig.layoutOf(y), rig.read(x), cast)))
        << "seed " << seed << ": " << describe(cast, x.elementType());
  }
}

TEST(Quantise, InPlaceLeavesTheRestOfTheVariable) {
  for (unsigned seed = 0; seed < trials(60); ++seed) {
    Dice dice(seed);
    Rig rig(chipOf(1, static_cast<unsigned>(1 + dice.below(8))));
    GfloatCast cast = anyCast(dice, {Float, Half});
    createParameters(rig, cast);
    const Type type = cast.storageType();
    const Tensor whole = rig.input(type, edgyBits(dice, type, 80));
    const std::size_t first = dice.below(2) * dice.below(8);
    const Tensor part = whole.slice(first, first + dice.below(64));
    cast.castNativeToGfloatInPlace(rig.graph, part, rig.program);

    golden::Array expected = rig.read(whole);
    const golden::Array results = castInGolden(rig.chip, rig.layoutOf(part), rig.read(part), cast);
    for (std::size_t i = 0; i < results.size(); ++i) expected.setBits(first + i, results.bits(i));
    rig.run();
    EXPECT_TRUE(rig.matches(whole, expected)) << "seed " << seed << ": " << describe(cast, type);
  }
}

double gaussian(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }
double logistic(double z) { return 1 / (1 + std::exp(-z)); }
double laplace(double z) { return z < 0 ? std::exp(z) / 2 : 1 - std::exp(-z) / 2; }

struct Distribution {
  Noise noise;
  double (*distribution)(double);
  bool isTruncated = false;
  bool isLogit = false;

  /// P(h < limit), for a limit between the bounds.
  double chanceBelow(double limit) const {
    const auto at = [&](double bound) {
      const double z = isLogit ? std::log(bound / (1 - bound)) : bound;
      return distribution((z - noise.offset) / noise.scale);
    };
    const double chance = at(isLogit ? limit : limit - 0.5);
    return isTruncated ? (chance - at(noise.min)) / (at(noise.max) - at(noise.min)) : chance;
  }
};

TEST(Noise, RoundsToANeighbourAsOftenAsItsFormulaSays) {
  using enum NoiseDensity;
  const std::vector<Distribution> laws = {
      {{Uniform, 0, 1, 0.1, 0.9}, [](double z) { return (z + 0.4) / 0.8; }},
      {{Normal, 0.05, 0.3, -0.4, 0.45}, gaussian},
      {{TruncatedNormal, 0.05, 0.3, -0.4, 0.45}, gaussian, true},
      {{Laplace, -0.1, 0.25, -0.4, 0.45}, laplace},
      {{TruncatedLaplace, -0.1, 0.25, -0.4, 0.45}, laplace, true},
      {{Logistic, 0.1, 0.2, -0.4, 0.45}, logistic},
      {{TruncatedLogistic, 0.1, 0.2, -0.4, 0.45}, logistic, true},
      {{LogitNormal, 0.3, 1.2, 0.1, 0.9}, gaussian, false, true},
      {{TruncatedLogitNormal, 0.3, 1.2, 0.1, 0.9}, gaussian, true, true},
      {{Bernoulli, 0, 1, 0, 0, 0.3}, [](double) { return 0.3; }},
  };
  constexpr std::size_t kSamples = 20'000;
  for (const Distribution& law : laws) {
    const GfloatCast cast = castTo("e4m3fn", UInt8, {.mode = SX, .noise = law.noise});
    for (const double t : {0.25, -0.6875}) {
      SCOPED_TRACE(describe(cast, Float) + ", t = " + std::to_string(t));
      const auto x = static_cast<float>(std::copysign(1, t) + t / 8);
      const Bits codes = bitsOf(quantised(cast, Float, Bits(kSamples, floatBits({x})[0])));
      const std::uint64_t kept = t > 0 ? 0x38 : 0xB8;
      const auto ups = static_cast<double>(std::ranges::count(codes, kept + 1));
      EXPECT_EQ(std::ranges::count(codes, kept) + std::lround(ups), kSamples);

      const double exact =
          golden::upProbability(toGolden(cast.format()), toGolden(cast.rounding()), x);
      EXPECT_NEAR(ups / kSamples, exact, 5 * std::sqrt(exact * (1 - exact) / kSamples));
      // The chip's Gaussian comes in steps of 1/32, each of which has up to 1.25% of the weight.
      EXPECT_NEAR(exact, 1 - law.chanceBelow(1 - std::abs(t)),
                  law.distribution == gaussian ? 0.0125 : 1e-4);
    }
  }
}

}  // namespace
}  // namespace tilesim::test
