// What every vector kernel is written over. Highway compiles this once for each instruction set.

#if defined(TILESIM_KERNELS_SLICE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILESIM_KERNELS_SLICE_INL
#undef TILESIM_KERNELS_SLICE_INL
#else
#define TILESIM_KERNELS_SLICE_INL
#endif

#include <hwy/highway.h>

#include "lockstep/kernel.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilesim::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using namespace hn;

using Words = CappedTag<std::uint32_t, kLanes>;
using Integers = RebindToSigned<Words>;
using Floats = Rebind<float, Words>;
using WordVector = Vec<Words>;
using WordMask = Mask<Words>;

/// Tiles in a vector. A row is a whole number of them.
inline constexpr unsigned kWidth = MaxLanes(Words());

HWY_INLINE WordVector splat(std::uint32_t value) { return Set(Words(), value); }
HWY_INLINE Vec<Integers> asSigned(WordVector words) { return BitCast(Integers(), words); }

template <typename Vector>
HWY_INLINE WordVector asWords(Vector vector) {
  return BitCast(Words(), vector);
}

/// One vector's worth of one context: the counterpart of the scalar behaviours' `Execution`.
/// Writes take effect at once, so a kernel reads all that it needs first.
class Slice {
 public:
  HWY_INLINE Slice(const Operands& operands, const Frame& frame, bool whole, ContextState& context,
                   unsigned lane)
      : operands_(operands), frame_(frame), whole_(whole), context_(context), lane_(lane) {}

  HWY_INLINE const Operand& operand(unsigned index) const { return operands_[index]; }
  HWY_INLINE const Frame& frame() const { return frame_; }
  HWY_INLINE ContextState& context() const { return context_; }
  HWY_INLINE unsigned lane() const { return lane_; }

  HWY_INLINE WordMask active() const {
    return MaskFromVec(Load(Words(), frame_.active32.data() + lane_));
  }
  /// Whether the condition holds in any active lane. Paused lanes hold anything.
  HWY_INLINE bool any(WordMask condition) const {
    return !AllFalse(Words(), whole_ ? condition : And(condition, active()));
  }

  HWY_INLINE WordVector load(const std::uint32_t* row) const { return Load(Words(), row + lane_); }
  HWY_INLINE void store(std::uint32_t* row, WordVector value) const {
    Store(whole_ ? value : IfThenElse(active(), value, load(row)), Words(), row + lane_);
  }
  HWY_INLINE bool isWhole() const { return whole_; }

  HWY_INLINE WordVector get(unsigned r) const { return load(context_.row(r)); }
  HWY_INLINE void set(unsigned r, WordVector value) const { store(context_.row(r), value); }

  /// One register of an operand that is never an immediate.
  HWY_INLINE WordVector word(unsigned index, unsigned part = 0) const {
    return get(operand(index).value + part);
  }
  HWY_INLINE WordVector wordOrImmediate(unsigned index) const {
    return operand(index).isRegister() ? word(index) : splat(operand(index).value);
  }
  HWY_INLINE void write(unsigned index, WordVector value, unsigned part = 0) const {
    set(operand(index).value + part, value);
  }

 private:
  const Operands& operands_;
  const Frame& frame_;
  bool whole_;
  ContextState& context_;
  unsigned lane_;
};

// A kernel is compiled twice, for `Whole` when no lane is paused, which spares it every mask.

template <auto Step, bool Whole>
HWY_INLINE void stepMain(const Operands& shared, const Frame& frame, Convoy convoy) {
  const Operands operands = shared;  // A local copy stays in registers across the stores.
  for (ContextState& context : convoy) {
    for (unsigned lane = 0; lane < kLanes; lane += kWidth) {
      Step(Slice(operands, frame, Whole, context, lane));
    }
  }
}

/// Makes a main kernel of a step that cannot fault or branch.
template <auto Step>
unsigned onMain(const Operands& operands, Address /*next*/, Frame& frame, Convoy convoy) {
  frame.active == kAllLanes ? stepMain<Step, true>(operands, frame, convoy)
                            : stepMain<Step, false>(operands, frame, convoy);
  return static_cast<unsigned>(convoy.size());
}

template <auto Step, bool Whole>
HWY_NOINLINE bool stepAux(const Operands& shared, Frame& frame, Convoy convoy) {
  const Operands operands = shared;
  bool declined = false;
  for (ContextState& context : convoy) {
    for (unsigned lane = 0; lane < kLanes; lane += kWidth) {
      const Slice slice(operands, frame, Whole, context, lane);
      if constexpr (std::is_void_v<decltype(Step(slice))>) {
        Step(slice);
      } else if (HWY_UNLIKELY(!Step(slice))) {
        frame.declined[&context - convoy.data()] |= frame.active & (laneBit(kWidth) - 1) << lane;
        declined = true;
      }
    }
  }
  return declined;
}

/// Makes an aux kernel of a step. The step may return false, before it has changed anything, to
/// decline its slice.
template <auto Step>
bool onAux(const Operands& operands, Frame& frame, Convoy convoy) {
  return frame.active == kAllLanes ? stepAux<Step, true>(operands, frame, convoy)
                                   : stepAux<Step, false>(operands, frame, convoy);
}

}  // namespace tilesim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
