// xoroshiro128aox for a vector of tiles. The state stays in 64-bit lanes, where a rotation is
// cheap, so it takes two vectors to match one of words.

#if defined(TILESIM_KERNELS_GENERATOR_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILESIM_KERNELS_GENERATOR_INL
#undef TILESIM_KERNELS_GENERATOR_INL
#else
#define TILESIM_KERNELS_GENERATOR_INL
#endif

#include "lockstep/kernels/slice-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilesim::HWY_NAMESPACE {

using Pairs = Repartition<std::uint64_t, Words>;
using PairVector = Vec<Pairs>;

/// A 64-bit value for each tile of a slice.
struct WideVector {
  std::array<PairVector, 2> parts;

  HWY_INLINE WordVector low() const {
    return ConcatEven(Words(), asWords(parts[1]), asWords(parts[0]));
  }
  HWY_INLINE WordVector high() const {
    return ConcatOdd(Words(), asWords(parts[1]), asWords(parts[0]));
  }
};

HWY_INLINE WideVector loadWide(const Slice& s, const Row<std::uint64_t>& row) {
  const std::uint64_t* first = row.data() + s.lane();
  return {{Load(Pairs(), first), Load(Pairs(), first + kWidth / 2)}};
}

HWY_INLINE void storeWide(const Slice& s, Row<std::uint64_t>& row, WideVector value) {
  for (unsigned i = 0; i < 2; ++i) {
    const unsigned lane = s.lane() + i * kWidth / 2;
    if (!s.isWhole()) {
      const auto active = MaskFromVec(Load(Pairs(), s.frame().active64.data() + lane));
      value.parts[i] = IfThenElse(active, value.parts[i], Load(Pairs(), row.data() + lane));
    }
    Store(value.parts[i], Pairs(), row.data() + lane);
  }
}

template <int Bits>
HWY_INLINE PairVector rotateLeft(PairVector x) {
  return RotateRight<64 - Bits>(x);
}

HWY_INLINE WideVector step(WideVector& s0, WideVector& s1) {
  WideVector output;
  for (unsigned i = 0; i < 2; ++i) {
    const PairVector either = Xor(s0.parts[i], s1.parts[i]);
    const PairVector both = And(s0.parts[i], s1.parts[i]);
    output.parts[i] = Xor(either, Or(rotateLeft<1>(both), rotateLeft<2>(both)));
    s0.parts[i] = Xor3(rotateLeft<55>(s0.parts[i]), either, ShiftLeft<14>(either));
    s1.parts[i] = rotateLeft<36>(either);
  }
  return output;
}

struct DrawVector {
  WideVector r0;
  WideVector r1;
};

HWY_INLINE DrawVector draw(const Slice& s) {
  WideVector s0 = loadWide(s, s.context().s0);
  WideVector s1 = loadWide(s, s.context().s1);
  const WideVector r0 = step(s0, s1);
  const WideVector r1 = step(s0, s1);
  storeWide(s, s.context().s0, s0);
  storeWide(s, s.context().s1, s1);
  return {r0, r1};
}

HWY_INLINE std::array<WordVector, 4> generatorWords(const Slice& s) {
  const WideVector s0 = loadWide(s, s.context().s0);
  const WideVector s1 = loadWide(s, s.context().s1);
  return {s0.low(), s0.high(), s1.low(), s1.high()};
}

HWY_INLINE WideVector joinWide(WordVector low, WordVector high) {
  alignas(64) std::array<std::uint32_t, std::size_t{2} * kWidth> words;
  StoreInterleaved2(low, high, Words(), words.data());
  return {{BitCast(Pairs(), Load(Words(), words.data())),
           BitCast(Pairs(), Load(Words(), words.data() + kWidth))}};
}

HWY_INLINE void setGeneratorWords(const Slice& s, const std::array<WordVector, 4>& words) {
  storeWide(s, s.context().s0, joinWide(words[0], words[1]));
  storeWide(s, s.context().s1, joinWide(words[2], words[3]));
}

}  // namespace tilesim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
