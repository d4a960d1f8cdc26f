#pragma once

#include <array>
#include <concepts>

#include <hwy/highway.h>

#include "semantics/half_rounding.hpp"
#include "tilesim/model/group_observer.hpp"

// The lane type for a vector of tiles: the counterpart of semantics/scalar_lanes.hpp, which says
// what each function does. A scalar in an expression is the same in every lane.
namespace tilesim::TILESIM_INSTRUCTION_SET {

namespace hn = hwy::HWY_NAMESPACE;

using WordTag = hn::CappedTag<std::uint32_t, kLanes>;
using SignedTag = hn::RebindToSigned<WordTag>;
using FloatTag = hn::Rebind<float, WordTag>;
using PairTag = hn::Repartition<std::uint64_t, WordTag>;

/// Tiles in a vector. A row is a whole number of such slices.
inline constexpr unsigned kWidth = hn::MaxLanes(WordTag());
inline constexpr LaneMask kWholeSlice = (1U << kWidth) - 1;

// Conditions.

struct Conditions {
  hn::Mask<WordTag> raw;
};

inline Conditions operator!(Conditions x) { return {hn::Not(x.raw)}; }
inline Conditions operator&&(Conditions x, Conditions y) { return {hn::And(x.raw, y.raw)}; }
inline Conditions operator||(Conditions x, Conditions y) { return {hn::Or(x.raw, y.raw)}; }

inline LaneMask lanesOf(Conditions x) {
#if HWY_TARGET == HWY_AVX3
  return x.raw.raw;
#else
  std::array<std::uint8_t, 8> bits{};
  hn::StoreMaskBits(WordTag(), x.raw, bits.data());
  return bits[0];
#endif
}

template <typename Tag>
hn::Mask<Tag> maskOf(Tag tag, LaneMask lanes) {
  const auto bits = std::bit_cast<std::array<std::uint8_t, 8>>(std::uint64_t{lanes});
  return hn::LoadMaskBits(tag, bits.data());
}

// Words.

struct Words {
  Words() = default;
  Words(hn::Vec<WordTag> vector) : raw(vector) {}
  Words(std::integral auto word) : raw(hn::Set(WordTag(), static_cast<std::uint32_t>(word))) {}

  hn::Vec<SignedTag> asSigned() const { return hn::BitCast(SignedTag(), raw); }

  friend Words operator+(Words x, Words y) { return hn::Add(x.raw, y.raw); }
  friend Words operator-(Words x, Words y) { return hn::Sub(x.raw, y.raw); }
  friend Words operator*(Words x, Words y) { return hn::Mul(x.raw, y.raw); }
  friend Words operator&(Words x, Words y) { return hn::And(x.raw, y.raw); }
  friend Words operator|(Words x, Words y) { return hn::Or(x.raw, y.raw); }
  friend Words operator^(Words x, Words y) { return hn::Xor(x.raw, y.raw); }
  friend Words operator~(Words x) { return hn::Not(x.raw); }
  friend Words operator<<(Words x, Words bits) { return hn::Shl(x.raw, bits.raw); }
  friend Words operator>>(Words x, Words bits) { return hn::Shr(x.raw, bits.raw); }
  Words operator<<(std::integral auto bits) const { return hn::ShiftLeftSame(raw, bits); }
  Words operator>>(std::integral auto bits) const { return hn::ShiftRightSame(raw, bits); }

  friend Conditions operator==(Words x, Words y) { return {hn::Eq(x.raw, y.raw)}; }
  friend Conditions operator!=(Words x, Words y) { return {hn::Ne(x.raw, y.raw)}; }
  friend Conditions operator<(Words x, Words y) { return {hn::Lt(x.raw, y.raw)}; }
  friend Conditions operator>(Words x, Words y) { return y < x; }

  hn::Vec<WordTag> raw;
};

inline Words loadWords(const std::uint32_t* slice) { return hn::Load(WordTag(), slice); }

/// The other lanes keep what they have.
template <typename Tag>
void storeLanes(Tag tag, hn::Vec<Tag> value, hn::TFromD<Tag>* slice, LaneMask lanes) {
  hn::Store(hn::IfThenElse(maskOf(tag, lanes), value, hn::Load(tag, slice)), tag, slice);
}

/// AVX-512 masks a store for nothing. Elsewhere a test is cheaper, since it nearly always passes.
inline bool skipsMask(LaneMask lanes) {
  return HWY_TARGET != HWY_AVX3 && HWY_LIKELY(lanes == kWholeSlice);
}

inline void storeWords(Words value, std::uint32_t* slice) {
  hn::Store(value.raw, WordTag(), slice);
}
inline void storeWords(Words value, std::uint32_t* slice, LaneMask lanes) {
  skipsMask(lanes) ? storeWords(value, slice) : storeLanes(WordTag(), value.raw, slice, lanes);
}

inline std::uint32_t wordInLane(Words x, unsigned lane) {
  return HWY_LIKELY(lane == 0) ? hn::GetLane(x.raw) : hn::ExtractLane(x.raw, lane);
}

inline Words select(Conditions condition, Words x, Words y) {
  return hn::IfThenElse(condition.raw, x.raw, y.raw);
}
inline Words lesser(Words x, Words y) { return hn::Min(x.raw, y.raw); }
inline Words greater(Words x, Words y) { return hn::Max(x.raw, y.raw); }
inline Conditions lessSigned(Words x, Words y) {
  return {hn::RebindMask(WordTag(), hn::Lt(x.asSigned(), y.asSigned()))};
}
inline Words shiftRightSigned(Words x, Words bits) {
  return hn::BitCast(WordTag(), hn::Shr(x.asSigned(), bits.asSigned()));
}
inline Words countOnes(Words x) { return hn::PopulationCount(x.raw); }

// Pairs. They stay in 64-bit lanes, where a rotation is cheap, and so take two vectors.

struct Pairs {
  Pairs() = default;
  Pairs(hn::Vec<PairTag> lower, hn::Vec<PairTag> upper) : a(lower), b(upper) {}
  Pairs(std::integral auto pair) : a(hn::Set(PairTag(), static_cast<std::uint64_t>(pair))), b(a) {}

  friend Pairs operator+(Pairs x, Pairs y) { return {hn::Add(x.a, y.a), hn::Add(x.b, y.b)}; }
  friend Pairs operator-(Pairs x, Pairs y) { return {hn::Sub(x.a, y.a), hn::Sub(x.b, y.b)}; }
  friend Pairs operator&(Pairs x, Pairs y) { return {hn::And(x.a, y.a), hn::And(x.b, y.b)}; }
  friend Pairs operator|(Pairs x, Pairs y) { return {hn::Or(x.a, y.a), hn::Or(x.b, y.b)}; }
  friend Pairs operator^(Pairs x, Pairs y) { return {hn::Xor(x.a, y.a), hn::Xor(x.b, y.b)}; }
  Pairs operator<<(int bits) const {
    return {hn::ShiftLeftSame(a, bits), hn::ShiftLeftSame(b, bits)};
  }
  Pairs operator>>(int bits) const {
    return {hn::ShiftRightSame(a, bits), hn::ShiftRightSame(b, bits)};
  }

  hn::Vec<PairTag> a;  // The lower half of the tiles.
  hn::Vec<PairTag> b;
};

inline Pairs loadPairs(const std::uint64_t* slice) {
  return {hn::Load(PairTag(), slice), hn::Load(PairTag(), slice + kWidth / 2)};
}

inline void storePairs(Pairs value, std::uint64_t* slice, LaneMask lanes) {
  if (skipsMask(lanes)) {
    hn::Store(value.a, PairTag(), slice);
    return hn::Store(value.b, PairTag(), slice + kWidth / 2);
  }
  storeLanes(PairTag(), value.a, slice, lanes);
  storeLanes(PairTag(), value.b, slice + kWidth / 2, lanes >> kWidth / 2);
}

template <int Places>
Pairs rotateLeft(Pairs x) {
  return {hn::RotateRight<64 - Places>(x.a), hn::RotateRight<64 - Places>(x.b)};
}

inline Words lowWord(Pairs x) {
  return hn::ConcatEven(WordTag(), hn::BitCast(WordTag(), x.b), hn::BitCast(WordTag(), x.a));
}
inline Words highWord(Pairs x) {
  return hn::ConcatOdd(WordTag(), hn::BitCast(WordTag(), x.b), hn::BitCast(WordTag(), x.a));
}
inline Pairs pairOf(Words low, Words high) {
  alignas(64) std::array<std::uint32_t, std::size_t{2} * kWidth> words;
  hn::StoreInterleaved2(low.raw, high.raw, WordTag(), words.data());
  return {hn::BitCast(PairTag(), loadWords(words.data()).raw),
          hn::BitCast(PairTag(), loadWords(words.data() + kWidth).raw)};
}

// Floats.

struct Floats {
  Floats() = default;
  Floats(hn::Vec<FloatTag> vector) : raw(vector) {}
  Floats(std::same_as<float> auto value) : raw(hn::Set(FloatTag(), value)) {}

  static Conditions where(hn::Mask<FloatTag> mask) { return {hn::RebindMask(WordTag(), mask)}; }

  friend Floats operator+(Floats x, Floats y) { return hn::Add(x.raw, y.raw); }
  friend Floats operator-(Floats x, Floats y) { return hn::Sub(x.raw, y.raw); }
  friend Floats operator*(Floats x, Floats y) { return hn::Mul(x.raw, y.raw); }
  friend Floats operator/(Floats x, Floats y) { return hn::Div(x.raw, y.raw); }

  // A lane that compares a NaN is always declined, so it does not matter what `!=` makes of one.
  friend Conditions operator==(Floats x, Floats y) { return where(hn::Eq(x.raw, y.raw)); }
  friend Conditions operator!=(Floats x, Floats y) { return where(hn::Ne(x.raw, y.raw)); }
  friend Conditions operator<(Floats x, Floats y) { return where(hn::Lt(x.raw, y.raw)); }
  friend Conditions operator<=(Floats x, Floats y) { return where(hn::Le(x.raw, y.raw)); }
  friend Conditions operator>(Floats x, Floats y) { return y < x; }
  friend Conditions operator>=(Floats x, Floats y) { return y <= x; }

  hn::Vec<FloatTag> raw;
};

inline Words bitsOf(Floats x) { return hn::BitCast(WordTag(), x.raw); }
inline Floats floatOf(Words bits) { return hn::BitCast(FloatTag(), bits.raw); }
inline Floats select(Conditions condition, Floats x, Floats y) {
  return hn::IfThenElse(hn::RebindMask(FloatTag(), condition.raw), x.raw, y.raw);
}

inline Floats fromSigned(Words x) { return hn::ConvertTo(FloatTag(), x.asSigned()); }
inline Words toSigned(Floats x) {
  return hn::BitCast(WordTag(), hn::ConvertTo(SignedTag(), x.raw));
}

inline Floats magnitude(Floats x) { return hn::Abs(x.raw); }
inline Floats squareRoot(Floats x) { return hn::Sqrt(x.raw); }
inline Floats roundToEven(Floats x) { return hn::Round(x.raw); }
inline Floats roundUp(Floats x) { return hn::Ceil(x.raw); }
inline Floats roundDown(Floats x) { return hn::Floor(x.raw); }
inline Floats roundToZero(Floats x) { return hn::Trunc(x.raw); }

inline Conditions isNan(Floats x) { return Floats::where(hn::IsNaN(x.raw)); }
inline Conditions isInfinite(Floats x) { return Floats::where(hn::IsInf(x.raw)); }

inline Conditions isNanOrInfinite(Floats x) {
#if HWY_TARGET == HWY_AVX3
  return {{_mm512_fpclass_ps_mask(x.raw.raw, 0x99)}};
#else
  return lessSigned(semantics::kExponentBits - 1, bitsOf(magnitude(x)));
#endif
}

#if HWY_ARCH_X86

/// Kernels run in a `KernelFloatMode`, where any arithmetic takes a subnormal operand for a zero.
inline Floats flush(Floats x) {
  Floats zero = -0.0F;
  asm("" : "+v"(zero.raw.raw));  // The compiler knows nothing of the mode, and would drop the sum.
  return x + zero;
}
inline Floats flushOperand(Floats x) { return x; }

#else

inline Floats flush(Floats x) {
  const Conditions isTiny = (bitsOf(x) & semantics::kExponentBits) == 0;
  return floatOf(select(isTiny, bitsOf(x) & semantics::kSignBit, bitsOf(x)));
}
inline Floats flushOperand(Floats x) { return flush(x); }

#endif

/// The sign of a float, where a half has it.
inline Words halfSign(Floats x) { return bitsOf(x) >> 16 & 0x8000; }

// Highway's half conversions are exact only where the host has instructions for them. Neither keeps
// a NaN's bits, since its lane is always declined.
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2

using ShortTag = hn::Rebind<std::uint16_t, WordTag>;
using HalfTag = hn::Rebind<hwy::float16_t, WordTag>;

inline Floats widenHalf(Words bits) {
  return hn::PromoteTo(FloatTag(), hn::BitCast(HalfTag(), hn::TruncateTo(ShortTag(), bits.raw)));
}

inline Words narrowToHalf(Floats x) {
  return hn::PromoteTo(WordTag(), hn::BitCast(ShortTag(), hn::DemoteTo(HalfTag(), x.raw)));
}

#else

inline Floats widenHalf(Words bits) {
  const Words code = bits & 0x7FFF;
  const Words normal = (code << 13) + select(lessSigned(code, 0x7C00), 112U << 23, 224U << 23);
  const Words subnormal = bitsOf(fromSigned(code) * 0x1p-24F);
  return floatOf(select(lessSigned(code, 0x400), subnormal, normal) | (bits & 0x8000) << 16);
}

inline Words narrowToHalf(Floats x) {
  // 2^16 comes out with the code of infinity.
  const Words bits = lesser(bitsOf(magnitude(x)), semantics::bitsOf(0x1p16F));
  return halfSign(x) | semantics::halfMagnitude(bits, Words(0), semantics::kNearestEven);
}

#endif

inline Floats lookUp(const float* table, Words index) {
  return hn::GatherIndex(FloatTag(), table, index.asSigned());
}

}  // namespace tilesim::TILESIM_INSTRUCTION_SET
