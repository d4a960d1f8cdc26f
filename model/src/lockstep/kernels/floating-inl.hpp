// Vector kernels for floating-point instructions. Each declines the values that raise a flag.

#if defined(TILESIM_KERNELS_FLOATING_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILESIM_KERNELS_FLOATING_INL
#undef TILESIM_KERNELS_FLOATING_INL
#else
#define TILESIM_KERNELS_FLOATING_INL
#endif

#include "lockstep/kernels/formats-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilesim::HWY_NAMESPACE {

namespace floating {

using V = FloatVector;

template <typename Format, unsigned Count, auto Function>
HWY_INLINE bool arithmetic(const Slice& s) {
  return Format::writeRounded(s, eachLane<Count>([&](unsigned lane) HWY_ATTR {
                                return Function(Format::read(s, 1, lane), Format::read(s, 2, lane));
                              }));
}

HWY_INLINE V add(V x, V y) { return Add(x, y); }
HWY_INLINE V subtract(V x, V y) { return Sub(x, y); }
HWY_INLINE V multiply(V x, V y) { return Mul(x, y); }
HWY_INLINE V addMagnitudes(V x, V y) { return Add(Abs(x), Abs(y)); }

template <typename Format, unsigned Count, auto Relation>
HWY_INLINE bool compare(const Slice& s) {
  const auto x = readLanes<Format, Count>(s, 1);
  const auto y = readLanes<Format, Count>(s, 2);
  if (anyBeyond(s, x, kInfinity) || anyBeyond(s, y, kInfinity)) return false;
  Format::writeBits(s, eachLane<Count>([&](unsigned lane) HWY_ATTR {
                      const WordMask holds = RebindMask(Words(), Relation(x[lane], y[lane]));
                      return IfThenElseZero(holds, splat(~0U >> (32 - Format::kBits)));
                    }));
  return true;
}

HWY_INLINE Mask<Floats> equal(V x, V y) { return Eq(x, y); }
HWY_INLINE Mask<Floats> unequal(V x, V y) { return Ne(x, y); }
HWY_INLINE Mask<Floats> less(V x, V y) { return Lt(x, y); }
HWY_INLINE Mask<Floats> atMost(V x, V y) { return Le(x, y); }
HWY_INLINE Mask<Floats> greater(V x, V y) { return Gt(x, y); }
HWY_INLINE Mask<Floats> atLeast(V x, V y) { return Ge(x, y); }

// Merging the bits of equal values puts -0 before +0.
HWY_INLINE V minimum(V x, V y) { return IfThenElse(Eq(x, y), Or(x, y), Min(x, y)); }
HWY_INLINE V maximum(V x, V y) { return IfThenElse(Eq(x, y), And(x, y), Max(x, y)); }
HWY_INLINE V largerMagnitude(V x, V y) { return Max(Abs(x), Abs(y)); }

template <typename Format, unsigned Count, auto Preference>
HWY_INLINE bool choose(const Slice& s) {
  const auto x = readLanes<Format, Count>(s, 1);
  const auto y = readLanes<Format, Count>(s, 2);
  if (anyBeyond(s, x, kInfinity) || anyBeyond(s, y, kInfinity)) return false;
  Format::writeBits(s, eachLane<Count>([&](unsigned lane) HWY_ATTR {
                      return Format::encode(Preference(x[lane], y[lane]));
                    }));
  return true;
}

template <typename Format, unsigned Count>
HWY_INLINE bool clamp(const Slice& s) {
  const auto x = readLanes<Format, Count>(s, 1);
  const auto bounds = readLanes<Format, 2>(s, 2);
  if (anyBeyond(s, x, kInfinity) || anyBeyond(s, bounds, kInfinity)) return false;
  Format::writeBits(s, eachLane<Count>([&](unsigned lane) HWY_ATTR {
                      return Format::encode(IfThenElse(Gt(x[lane], bounds[1]), bounds[1],
                                                       maximum(x[lane], bounds[0])));
                    }));
  return true;
}

template <typename From, typename To, unsigned Count>
HWY_INLINE bool convert(const Slice& s) {
  return To::writeRounded(s, readLanes<From, Count>(s, 1));
}

HWY_INLINE void fromSigned(const Slice& s) {
  s.write(0, asWords(ConvertTo(Floats(), asSigned(s.word(1)))));
}

/// Both halves convert exactly, so their sum is the only rounding.
HWY_INLINE void fromUnsigned(const Slice& s) {
  const V high = ConvertTo(Floats(), asSigned(ShiftRight<16>(s.word(1))));
  const V low = ConvertTo(Floats(), asSigned(And(s.word(1), splat(0xFFFF))));
  s.write(0, asWords(Add(Mul(high, splatFloat(0x1p16F)), low)));
}

HWY_INLINE bool toSigned(const Slice& s) {
  const auto x = readLanes<F32, 1>(s, 1);
  if (anyBeyond(s, x, 0x1.FFFFFEp30F)) return false;
  s.write(0, asWords(NearestInt(x[0])));
  return true;
}

/// Takes only the numbers that signed and unsigned integers have in common.
HWY_INLINE bool toUnsigned(const Slice& s) {
  return !s.any(TestBit(s.word(1), splat(1U << 31))) && toSigned(s);
}

HWY_INLINE bool roundToIntegral(const Slice& s) {
  const V x = F32::read(s, 1, 0);
  switch (s.operand(2).value) {
    case 0: return F32::writeRounded(s, std::array{Round(x)});
    case 1: return F32::writeRounded(s, std::array{Ceil(x)});
    case 2: return F32::writeRounded(s, std::array{Floor(x)});
    case 3: return F32::writeRounded(s, std::array{Trunc(x)});
    case 4:  // A whole half would carry 0.49999997 up to 1.
      return F32::writeRounded(s,
                               std::array{Trunc(Add(x, CopySign(splatFloat(0x1.FFFFFEp-2F), x)))});
    default: return false;
  }
}

HWY_INLINE bool axpy(const Slice& s) {
  const V a = flush(asFloats(s.get(reg::kTas)));
  const auto next = [&](unsigned lane) HWY_ATTR {
    return Add(flush(Mul(a, flush(asFloats(s.word(1, lane))))), flush(asFloats(s.word(2, lane))));
  };
  const std::array values{asFloats(s.get(reg::accumulator(0))),
                          asFloats(s.get(reg::accumulator(2))), next(0), next(1)};
  if (anyBeyond(s, values, kFloatMax)) return false;
  for (unsigned lane = 0; lane < 2; ++lane) {
    s.write(0, asWords(values[lane]), lane);
    s.set(reg::accumulator(2 * lane), asWords(flush(values[2 + lane])));
  }
  return true;
}

inline void addKernels(KernelTable& table) {
  // clang-format off
  table.aux.insert(table.aux.end(), {
    {"f32add",      onAux<arithmetic<F32, 1, add>>},
    {"f32sub",      onAux<arithmetic<F32, 1, subtract>>},
    {"f32mul",      onAux<arithmetic<F32, 1, multiply>>},
    {"f32v2add",    onAux<arithmetic<F32, 2, add>>},
    {"f32v2sub",    onAux<arithmetic<F32, 2, subtract>>},
    {"f32v2mul",    onAux<arithmetic<F32, 2, multiply>>},
    {"f32v2absadd", onAux<arithmetic<F32, 2, addMagnitudes>>},
    {"f16v4add",    onAux<arithmetic<F16, 4, add>>},
    {"f16v4sub",    onAux<arithmetic<F16, 4, subtract>>},
    {"f16v4mul",    onAux<arithmetic<F16, 4, multiply>>},
    {"f16v4absadd", onAux<arithmetic<F16, 4, addMagnitudes>>},
    {"f32v2axpy",   onAux<axpy>},

    {"f32v2cmpeq",  onAux<compare<F32, 2, equal>>},   {"f16v4cmpeq", onAux<compare<F16, 4, equal>>},
    {"f32v2cmpne",  onAux<compare<F32, 2, unequal>>}, {"f16v4cmpne", onAux<compare<F16, 4, unequal>>},
    {"f32v2cmplt",  onAux<compare<F32, 2, less>>},    {"f16v4cmplt", onAux<compare<F16, 4, less>>},
    {"f32v2cmple",  onAux<compare<F32, 2, atMost>>},  {"f16v4cmple", onAux<compare<F16, 4, atMost>>},
    {"f32v2cmpgt",  onAux<compare<F32, 2, greater>>}, {"f16v4cmpgt", onAux<compare<F16, 4, greater>>},
    {"f32v2cmpge",  onAux<compare<F32, 2, atLeast>>}, {"f16v4cmpge", onAux<compare<F16, 4, atLeast>>},
    {"f32v2min",    onAux<choose<F32, 2, minimum>>},  {"f16v4min",   onAux<choose<F16, 4, minimum>>},
    {"f16v2min",    onAux<choose<F16, 2, minimum>>},
    {"f32v2max",    onAux<choose<F32, 2, maximum>>},  {"f16v4max",   onAux<choose<F16, 4, maximum>>},
    {"f32clamp",    onAux<clamp<F32, 1>>},            {"f16v2clamp", onAux<clamp<F16, 2>>},
    {"f32v2absmax", onAux<choose<F32, 2, largerMagnitude>>},
    {"f16v4absmax", onAux<choose<F16, 4, largerMagnitude>>},
    {"f32v2clamp",  onAux<clamp<F32, 2>>},            {"f16v4clamp", onAux<clamp<F16, 4>>},

    {"f32tof16",    onAux<convert<F32, F16, 1>>},
    {"f32v2tof16",  onAux<convert<F32, F16, 2>>},
    {"f32v4tof16",  onAux<convert<F32, F16, 4>>},
    {"f16tof32",    onAux<convert<F16, F32, 1>>},
    {"f16v2tof32",  onAux<convert<F16, F32, 2>>},
    {"f32fromi32",  onAux<fromSigned>},
    {"f32fromui32", onAux<fromUnsigned>},
    {"f32toi32",    onAux<toSigned>},
    {"f32toui32",   onAux<toUnsigned>},
    {"f32int",      onAux<roundToIntegral>},
  });
  // clang-format on
}

}  // namespace floating

}  // namespace tilesim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
