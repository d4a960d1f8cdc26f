// Vector kernels for branches on which the tiles agree, and for the CSRs that kernels use often.

#if defined(TILESIM_KERNELS_CONTROL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILESIM_KERNELS_CONTROL_INL
#undef TILESIM_KERNELS_CONTROL_INL
#else
#define TILESIM_KERNELS_CONTROL_INL
#endif

#include "lockstep/kernels/generator-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilesim::HWY_NAMESPACE {

namespace control {

/// Runs the leading contexts in which every lane goes the way that the first lane does.
/// A `Branch` says whether a lane takes it, where to, and what else it writes.
template <typename Branch>
unsigned branch(const Operands& operands, Address next, Frame& frame, Convoy convoy) {
  const bool whole = frame.active == kAllLanes;
  const Flow taken = Branch::whenTaken(operands, next);
  const Flow untaken = Branch::whenNotTaken(operands, next);
  if (!Branch::isValid(operands, next, frame.group->memoryMap)) return 0;

  unsigned done = 0;
  for (ContextState& context : convoy) {
    bool someTake = false;
    bool someDoNot = false;
    for (unsigned lane = 0; lane < kLanes; lane += kWidth) {
      const Slice s(operands, frame, whole, context, lane);
      const WordMask takes = Branch::takes(s);
      someTake |= s.any(takes);
      someDoNot |= s.any(Not(takes));
    }
    const Flow flow = someTake ? taken : untaken;
    if (someTake == someDoNot || (done != 0 && flow != frame.flow)) break;
    frame.flow = flow;
    for (unsigned lane = 0; lane < kLanes; lane += kWidth) {
      Branch::update(Slice(operands, frame, whole, context, lane), next);
    }
    ++done;
  }
  return done;
}

template <auto Test, unsigned Label = 1>
struct Conditional {
  static HWY_INLINE bool isValid(const Operands& operands, Address /*next*/, MemoryMap map) {
    return map.isExecutable(operands[Label].value);
  }
  static HWY_INLINE Flow whenTaken(const Operands& operands, Address /*next*/) {
    return {Flow::Kind::Jump, operands[Label].value};
  }
  static HWY_INLINE Flow whenNotTaken(const Operands& /*operands*/, Address /*next*/) { return {}; }
  static HWY_INLINE WordMask takes(const Slice& s) { return Test(s.wordOrImmediate(0)); }
  static HWY_INLINE void update(const Slice& /*s*/, Address /*next*/) {}
};

HWY_INLINE WordMask always(WordVector x) { return Eq(x, x); }
HWY_INLINE WordMask isZero(WordVector x) { return Eq(x, splat(0)); }
HWY_INLINE WordMask isNonZero(WordVector x) { return Ne(x, splat(0)); }
HWY_INLINE WordMask isNegative(WordVector x) { return TestBit(x, splat(1U << 31)); }
HWY_INLINE WordMask isNonNegative(WordVector x) { return Not(isNegative(x)); }

struct Decrementing : Conditional<isNonZero> {
  static HWY_INLINE void update(const Slice& s, Address /*next*/) {
    s.write(0, Sub(Max(s.word(0), splat(1)), splat(1)));
  }
};

/// The counts may differ from lane to lane, so long as all or none are zero.
struct Repeat {
  static HWY_INLINE Address endOf(const Operands& operands, Address next) {
    return next + 8 * (operands[1].value + 1);
  }
  static HWY_INLINE WordVector count(const Slice& s) {
    return And(s.wordOrImmediate(0), splat(0xFFFF));
  }

  static HWY_INLINE bool isValid(const Operands& operands, Address next, MemoryMap map) {
    return next % 8 == 0 && map.isExecutable(endOf(operands, next));
  }
  static HWY_INLINE Flow whenTaken(const Operands& operands, Address next) {
    return {Flow::Kind::Repeat, endOf(operands, next)};
  }
  static HWY_INLINE Flow whenNotTaken(const Operands& operands, Address next) {
    return {Flow::Kind::Jump, endOf(operands, next)};
  }
  static HWY_INLINE WordMask takes(const Slice& s) { return isNonZero(count(s)); }
  static HWY_INLINE void update(const Slice& s, Address next) {
    s.set(reg::kRepeatCount, count(s));
    s.set(reg::kRepeatFirst, splat(next));
    s.set(reg::kRepeatEnd, splat(endOf({s.operand(0), s.operand(1)}, next)));
  }
};

/// How many of the leading contexts have a first operand that passes in every lane.
template <typename Test>
HWY_INLINE unsigned countWhile(const Operands& operands, Frame& frame, Convoy convoy, Test test) {
  unsigned done = 0;
  for (ContextState& context : convoy) {
    for (unsigned lane = 0; lane < kLanes; lane += kWidth) {
      const Slice s(operands, frame, false, context, lane);
      if (s.any(Not(test(s.word(0))))) return done;
    }
    ++done;
  }
  return done;
}

inline unsigned jumpToRegister(const Operands& operands, Address /*next*/, Frame& frame,
                               Convoy convoy) {
  const Address target = convoy.front().row(operands[0].value)[frame.leader];
  if (!frame.group->memoryMap.isExecutable(target)) return 0;
  frame.flow = {Flow::Kind::Jump, target};
  return countWhile(operands, frame, convoy,
                    [target](WordVector x) HWY_ATTR { return Eq(x, splat(target)); });
}

/// Takes the exits that succeed in every lane, since they leave the tiles' status as it is.
template <auto Test>
unsigned exitWith(const Operands& operands, Address /*next*/, Frame& frame, Convoy convoy) {
  frame.flow = {Flow::Kind::Exit};
  return countWhile(operands, frame, convoy, [](WordVector x) HWY_ATTR { return Test(x); });
}

HWY_INLINE void workerNumber(const Slice& s) {
  s.write(0, splat(static_cast<std::uint32_t>(&s.context() - s.frame().group->contexts.data())));
}

/// The supervisor has another register at the index of $WSR.
inline unsigned getWorkerStatus(const Operands& operands, Address next, Frame& frame,
                                Convoy convoy) {
  if (convoy.data() == &frame.group->context(ContextId::Supervisor)) return 0;
  return onMain<workerNumber>(operands, next, frame, convoy);
}

HWY_INLINE unsigned generatorWord(const Operand& index) {
  return csr::kUpper + index.value - csr::kPrng;
}

HWY_INLINE void getGeneratorWord(const Slice& s) {
  s.write(0, generatorWords(s)[generatorWord(s.operand(1))]);
}

HWY_INLINE void putGeneratorWord(const Slice& s) {
  std::array<WordVector, 4> words = generatorWords(s);
  words[generatorWord(s.operand(0))] = s.word(1);
  setGeneratorWords(s, words);
}

HWY_INLINE void putTas(const Slice& s) { s.set(reg::kTas, s.word(1)); }

HWY_INLINE void clearFloatState(const Slice& s) {
  s.set(reg::kFpStatus, AndNot(s.word(1), s.get(reg::kFpStatus)));
  const WordMask zeroes = TestBit(s.word(1), splat(kFpZeroAccumulators));
  for (unsigned i = 0; i < reg::kAccumulators; ++i) {
    s.set(reg::accumulator(i), IfThenZeroElse(zeroes, s.get(reg::accumulator(i))));
  }
}

/// Accepts an instruction whose operand is one of `Count` CSRs.
template <unsigned Index, unsigned First, unsigned Count = 1>
bool names(const Instruction& instruction) {
  return instruction.operands[Index].value - First % csr::kUpper < Count;
}

inline void addKernels(KernelTable& table) {
  // clang-format off
  table.main.insert(table.main.end(), {
    {"bri",     branch<Conditional<always, 0>>},
    {"br",      jumpToRegister},
    {"brz",     branch<Conditional<isZero>>},
    {"brnz",    branch<Conditional<isNonZero>>},
    {"brneg",   branch<Conditional<isNegative>>},
    {"brpos",   branch<Conditional<isNonNegative>>},
    {"brnzdec", branch<Decrementing>},
    {"rpt",     branch<Repeat>},
    {"exitz",   exitWith<isZero>},
    {"exitnz",  exitWith<isNonZero>},
    {"exitneg", exitWith<isNegative>},
    {"exitpos", exitWith<isNonNegative>},
    {"get",     getWorkerStatus, names<1, csr::kWorkerStatus>},
  });
  table.aux.insert(table.aux.end(), {
    {"uget", onAux<getGeneratorWord>, names<1, csr::kPrng, 4>},
    {"uput", onAux<putGeneratorWord>, names<0, csr::kPrng, 4>},
    {"uput", onAux<putTas>,           names<0, csr::kTas>},
    {"uput", onAux<clearFloatState>,  names<0, csr::kFpClear>},
  });
  // clang-format on
}

}  // namespace control

}  // namespace tilesim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
