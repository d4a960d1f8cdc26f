// Moves floating-point lanes in and out of registers, by the rules for ordinary values.
// A "lane" here is an element of an operand; each is a vector, across the tiles.

#if defined(TILESIM_KERNELS_FORMATS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILESIM_KERNELS_FORMATS_INL
#undef TILESIM_KERNELS_FORMATS_INL
#else
#define TILESIM_KERNELS_FORMATS_INL
#endif

#include "lockstep/kernels/generator-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilesim::HWY_NAMESPACE {

using FloatVector = Vec<Floats>;

template <unsigned Count>
using FloatLanes = std::array<FloatVector, Count>;

HWY_INLINE FloatVector asFloats(WordVector words) { return BitCast(Floats(), words); }
HWY_INLINE FloatVector splatFloat(float value) { return Set(Floats(), value); }
HWY_INLINE WordVector magnitudeBits(FloatVector x) { return And(asWords(x), splat(0x7FFFFFFF)); }

HWY_INLINE FloatVector flush(FloatVector x) {
#if HWY_TARGET == HWY_AVX3  // Half as many instructions as the compiler finds.
  const __m512i bits = asWords(x).raw;
  const __mmask16 isTiny = _mm512_testn_epi32_mask(bits, splat(0x7F800000).raw);
  return asFloats(WordVector{_mm512_mask_and_epi32(bits, isTiny, bits, splat(0x80000000).raw)});
#else
  const WordMask isTiny = Eq(And(asWords(x), splat(0x7F800000)), splat(0));
  return asFloats(AndNot(ShiftRight<1>(VecFromMask(Words(), isTiny)), asWords(x)));
#endif
}

/// Whether any active value is a NaN, or has a magnitude above the limit.
template <std::size_t Count>
HWY_INLINE bool anyBeyond(const Slice& s, const std::array<FloatVector, Count>& values,
                          float limit) {
  WordVector largest = magnitudeBits(values[0]);
  for (unsigned i = 1; i < Count; ++i) largest = Max(largest, magnitudeBits(values[i]));
  return s.any(RebindMask(Words(), Gt(asSigned(largest), asSigned(asWords(splatFloat(limit))))));
}

inline constexpr float kFloatMax = std::numeric_limits<float>::max();
inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

/// The half code of x, which is in range, after adding `carry(kept, below)` under its last place.
/// `kept` is the significand without the bits to drop, and `below` is the mask of those.
template <typename Carry>
HWY_INLINE WordVector narrowBy(FloatVector x, Carry carry) {
  const WordVector exponent = ShiftRight<23>(magnitudeBits(x));
  const WordVector significand = OrAnd(splat(1U << 23), asWords(x), splat((1U << 23) - 1));
  // 113 is the exponent field of the smallest normal half. Past 25 bits nothing is left.
  const WordVector dropped = Sub(splat(126), Min(Max(exponent, splat(100)), splat(113)));
  const WordVector below = Sub(Shl(splat(1), dropped), splat(1));
  const WordVector rounded =
      Shr(Add(significand, carry(Shr(significand, dropped), below)), dropped);
  const WordVector code = Add(ShiftLeft<10>(Sub(Max(exponent, splat(113)), splat(113))), rounded);
  return OrAnd(code, ShiftRight<16>(asWords(x)), splat(0x8000));
}

HWY_INLINE WordVector narrowStochastically(FloatVector x, WordVector noise) {
  return narrowBy(
      x, [noise](WordVector /*kept*/, WordVector below) HWY_ATTR { return And(noise, below); });
}

// Highway's own half conversions are exact only where the host has instructions for them.
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2

using Shorts = Rebind<std::uint16_t, Words>;
using Halves = Rebind<hwy::float16_t, Words>;

HWY_INLINE FloatVector widen(WordVector lowHalves) {
  return PromoteTo(Floats(), BitCast(Halves(), TruncateTo(Shorts(), lowHalves)));
}

HWY_INLINE WordVector narrow(FloatVector x) {
  return PromoteTo(Words(), BitCast(Shorts(), DemoteTo(Halves(), x)));
}

#else

HWY_INLINE FloatVector widen(WordVector lowHalves) {
  const WordVector magnitude = And(lowHalves, splat(0x7FFF));
  const WordVector rebias =
      IfThenElse(Lt(magnitude, splat(0x7C00)), splat(112U << 23), splat(224U << 23));
  const FloatVector subnormal = Mul(ConvertTo(Floats(), asSigned(magnitude)), splatFloat(0x1p-24F));
  const WordVector bits = IfThenElse(Lt(magnitude, splat(0x400)), asWords(subnormal),
                                     Add(ShiftLeft<13>(magnitude), rebias));
  return asFloats(OrAnd(bits, ShiftLeft<16>(lowHalves), splat(0x80000000)));
}

HWY_INLINE WordVector narrow(FloatVector x) {
  const FloatVector infinite = splatFloat(0x1p16F);  // It comes out with the code of infinity.
  return narrowBy(Min(Max(x, Neg(infinite)), infinite),
                  [](WordVector kept, WordVector below)
                      HWY_ATTR { return Add(ShiftRight<1>(below), And(kept, splat(1))); });
}

#endif

struct F32 {
  static constexpr unsigned kBits = 32;
  static constexpr float kMax = kFloatMax;

  static HWY_INLINE FloatVector read(const Slice& s, unsigned index, unsigned lane) {
    return flush(asFloats(s.word(index, s.operand(index).broadcast == Broadcast::None ? lane : 0)));
  }

  template <std::size_t Count>
  static HWY_INLINE void writeBits(const Slice& s, const std::array<WordVector, Count>& lanes) {
    for (unsigned lane = 0; lane < Count; ++lane) s.write(0, lanes[lane], lane);
  }
  static HWY_INLINE WordVector encode(FloatVector exact) { return asWords(exact); }

  template <std::size_t Count>
  static HWY_INLINE bool writeRounded(const Slice& s,
                                      const std::array<FloatVector, Count>& values) {
    if (anyBeyond(s, values, kMax)) return false;
    for (unsigned lane = 0; lane < Count; ++lane) s.write(0, asWords(flush(values[lane])), lane);
    return true;
  }
};

struct F16 {
  static constexpr unsigned kBits = 16;
  static constexpr float kMax = kHalfMax;

  static HWY_INLINE FloatVector read(const Slice& s, unsigned index, unsigned lane) {
    const Broadcast broadcast = s.operand(index).broadcast;
    if (broadcast != Broadcast::None) lane = broadcast == Broadcast::Upper ? 1 : 0;
    const WordVector word = s.word(index, lane / 2);
    return widen(lane % 2 == 0 ? word : ShiftRight<16>(word));
  }

  /// A single lane goes to both halves.
  template <std::size_t Count>
  static HWY_INLINE void writeBits(const Slice& s, const std::array<WordVector, Count>& lanes) {
    for (unsigned lane = 0; lane < Count; lane += 2) {
      s.write(0, Or(lanes[lane], ShiftLeft<16>(lanes[(lane + 1) % Count])), lane / 2);
    }
  }
  static HWY_INLINE WordVector encode(FloatVector exact) { return narrow(exact); }

  template <std::size_t Count>
  static HWY_INLINE bool writeRounded(const Slice& s,
                                      const std::array<FloatVector, Count>& values) {
    if (anyBeyond(s, values, kMax)) return false;
    const WordMask stochastic = TestBit(s.get(reg::kFpControl), splat(kFpStochasticRounding));
    std::array<WordVector, Count> codes;
    if (!s.any(stochastic)) {
      HWY_UNROLL(4)
      for (unsigned lane = 0; lane < Count; ++lane) codes[lane] = narrow(values[lane]);
    } else if (!s.any(Not(stochastic))) {
      const DrawVector bits = draw(s);
      HWY_UNROLL(4)
      for (unsigned lane = 0; lane < Count; ++lane) {
        codes[lane] = narrowStochastically(values[lane], noise(bits, lane));
      }
    } else {
      return false;
    }
    writeBits(s, codes);
    return true;
  }

 private:
  static HWY_INLINE WordVector noise(const DrawVector& bits, unsigned lane) {
    const WordVector word = lane < 2 ? bits.r0.low() : bits.r0.high();
    const WordVector low = lane % 2 == 0 ? And(word, splat(0xFFFF)) : ShiftRight<16>(word);
    const WordVector top = ShiftLeft<16>(ShiftRightSame(bits.r1.low(), static_cast<int>(8 * lane)));
    return OrAnd(low, top, splat(0xFF0000));
  }
};

template <typename Function, unsigned... Lanes>
HWY_INLINE auto eachOf(Function function, std::integer_sequence<unsigned, Lanes...> /*lanes*/) {
  return std::array{function(Lanes)...};
}

/// The array of `function(lane)` for each lane.
template <unsigned Count, typename Function>
HWY_INLINE auto eachLane(Function function) {
  return eachOf(function, std::make_integer_sequence<unsigned, Count>());
}

template <typename Format, unsigned Count>
HWY_INLINE FloatLanes<Count> readLanes(const Slice& s, unsigned index) {
  return eachLane<Count>([&](unsigned lane) HWY_ATTR { return Format::read(s, index, lane); });
}

}  // namespace tilesim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
