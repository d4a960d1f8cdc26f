#include <bit>
#include <cmath>

#include <gtest/gtest.h>

#include "isa/semantics/harness.hpp"

namespace tilesim::test {
namespace {

using Outputs = std::vector<std::uint64_t>;

void expectOutputs(GeneratorState start, const Outputs& expected) {
  GeneratorState stepped = start;
  GeneratorState drawn = start;
  for (std::size_t i = 0; i < expected.size(); i += 2) {
    EXPECT_EQ(step(stepped), expected[i]);
    EXPECT_EQ(step(stepped), expected[i + 1]);
    EXPECT_EQ(draw(drawn), (Draw{expected[i], expected[i + 1]}));
  }
}

TEST(Generator, MatchesItsAuthorsReferenceCode) {
  expectOutputs({1, 2},
                {0x0000000000000003, 0x008000300000c003, 0x013840e038000363, 0xa080fed030c4c36e,
                 0x1ac0684f18388404, 0x0310283837b21945, 0x985cb1f0c150818c, 0x6db949e25db5800c});
  expectOutputs({0x0123456789abcdef, 0xfedcba9876543211},
                {0xfffffffffffffff8, 0xf77c0982a3a0a994, 0x935d5b7bcf804805, 0x682cc0dfe0ba5618,
                 0x12d675958e9ff76d, 0x3c0a1043b8e7a85f, 0x9c12502439a9e717, 0x8c739238a775eda3});
  expectOutputs({}, Outputs(4, 0));
}

constexpr std::uint32_t kFirstTooLarge = 0x7C00;
constexpr std::uint32_t kSign = 0x8000;

/// The value of a positive half, with the code of infinity standing for 65536.
float valueOf(std::uint32_t code) {
  const auto exponent = static_cast<int>(code >> 10);
  const auto fraction = static_cast<float>(code % 1024);
  return exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
}

/// Each midpoint between halves and each half, with the floats on either side, from `code` up to
/// the next half.
std::array<float, 6> probesAbove(std::uint32_t code) {
  const float low = valueOf(code);
  const float high = valueOf(code + 1);
  const float middle = (low + high) / 2;
  return {low,    std::nextafter(low, high),    std::nextafter(middle, low),
          middle, std::nextafter(middle, high), std::nextafter(high, low)};
}

/// Runs one instruction from $a4 onwards to $a0 onwards, many times.
class Conversion {
 public:
  Conversion(const std::string& code, const std::string& state)
      : harness_(state), bundle_(bundlesOf(code).at(0)) {}

  /// The result and the flags.
  std::pair<std::uint32_t, FpFlags> operator()(std::uint32_t bits) {
    harness_[reg::a(4)] = bits;
    harness_[reg::kFpStatus] = 0;
    harness_.step(bundle_);
    return {harness_[reg::a(0)], harness_[reg::kFpStatus]};
  }

 private:
  Harness harness_;
  Bundle bundle_;
};

RoundingResult saturated(std::uint32_t code, std::uint32_t sign) {
  if (code == kFirstTooLarge) return {sign | (code - 1), kOverflow};
  return {sign | code};
}

TEST(HalfToFloat, IsExactForEveryHalf) {
  Conversion widen("f16tof32 $a0, $a4", "");
  for (std::uint32_t half = 0; half <= 0xFFFF; ++half) {
    const std::uint32_t code = half & ~kSign;
    const bool nan = code > kFirstTooLarge;
    const float magnitude = code == kFirstTooLarge ? INFINITY : valueOf(code);
    const std::uint32_t bits = std::bit_cast<std::uint32_t>(magnitude) | (half & kSign) << 16;
    const FpFlags flags = nan && code < 0x7E00 ? kInvalid : 0;
    ASSERT_EQ(widen(half), std::pair(nan ? 0x7FD9C07E : bits, flags)) << half;
  }
}

TEST(FloatToHalf, RoundsToNearestEvenAroundEveryHalfAndMidpoint) {
  Conversion narrow("f32tof16 $a0, $a4", "");
  for (std::uint32_t code = 0; code < kFirstTooLarge; ++code) {
    const std::array nearest{code, code, code, code + code % 2, code + 1, code + 1};
    const std::array<float, 6> probes = probesAbove(code);
    for (const std::uint32_t sign : {0U, kSign}) {
      for (std::size_t i = 0; i < probes.size(); ++i) {
        const float x = sign == 0 ? probes[i] : -probes[i];
        const RoundingResult expected = saturated(nearest[i], sign);
        const auto bothHalves = static_cast<std::uint32_t>(expected.halves * 0x10001);
        ASSERT_EQ(narrow(std::bit_cast<std::uint32_t>(x)), std::pair(bothHalves, expected.flags))
            << x;
        ASSERT_EQ(nearestHalf(x), sign | nearest[i]) << x;
      }
    }
  }
}

/// Rounds `x` in one lane, whose 24 bits of noise are `noise`. All the draw's other bits are set.
RoundingResult roundWithNoise(float x, unsigned lane, std::uint64_t noise) {
  RoundingRequest request{.lanes = 4, .stochastic = true};
  request.values.at(lane) = x;
  const Draw bits{~((~noise & 0xFFFF) << 16 * lane), ~((~noise >> 16 & 0xFF) << 8 * lane)};
  const RoundingResult result = roundToHalves(request, bits);
  return {std::rotr(result.halves, static_cast<int>(16 * lane)), result.flags};
}

// The noise counts in steps of the float's last place, and x goes up when the two together reach
// the next half. So it is enough to try the noise on either side of that point, and at its ends.
TEST(FloatToHalf, RoundsStochasticallyAroundEveryHalfAndMidpoint) {
  for (std::uint32_t code = 0; code < kFirstTooLarge; ++code) {
    for (const float x : probesAbove(code)) {
      const bool tiny = x < 0x1p-25F;  // Always zero.
      const double lastPlace = std::ldexp(1, (tiny ? -25 : std::ilogb(x)) - 23);
      const auto span = static_cast<std::uint64_t>((valueOf(code + 1) - valueOf(code)) / lastPlace);
      const auto gap =
          tiny ? span : static_cast<std::uint64_t>((valueOf(code + 1) - x) / lastPlace);
      for (const std::uint64_t noise : {std::uint64_t{0}, gap - 1, gap, std::uint64_t{0xFFFFFF}}) {
        const std::uint32_t expected = noise % span >= gap ? code + 1 : code;
        const unsigned lane = code % 4;
        ASSERT_EQ(roundWithNoise(x, lane, noise), saturated(expected, 0)) << x << ' ' << noise;
        ASSERT_EQ(roundWithNoise(-x, 3 - lane, noise), saturated(expected, kSign))
            << x << ' ' << noise;
      }
    }
  }
}

TEST(HalfFunctions, AreCorrectlyRoundedForEveryHalf) {
  using Function = long double (*)(long double);
  const std::vector<std::pair<std::string, Function>> functions{
      {"exp", expl},   {"exp2", exp2l},
      {"ln", logl},    {"log2", log2l},
      {"tanh", tanhl}, {"sigm", [](long double x) { return 1 / (1 + std::exp(-x)); }}};
  for (const auto& [name, function] : functions) {
    Conversion compute("f16v2" + name + " $a0, $a4", "");
    for (std::uint32_t half = 0; half <= 0xFFFF; ++half) {
      const long double exact = function(halfToFloat(static_cast<HalfBits>(half)));
      const bool ordinary = (half & ~kSign) < kFirstTooLarge && std::abs(exact) <= kHalfMax;
      if (!ordinary) continue;
      ASSERT_EQ(compute(half).first & 0xFFFF, nearestHalf(static_cast<double>(exact)))
          << name << ' ' << half;
    }
  }
}

}  // namespace
}  // namespace tilesim::test
