// Results that are written out here, many of which some other library gets wrong.

#include <bit>
#include <cmath>

#include "sim/formats/casting.hpp"
#include "tilesim/isa/half.hpp"

namespace tilesim::test {
namespace {

using enum RoundMode;
using enum Type;
using testing::HasSubstr;

constexpr float kInf = HUGE_VALF;
constexpr float kNan = NAN;
/// With subnormals, infinities and no -0: its largest value is 240.
constexpr const char* kPopfloat = "e=4,m=3,bias=7";

float floatOf(std::uint32_t bits) { return std::bit_cast<float>(bits); }

struct ValueCase {
  const char* format;
  RoundConfig rounding;
  float input;
  float result;
};

TEST(Quantise, GivesTheseValuesFromEitherTypeToEither) {
  const RoundConfig wideNoise = {.mode = SX, .noise = {{NoiseDensity::Normal, 0, 1, -0.5, 0.5}}};
  // clang-format off
  const std::vector<ValueCase> cases = {
    {kPopfloat, {RN}, 3.625F, 3.5F}, {kPopfloat, {RN}, 3.875F, 4}, {kPopfloat, {RN}, 247, 240},
    {kPopfloat, {RN}, 248, kNan}, {kPopfloat, {RA}, 3.625F, 3.75F}, {kPopfloat, {RZ}, 250, 240},
    {kPopfloat, {RZ}, 1000, kNan}, {kPopfloat, {RZ, true}, -1000, -240}, {kPopfloat, {RN}, -1e-9F, 0},
    // NaN and infinity go through.
    {kPopfloat, {RN, true}, kNan, kNan}, {kPopfloat, {RN, true}, kInf, kInf},
    {kPopfloat, {RN}, -kInf, -kInf}, {"e=4,m=3,inf=off", {RN, true}, kInf, 480},
    // A float is not rounded to half first.
    {kPopfloat, {RN}, 1.0626F, 1.125F}, {kPopfloat, {RU}, 1.0001F, 1.125F}, {kPopfloat, {RD}, 1.1249F, 1},
    // Subnormals, and what lies below them.
    {kPopfloat, {RZ}, 0, 0}, {kPopfloat, {RZ}, 0.004F, 0x1p-8F}, {kPopfloat, {RN}, 0.0012F, 0x1p-9F},
    {kPopfloat, {RU}, 1e-4F, 0x1p-9F}, {"e=4,m=3,subnormals=off", {RZ}, 0.004F, 0},
    {"e=4,m=3,subnormals=off", {RA}, 0.01F, 0}, {"e=4,m=3,subnormals=off", {RU}, 0.01F, 0},
    {"e=4,m=3,subnormals=off", {RD}, -0.01F, 0},
    // Every lane rounds alike, and exact values stay put.
    {kPopfloat, {RA}, 3.6875F, 3.75F}, {"e=3,m=10,bias=3", {RN}, 1 + 0x1p-10F, 1 + 0x1p-10F},
    {kPopfloat, wideNoise, 1, 1},
    // Without a fraction, the exponent ends up even.
    {"e=7,m=0,bias=63", {RN}, 1.5F, 2}, {"e=7,m=0,bias=63", {RN}, 3, 2},
    // Beyond half's range, and block floats.
    {"e=5,m=2,bias=15,inf=off", {RN}, 98304, 98304}, {"e=0,m=15,bias=0", {RN}, 1.5F, 1.5F},
    {"e=0,m=7,bias=0,subnormals=off", {RN}, 1.5F, 1.5F}, {"e=1,m=6,bias=0", {RN, true}, 3, 1.96875F},
    // Nothing to discard.
    {"e=8,m=23", {RN}, 5, 5}, {"e=8,m=23", {RA}, 5, 5}, {"e=8,m=23", {RZ}, 5, 5}, {"e=8,m=23", {RU}, 5, 5},
    {"e=8,m=23", {RD}, 5, 5}, {"e=8,m=23", {SR}, 5, 5}, {"e=8,m=23", {SX}, 5, 5},
    {"e4m3fn", {RN}, -1e-9F, -0.0F}, {"e4m3fnuz", {RN}, -1e-9F, 0}, {"bfloat16", {RN}, 0x1.8p-133F, 0x1p-132F},
  };
  // clang-format on
  for (const auto& [format, rounding, x, y] : cases) {
    const bool isHalf = std::isnan(x) || halfToFloat(nearestHalf(x)) == x;
    for (const Type from : {Float, Half}) {
      for (const Type to : {Float, Half}) {
        if ((from == Half && !isHalf) || (to == Half && !parseFloatFormat(format).fitsHalf()))
          continue;
        const Bits input(5, from == Half ? nearestHalf(x) : floatBits({x})[0]);
        const std::uint64_t bits = to == Half ? nearestHalf(y) : floatBits({y})[0];
        const std::uint64_t nan = to == Half ? 0x7ECE : 0x7FD9C07E;
        EXPECT_EQ(bitsOf(quantised(castTo(format, to, rounding), from, input)),
                  Bits(5, std::isnan(y) ? nan : bits))
            << x << " to " << format << ", " << describe(castTo(format, to, rounding), from);
      }
    }
  }
}

struct CodeCase {
  const char* format;
  Type storage;
  RoundConfig rounding;
  std::vector<float> inputs;
  Bits codes;
};

TEST(Quantise, GivesTheseCodes) {
  const std::vector<float> ties = {1.0625F, 1.1875F, 5 * 0x1p-10F, 15 * 0x1p-10F};
  const std::vector<float> nearTheTop = {288, 464, floatOf(0x43E80001), -kInf};
  // clang-format off
  const std::vector<CodeCase> cases = {
    {"e5m2", UInt8, {RN}, {floatOf(0x3F900008), 61439, 61440, -kNan}, {0x3D, 0x7B, 0x7C, 0xFE}},
    {"e5m2", UInt8, {RN, true}, {61440, kInf}, {0x7B, 0x7B}},
    {"e5m2", UInt8, {RZ}, {1e6, kInf}, {0x7B, 0x7C}},
    {"e5m2", UInt8, {RU}, {-1e6, 1e6}, {0xFB, 0x7C}},
    {"e4m3fn", UInt8, {RN}, nearTheTop, {0x79, 0x7E, 0x7F, 0xFF}},
    {"e4m3fn", UInt8, {RN, true}, nearTheTop, {0x79, 0x7E, 0x7E, 0xFE}},
    {"e4m3fn", UInt8, {RN}, ties, {0x38, 0x3A, 0x02, 0x08}},
    {"e4m3fn", UInt8, {RA}, ties, {0x39, 0x3A, 0x03, 0x08}},
    {"e4m3fnuz", UInt8, {RN}, {240, 248, -0.0F, kNan}, {0x7F, 0x80, 0x00, 0x80}},
    {"binary8p4se", UInt8, {RN}, {224, 240, -kInf, kNan}, {0x7E, 0x7F, 0xFF, 0x80}},
    {"binary8p3se", UInt8, {RN}, {49152}, {0x7E}},
    {"e2m1fn", UInt8, {RN}, {6, -100, -0.0F, kNan, -kNan}, {0x7, 0xF, 0x8, 0x7, 0xF}},
    {"bfloat16", UInt16, {RN}, {1, floatOf(0x00018000), floatOf(0x7F7F8000)}, {0x3F80, 2, 0x7F80}},
    // popfloat's, which are left-aligned.
    {kPopfloat, Int8, {RN}, {1, 240, kNan}, {0x38, 0x77, 0x7D}},
    {"e=2,m=1,bias=1,inf=off", Int8, {RN, true}, {6}, {0x70}},
    {"e=5,m=2,bias=15", Int8, {RN}, {1, kNan}, {0x3C, 0x7E}},
    {"e=5,m=2,bias=16,inf=off", Int8, {RN, true}, {1, 57344, kNan}, {0x40, 0x7F, 0x7F}},
    {"e=8,m=7,bias=127", Int16, {RN}, {1}, {0x3F80}},
    {"e=6,m=9,bias=31", Int16, {RN}, {1, kNan}, {0x3E00, 0x7F67}},
  };
  // clang-format on
  for (const auto& [format, storage, rounding, inputs, codes] : cases) {
    EXPECT_EQ(bitsOf(quantised(castTo(format, storage, rounding), Float, floatBits(inputs))), codes)
        << format;
  }
}

TEST(Unpack, GivesTheseValuesAtEveryLength) {
  const auto check = [](const char* format, std::uint64_t code, double value) {
    for (const Type native : {Float, Half}) {
      const GfloatCast cast({.format = parseFloatFormat(format), .storage = Int8, .native = native},
                            {});
      for (const std::size_t length : {1, 2, 3, 5}) {
        EXPECT_THAT(unpacked(cast, Bits(length, code)).value(length - 1),
                    testing::NanSensitiveDoubleEq(value))
            << format;
      }
    }
  };
  check(kPopfloat, 0x7D, kNan);
  check("e=3,m=4,bias=20", 0x31, 17 * 0x1p-21);
  check("e=4,m=3,subnormals=off", 0x08, 0x1p-6);
}

TEST(Quantise, RoundsUpThisOften) {
  struct Case {
    const char* format;
    RoundConfig rounding;
    float input;
    double above;
    double probability;
  };
  const auto sx = [](unsigned bits, std::optional<Noise> noise = {}) {
    return RoundConfig{.mode = SX, .randomBits = bits, .noise = noise};
  };
  const std::vector<Case> cases = {
      {"e4m3fn", {SR}, 1.96875F, 2, 0.75},  // The carry reaches the exponent.
      {kPopfloat, {SR}, 0x1p-11F, 0x1p-9, 0.25},
      {kPopfloat, sx(1), 1.03125F, 1.125, 0},
      {kPopfloat, sx(2), 1.03125F, 1.125, 0.25},
      {kPopfloat, sx(1, {{NoiseDensity::Uniform, 0, 0, 0, 1}}), 1.03125F, 1.125, 0},
      {kPopfloat, sx(0), 1.12F, 1.125, 0},
      {kPopfloat, sx(23, {{NoiseDensity::LogitNormal, 1, 0.5, 0, 1}}), 1.03125F, 1.125, 0.42},
      {kPopfloat, sx(23, {{NoiseDensity::Logistic, 0, 0.1, -0.5, 0.5}}), 1.046875F, 1.125, 0.223},
      // A window that cuts nothing off.
      {kPopfloat, sx(23, {{NoiseDensity::TruncatedLogitNormal, 1, 0.5, 0, 1}}), 1.03125F, 1.125,
       0.42},
  };
  constexpr std::size_t kSamples = 8192;
  for (const auto& [format, rounding, x, above, p] : cases) {
    for (const Type calculation : {Float, Half}) {
      const GfloatCast cast(
          {.format = parseFloatFormat(format), .calculation = calculation, .storage = Float},
          rounding);
      const Bits results = bitsOf(quantised(cast, Float, Bits(kSamples, floatBits({x})[0])));
      const auto ups = std::ranges::count(results, floatBits({static_cast<float>(above)})[0]);
      EXPECT_NEAR(static_cast<double>(ups) / kSamples, p, 5 * std::sqrt(p * (1 - p) / kSamples))
          << x;
    }
  }
}

TEST(FewBits, EachSchemeHasItsBias) {
  using enum FewBitScheme;
  for (const auto& [scheme, pairs] : {std::pair{Truncate, 24}, {HalfStep, 32}, {NearestEven, 30}}) {
    GfloatCast cast = castTo("e4m3fn", UInt8, {.mode = SX, .randomBits = 2, .scheme = scheme});
    // With one worker, the golden generator shows which two bits each element gets.
    Rig rig(chipOf(1, 1));
    createParameters(rig, cast);
    std::vector<float> inputs(1024);
    for (std::size_t i = 0; i < inputs.size(); ++i)
      inputs[i] = 1 + static_cast<float>(i % 16) / 128;
    const Tensor y =
        cast.castNativeToGfloat(rig.graph, rig.input(Float, floatBits(inputs)), rig.program);
    rig.run();
    const Bits codes = bitsOf(rig.read(y));
    std::map<std::pair<std::size_t, std::uint64_t>, std::uint64_t> wentUp;
    for (std::size_t i = 0; i < codes.size(); i += 2) {
      const std::uint64_t bits = rig.chip.generator(0, 0).draw().first;
      wentUp[{i % 16, bits % 4}] = codes[i] - 0x38;
      wentUp[{i % 16 + 1, (bits >> 32) % 4}] = codes[i + 1] - 0x38;
    }
    EXPECT_EQ(wentUp.size(), 64);
    EXPECT_EQ(std::ranges::count_if(wentUp, [](auto& pair) { return pair.second == 1; }), pairs);
  }
}

TEST(GfloatCast, ChoosesPopfloatsClassAndTypes) {
  using enum FormatClass;
  struct Row {
    const char* format;
    std::optional<Type> request;
    std::tuple<FormatClass, Type, Type, Type> expected;  // Calculation, native and storage.
  };
  const std::vector<Row> rows = {
      {"e=4,m=3", {}, {MinNormAlignGf8, Half, Half, Int8}},
      {"e=5,m=2", Half, {OneFiveTwoGf8, Half, Half, Int8}},
      {"e=5,m=2,bias=16,inf=off", {}, {MaxNormAlignGf8, Half, Half, Int8}},
      {"e=5,m=2,bias=15,inf=off", {}, {MaxNormAlignGf8, Float, Float, Int8}},
      {"e=4,m=7", {}, {QuantisedFp16, Half, Half, Half}},
      {"e=5,m=10", {}, {IeeeFp16, Float, Half, Half}},
      {"e=4,m=3,subnormals=off", Float, {EnableDenormGf16, Float, Half, Int8}},
      {"e=6,m=1", {}, {EnableDenormGf16, Float, Float, Int8}},
      {"e=8,m=7", {}, {Bfloat16, Float, Float, Int16}},
      {"e=6,m=9", {}, {EnableDenormGf16, Float, Float, Int16}},
      {"e=6,m=9,subnormals=off", {}, {NoDenormGf16, Float, Float, Int16}},
      {"e=8,m=10", {}, {QuantisedFp32, Float, Float, Float}},
  };
  for (const auto& [format, request, expected] : rows) {
    const GfloatCast cast({parseFloatFormat(format), request}, {.saturate = true});
    EXPECT_EQ(std::tuple(cast.formatClass(), cast.calculationType(), cast.nativeType(),
                         cast.storageType()),
              expected)
        << format;
  }
}

TEST(GfloatCast, HonoursOptionsAndDefaultsTheRest) {
  const GfloatCast usual = GfloatCast::fromOptions({{"roundMode", "RN"}});
  EXPECT_EQ(usual.format(), FloatFormat());
  EXPECT_FALSE(usual.rounding().saturate);

  const GfloatCast cast = GfloatCast::fromOptions({{"numMantissaBits", "3"},
                                                   {"numExponentBits", "4"},
                                                   {"numExponentBias", "7"},
                                                   {"roundMode", "SX"},
                                                   {"enableNanooMode", "false"},
                                                   {"srNoiseDensity", "BERNOULLI"},
                                                   {"bernoulliProb", "0"}});
  EXPECT_EQ(cast.rounding().randomBits, 10);
  EXPECT_EQ(bitsOf(quantised(cast, Float, floatBits({1.01F, 1000}))), (Bits{0x39, 0x77}));
}

TEST(GfloatCast, RefusesTheseOptions) {
  using Options = std::map<std::string, std::string>;
  const auto noise = [](const char* density, Options others) {
    others.insert({{"roundMode", "SX"}, {"srNoiseDensity", density}});
    return others;
  };
  const std::vector<std::pair<Options, const char*>> cases = {
      {{}, "roundMode must be given"},
      {{{"roundMode", "RX"}}, "unknown rounding mode"},
      {{{"roundMode", "RN"}, {"numMantisaBits", "3"}}, "numMantissaBits"},
      {{{"roundMode", "RN"}, {"numMantissaBits", "24"}}, "from 0 to 23"},
      {{{"roundMode", "RN"}, {"numExponentBits", "9"}}, "from 0 to 8"},
      {{{"roundMode", "RN"}, {"numExponentBias", "128"}}, "the bias must be"},
      {{{"roundMode", "RN"}, {"format", "e=8,m=7,bias=126"}}, "beyond float32"},
      {{{"roundMode", "RN"}, {"format", "e=8,m=7,inf=off"}}, "beyond float32"},
      {{{"roundMode", "RN"}, {"calculationType", "FP16"}}, "float16"},
      {{{"roundMode", "RN"}, {"format", "e=5,m=2,inf=off"}, {"calculationType", "FP16"}},
       "float16"},
      {{{"roundMode", "RN"}, {"format", "e=4,m=3,inf=off"}}, "must saturate"},
      {{{"roundMode", "SR"}, {"srNoiseDensity", "UNIFORM"}}, "needs the rounding mode sx"},
      {noise("UNIFORM", {{"srNoiseMax", "1.5"}}), "0 <= min <= max <= 1"},
      {noise("LOGISTIC", {{"srNoiseScale", "1"}, {"srNoiseMax", "1"}}), "-0.5 <= min"},
      {noise("NORMAL", {}), "scale must be positive"},
      {noise("BERNOULLI", {{"bernoulliProb", "nan"}}), "from 0 to 1"},
      {noise("TRUNCATED_NORMAL", {{"srNoiseScale", "0.01"}, {"srNoiseOffset", "1"}}),
       "no Gaussian"},
      {noise("TRUNCATED_NORMAL",
             {{"srNoiseScale", "1"}, {"srNoiseMin", "0.01"}, {"srNoiseMax", "0.01"}}),
       "no Gaussian"},
  };
  for (const auto& refused : cases) {
    EXPECT_THAT(errorOf([&] { GfloatCast::fromOptions(refused.first); }),
                HasSubstr(refused.second));
  }
}

TEST(GfloatCast, RefusesTheseTensorsAndLeavesTheGraph) {
  Rig rig;
  GfloatCast cast = castTo(kPopfloat, Int8);
  const Tensor x = rig.input(Float, {0, 0});
  const Tensor bytes = rig.input(UInt8, {0});
  const Tensor constant = rig.graph.addConstant(Float, {1}, 1.0);
  rig.graph.setTileMapping(constant, 0);
  const auto inPlace = [&](const Tensor& tensor) {
    return rig.refusal([&] { cast.castNativeToGfloatInPlace(rig.graph, tensor, rig.program); });
  };
  EXPECT_THAT(inPlace(x), HasSubstr("call createCastOpParamsTensor first"));
  createParameters(rig, cast);
  EXPECT_THAT(inPlace(constant), HasSubstr("constant"));
  EXPECT_THAT(inPlace(x.broadcast(2, 0)), HasSubstr("input"));
  EXPECT_THAT(inPlace(bytes), HasSubstr("uint8"));
  EXPECT_THAT(rig.refusal([&] { cast.castGfloatToNative(rig.graph, bytes, rig.program); }),
              HasSubstr("int8"));
}

TEST(GfloatCast, FollowsADescriptorThatChangesBetweenRuns) {
  Rig rig;
  GfloatCast cast = castTo(kPopfloat, Int8);
  const Tensor descriptor = rig.input(UInt32, {0});
  cast.createCastOpParamsTensor(rig.graph, rig.program, descriptor);
  const Tensor x = rig.input(Float, floatBits({1.4F}));
  const Tensor codes = cast.castNativeToGfloat(rig.graph, x, rig.program);
  const ComputeSet both = rig.graph.addComputeSet();
  const Tensor values = cast.castNativeToGfloat(rig.graph, x, both);
  const Tensor again = cast.castGfloatToNative(rig.graph, codes, both);
  rig.program.add(program::Execute{both});
  // Fraction bits, exponent bits, bias and flags, from the low end.
  for (const auto& [word, code, value] :
       {std::tuple{0x03'07'04'03U, 0x3B, 1.375}, {0x03'0F'05'02U, 0x3E, 1.5}}) {
    rig.engine().writeTensor(descriptor, std::vector{word});
    rig.run();
    EXPECT_EQ(rig.read(codes).bits(0), code);
    EXPECT_EQ(rig.read(values).value(0), value);
    EXPECT_EQ(rig.read(again).value(0), value);
  }
}

TEST(FloatFormat, HasManySpellings) {
  for (const auto& [text, same] : {std::pair{"Float8_E4M3FN", "e4m3fn"},
                                   {"float4_e2m1fn", "e2m1fn"},
                                   {"p3109_k8p4se", "binary8p4se"},
                                   {" M = 3, e=4", kPopfloat}}) {
    EXPECT_EQ(parseFloatFormat(text), parseFloatFormat(same)) << text;
  }
  EXPECT_EQ(parseFloatFormat("e=4,m=3,specials=top-code,negative-zero=on,ieee=on"),
            parseFloatFormat("e4m3fn"));
}

}  // namespace
}  // namespace tilesim::test
