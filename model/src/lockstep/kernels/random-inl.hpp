// Vector kernels for the instructions that make and shape random numbers.

#if defined(TILESIM_KERNELS_RANDOM_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILESIM_KERNELS_RANDOM_INL
#undef TILESIM_KERNELS_RANDOM_INL
#else
#define TILESIM_KERNELS_RANDOM_INL
#endif

#include "lockstep/kernels/formats-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilesim::HWY_NAMESPACE {

namespace random {

template <unsigned Registers>
HWY_INLINE void bits(const Slice& s) {
  const WideVector r0 = draw(s).r0;
  s.write(0, r0.low(), 0);
  if constexpr (Registers == 2) s.write(0, r0.high(), 1);
}

/// Adds up twelve 5-bit fields: first in pairs, then the six sums in pairs, then the last three.
HWY_INLINE FloatVector gaussian(WideVector fields) {
  const PairVector everyOther = Set(Pairs(), 0x007C'1F07'C1F0'7C1FULL);
  for (PairVector& part : fields.parts) {
    part = Add(And(part, everyOther), And(ShiftRight<5>(part), everyOther));
    part = Add(part, ShiftRight<30>(part));
  }
  const WordVector three = fields.low();
  const WordVector sum =
      And(Add(three, Add(ShiftRight<10>(three), ShiftRight<20>(three))), splat(0x3FF));
  return Mul(ConvertTo(Floats(), asSigned(Sub(sum, splat(186)))), splatFloat(1.0F / 32));
}

template <typename Format>
HWY_INLINE void gaussians(const Slice& s) {
  const DrawVector both = draw(s);
  Format::writeBits(
      s, std::array{Format::encode(gaussian(both.r0)), Format::encode(gaussian(both.r1))});
}

template <unsigned LaneBits>
HWY_INLINE void mask(const Slice& s) {
  const auto probability = asSigned(And(s.word(2), splat(kMaskProbabilityBits)));
  const auto keep = [&](WordVector field, WordVector value) HWY_ATTR {
    return IfThenElseZero(RebindMask(Words(), Lt(asSigned(field), probability)), value);
  };
  const WideVector r0 = draw(s).r0;
  const WordVector low = splat(0xFFFF);
  HWY_UNROLL(2)
  for (unsigned part = 0; part < 2; ++part) {
    const WordVector fields = part == 0 ? r0.low() : r0.high();
    const WordVector x = s.word(1, part);
    if constexpr (LaneBits == 32) {
      s.write(0, keep(And(fields, low), x), part);
    } else {
      s.write(0,
              Or(keep(And(fields, low), And(x, low)), keep(ShiftRight<16>(fields), AndNot(low, x))),
              part);
    }
  }
}

/// u / 2^16 - 1/2, exactly: u goes into the fraction of 128, whose last place is 2^-16.
HWY_INLINE FloatVector centred(WordVector u) {
  return Sub(asFloats(Or(u, asWords(splatFloat(128)))), splatFloat(128.5F));
}

/// Each half of the word is converted exactly, so that their sum is the only rounding.
HWY_INLINE WordVector symmetricFloat(WordVector u) {
  const FloatVector low = asFloats(OrAnd(asWords(splatFloat(0x1p-9F)), u, splat(0xFFFF)));
  return asWords(Add(centred(ShiftRight<16>(u)), Sub(low, splatFloat(0x1p-9F - 0x1p-33F))));
}

HWY_INLINE WordVector symmetricHalves(WordVector u) {
  const auto one = [](WordVector half)
                       HWY_ATTR { return narrow(Add(centred(half), splatFloat(0x1p-17F))); };
  return Or(one(And(u, splat(0xFFFF))), ShiftLeft<16>(one(ShiftRight<16>(u))));
}

template <auto Function>
HWY_INLINE void symmetricUniform(const Slice& s) {
  s.write(0, Function(s.word(1, 0)), 0);
  s.write(0, Function(s.word(1, 1)), 1);
}

inline void addKernels(KernelTable& table) {
  // clang-format off
  table.aux.insert(table.aux.end(), {
    {"urand32",       onAux<bits<1>>},
    {"urand64",       onAux<bits<2>>},
    {"f32v2grand",    onAux<gaussians<F32>>},
    {"f16v2grand",    onAux<gaussians<F16>>},
    {"f32v2rmask",    onAux<mask<32>>},
    {"f16v4rmask",    onAux<mask<16>>},
    {"f32v2sufromui", onAux<symmetricUniform<symmetricFloat>>},
    {"f16v4sufromui", onAux<symmetricUniform<symmetricHalves>>},
  });
  // clang-format on
}

}  // namespace random

}  // namespace tilesim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
