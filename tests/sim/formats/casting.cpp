#include "sim/formats/casting.hpp"

#include <bit>
#include <cstdlib>
#include <numeric>

#include <fmt/core.h>

#include "ops/formats/golden_formats.hpp"

namespace tilesim::test {
namespace {

constexpr FloatMode kHostile = {.stochasticRounding = true,
                                .nanOnOverflow = true,
                                .trapInvalid = true,
                                .trapDivideByZero = true,
                                .trapOverflow = true};

testing::AssertionResult explained(testing::AssertionResult result, const std::string& what,
                                   Descriptor descriptor) {
  return result << " for " << what << (descriptor == Descriptor::RunTime ? ", at run time" : "");
}

FloatFormat anyFormat(Dice& dice) {
  if (dice.below(4) == 0) return namedFormats()[dice.below(namedFormats().size())].format;
  FloatFormat format{static_cast<unsigned>(dice.below(9)),
                     static_cast<unsigned>(dice.below(dice.oneOf({4, 4, 11, 24})))};
  const int usualBias = (1 << format.exponentBits) / 2 - 1;
  format.bias = dice.below(4) == 0 ? static_cast<int>(dice.below(256)) - 128
                                   : usualBias + dice.oneOf({0, 0, 0, 1, 1, -1, 5});
  format.subnormals = dice.below(3) != 0;
  format.specialCodes = static_cast<SpecialCodes>(dice.below(dice.oneOf({2, 2, 5})));
  format.negativeZero = dice.below(4) == 0;
  format.ieee = dice.below(4) == 0;
  return format;
}

}  // namespace

RoundConfig anyRoundConfig(Dice& dice) {
  RoundConfig rounding{static_cast<RoundMode>(dice.below(8)), dice.below(2) == 0};
  if (rounding.mode != RoundMode::SX) return rounding;
  rounding.randomBits = static_cast<unsigned>(dice.below(25));
  if (dice.below(2) == 0) {
    rounding.scheme = static_cast<FewBitScheme>(dice.below(3));
  } else {
    rounding.noise = {static_cast<NoiseDensity>(dice.below(10)), 0.1, 0.4, 0.05, 0.5, 0.3};
  }
  return rounding;
}

GfloatCast anyCast(Dice& dice, std::initializer_list<Type> storage) {
  for (;;) {
    try {
      return {{.format = anyFormat(dice),
               .storage = dice.oneOf(storage),
               .native = dice.oneOf({Type::Float, Type::Half})},
              anyRoundConfig(dice)};
    } catch (const Error&) {
      continue;
    }
  }
}

unsigned trials(unsigned usual) {
  const char* const asked = std::getenv("TILESIM_TRIALS");
  return asked != nullptr ? static_cast<unsigned>(std::stoul(asked)) : usual;
}

GfloatCast castTo(std::string_view format, Type storage, const RoundConfig& rounding) {
  return {{.format = parseFloatFormat(format), .calculation = Type::Float, .storage = storage},
          rounding};
}

Type codesOf(const FloatFormat& format) { return format.width() <= 8 ? Type::UInt8 : Type::UInt16; }

Bits everyCode(unsigned width) {
  Bits codes(std::size_t{1} << width);
  std::iota(codes.begin(), codes.end(), 0);
  return codes;
}

Bits edgesOf(const FloatFormat& format, Dice& dice, std::size_t most) {
  Bits bits = {1, 0x007FFFFF, 0x00800000, 0x7F7FFFFF, 0x7F800000, 0x7F800001, 0x7FC00000};
  const auto addAround = [&](double value) {
    const double ulp = format.quantumAt(value);
    for (const double x : {value, value + ulp / 2}) {
      const auto middle = std::bit_cast<std::uint32_t>(static_cast<float>(x));
      bits.insert(bits.end(), {middle - 1, middle, middle + 1});
    }
  };
  golden::GenericFormat plain = toGolden(format);
  plain.reserved = golden::Reserved::None;
  plain.subnormals = true;
  const std::size_t codes = std::size_t{1} << (format.width() - 1);
  for (std::size_t i = 0; i < std::min(codes, most); ++i) {
    addAround(plain.decode(static_cast<std::uint32_t>(codes <= most ? i : dice.below(codes))));
  }
  for (const double end :
       {0.0, format.quantumAt(0), format.smallestNormal() - format.quantumAt(0), format.largest(),
        format.largest() + format.quantumAt(format.largest())}) {
    addAround(end);
  }
  for (std::size_t i = 0, positives = bits.size(); i < positives; ++i) {
    bits.push_back(bits[i] ^ 0x80000000);
  }
  return bits;
}

std::string describe(const GfloatCast& cast, Type input) {
  const RoundConfig& rounding = cast.rounding();
  return fmt::format("descriptor {:08x}, {} to {}, mode {}, {} bits, scheme {}, density {}{}",
                     cast.format().descriptor(), nameOf(input), nameOf(cast.storageType()),
                     static_cast<int>(rounding.mode), rounding.randomBits,
                     static_cast<int>(rounding.scheme),
                     rounding.noise ? static_cast<int>(rounding.noise->density) : -1,
                     rounding.saturate ? ", saturating" : "");
}

golden::Array quantised(GfloatCast cast, Type input, const Bits& bits) {
  Rig rig;
  createParameters(rig, cast);
  const Tensor y = cast.castNativeToGfloat(rig.graph, rig.input(input, bits), rig.program);
  rig.run();
  return rig.read(y);
}

golden::Array unpacked(GfloatCast cast, const Bits& codes) {
  Rig rig;
  createParameters(rig, cast);
  const Tensor y =
      cast.castGfloatToNative(rig.graph, rig.input(cast.storageType(), codes), rig.program);
  rig.run();
  return rig.read(y);
}

void createParameters(Rig& rig, GfloatCast& cast, Descriptor descriptor) {
  if (descriptor == Descriptor::Constant) {
    return cast.createCastOpParamsTensor(rig.graph, rig.program);
  }
  cast.createCastOpParamsTensor(rig.graph, rig.program,
                                rig.input(Type::UInt32, {cast.format().descriptor()}));
}

testing::AssertionResult quantisesAsGolden(GfloatCast cast, Type input, const Bits& bits,
                                           Descriptor descriptor) {
  Rig rig(chipOf(1), kHostile);
  createParameters(rig, cast, descriptor);
  const Tensor x = rig.input(input, bits);
  const Tensor y = cast.castNativeToGfloat(rig.graph, x, rig.program);
  rig.run();
  const golden::Array expected = castInGolden(rig.chip, rig.layoutOf(y), rig.read(x), cast);
  return explained(rig.matches(y, expected), describe(cast, input), descriptor);
}

testing::AssertionResult unpacksAsGolden(GfloatCast cast, const Bits& codes,
                                         Descriptor descriptor) {
  Rig rig(chipOf(1), kHostile);
  createParameters(rig, cast, descriptor);
  const Tensor x = rig.input(cast.storageType(), codes);
  const Tensor y = cast.castGfloatToNative(rig.graph, x, rig.program);
  rig.run();
  const golden::Array expected =
      golden::unpack(toGolden(cast.format()), rig.read(x), inGolden(cast.nativeType()));
  return explained(rig.matches(y, expected), "unpacking " + describe(cast, cast.nativeType()),
                   descriptor);
}

}  // namespace tilesim::test
