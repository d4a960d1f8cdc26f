// Vector kernels for the integer, bitwise and permute instructions.

#if defined(TILESIM_KERNELS_INTEGER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILESIM_KERNELS_INTEGER_INL
#undef TILESIM_KERNELS_INTEGER_INL
#else
#define TILESIM_KERNELS_INTEGER_INL
#endif

#include "lockstep/kernels/slice-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilesim::HWY_NAMESPACE {

namespace integer {

using V = WordVector;

template <auto Function>
HWY_INLINE void binary(const Slice& s) {
  s.write(0, Function(s.wordOrImmediate(1), s.wordOrImmediate(2)));
}

template <auto Function>
HWY_INLINE void binary64(const Slice& s) {
  s.write(0, Function(s.word(1, 0), s.word(2, 0)), 0);
  s.write(0, Function(s.word(1, 1), s.word(2, 1)), 1);
}

HWY_INLINE void copy(const Slice& s) { s.write(0, s.wordOrImmediate(1)); }

template <unsigned Registers>
HWY_INLINE void invert(const Slice& s) {
  for (unsigned part = 0; part < Registers; ++part) s.write(0, Not(s.word(1, part)), part);
}

HWY_INLINE void moveIfNonZero(const Slice& s) {
  s.write(0, IfThenElse(Eq(s.word(1), splat(0)), s.word(0), s.word(2)));
}

HWY_INLINE V oneIf(WordMask condition) { return IfThenElseZero(condition, splat(1)); }

HWY_INLINE V add(V x, V y) { return Add(x, y); }
HWY_INLINE V subtract(V x, V y) { return Sub(x, y); }
HWY_INLINE V multiply(V x, V y) { return Mul(x, y); }
HWY_INLINE V minSigned(V x, V y) { return asWords(Min(asSigned(x), asSigned(y))); }
HWY_INLINE V maxSigned(V x, V y) { return asWords(Max(asSigned(x), asSigned(y))); }
HWY_INLINE V bitAnd(V x, V y) { return And(x, y); }
HWY_INLINE V bitAndNot(V x, V y) { return AndNot(y, x); }
HWY_INLINE V bitOr(V x, V y) { return Or(x, y); }
HWY_INLINE V bitXor(V x, V y) { return Xor(x, y); }
HWY_INLINE V bitXnor(V x, V y) { return Not(Xor(x, y)); }
HWY_INLINE V shiftLeft(V x, V y) { return Shl(x, And(y, splat(31))); }
HWY_INLINE V shiftRight(V x, V y) { return Shr(x, And(y, splat(31))); }
HWY_INLINE V shiftRightSigned(V x, V y) {
  const V sign = asWords(BroadcastSignBit(asSigned(x)));
  return Xor(shiftRight(Xor(x, sign), y), sign);
}
HWY_INLINE V equal(V x, V y) { return oneIf(Eq(x, y)); }
HWY_INLINE V unequal(V x, V y) { return oneIf(Ne(x, y)); }
HWY_INLINE V less(V x, V y) { return oneIf(Lt(x, y)); }
HWY_INLINE V lessSigned(V x, V y) {
  return oneIf(RebindMask(Words(), Lt(asSigned(x), asSigned(y))));
}

/// Joins parts of x and y, lowest first. Parts are numbered through x and on into y.
template <unsigned Bits, unsigned... Parts>
HWY_INLINE void join(const Slice& s) {
  constexpr unsigned kPerWord = 32 / Bits;
  V result = splat(0);
  int offset = 0;
  for (const unsigned part : {Parts...}) {
    const V moved = ShiftRightSame(s.word(1 + part / kPerWord), part % kPerWord * Bits);
    result = Or(result, ShiftLeftSame(And(moved, splat((1U << Bits) - 1)), offset));
    offset += Bits;
  }
  s.write(0, result);
}

template <unsigned FromX, unsigned FromY>
HWY_INLINE void joinWords(const Slice& s) {
  const V low = s.word(1, FromX);
  const V high = s.word(2, FromY);
  s.write(0, low, 0);
  s.write(0, high, 1);
}

inline bool hasNoBroadcast(const Instruction& instruction) {
  return instruction.operands[1].broadcast == Broadcast::None;
}

inline void addKernels(KernelTable& table) {
  // clang-format off
  table.main.insert(table.main.end(), {
    {"add", onMain<binary<add>>},         {"sub", onMain<binary<subtract>>},
    {"mul", onMain<binary<multiply>>},    {"min", onMain<binary<minSigned>>},
    {"max", onMain<binary<maxSigned>>},   {"and", onMain<binary<bitAnd>>},
    {"andc", onMain<binary<bitAndNot>>},  {"or", onMain<binary<bitOr>>},
    {"xor", onMain<binary<bitXor>>},      {"xnor", onMain<binary<bitXnor>>},
    {"shl", onMain<binary<shiftLeft>>},   {"shr", onMain<binary<shiftRight>>},
    {"shrs", onMain<binary<shiftRightSigned>>},
    {"cmpeq", onMain<binary<equal>>},     {"cmpne", onMain<binary<unequal>>},
    {"cmpult", onMain<binary<less>>},     {"cmpslt", onMain<binary<lessSigned>>},
    {"movz", onMain<moveIfNonZero>},      {"movnz", onMain<moveIfNonZero>},
    {"setzi", onMain<copy>},              {"atom", onMain<copy>},
    {"sort4x16lo", onMain<join<16, 0, 2>>},     {"sort4x16hi", onMain<join<16, 1, 3>>},
    {"roll16", onMain<join<16, 1, 2>>},
    {"shuf8x8lo", onMain<join<8, 0, 4, 1, 5>>}, {"shuf8x8hi", onMain<join<8, 2, 6, 3, 7>>},
    {"sort8x8lo", onMain<join<8, 0, 2, 4, 6>>}, {"sort8x8hi", onMain<join<8, 1, 3, 5, 7>>},
    {"roll8r", onMain<join<8, 1, 2, 3, 4>>},    {"roll8l", onMain<join<8, 3, 4, 5, 6>>},
  });
  table.aux.insert(table.aux.end(), {
    {"and", onAux<binary<bitAnd>>},       {"and64", onAux<binary64<bitAnd>>},
    {"andc", onAux<binary<bitAndNot>>},   {"andc64", onAux<binary64<bitAndNot>>},
    {"or", onAux<binary<bitOr>>},         {"or64", onAux<binary64<bitOr>>},
    {"not", onAux<invert<1>>},            {"not64", onAux<invert<2>>},
    {"setzi", onAux<copy>},
    {"sort4x16lo", onAux<join<16, 0, 2>>, hasNoBroadcast},
    {"sort4x16hi", onAux<join<16, 1, 3>>, hasNoBroadcast},
    {"roll16", onAux<join<16, 1, 2>>},
    {"sort4x32lo", onAux<joinWords<0, 0>>}, {"sort4x32hi", onAux<joinWords<1, 1>>},
    {"roll32", onAux<joinWords<1, 0>>},
  });
  // clang-format on
}

}  // namespace integer

}  // namespace tilesim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
