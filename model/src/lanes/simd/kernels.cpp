// The instruction table's behaviours, as vector kernels. This is compiled once for each instruction
// set of the host. So that the linker cannot hand such code to a host that lacks the set,
// everything outside the set's own namespace must be inlined; a test checks that.

#include "lanes/simd/vector_execution.hpp"
#include "semantics/table.hpp"

namespace tilesim::TILESIM_INSTRUCTION_SET {
namespace {

/// An x86 host without AVX2 is too rare to be worth the time that this takes to compile.
constexpr bool kHasUsualVariant = HWY_TARGET != HWY_SSE4;

/// Whether all the lanes go one way, within the worker's code. If so, that is `flow`.
bool isUnanimous(const Outcome& outcome, LaneMask active, Flow& flow) {
  flow = outcome.taken != 0 ? outcome.whenTaken : outcome.otherwise;
  return (outcome.taken == 0 || outcome.taken == active) && staysInContext(flow);
}

template <typename Behaviour>
unsigned generalKernel(const KernelOperands& operands, Frame& frame, ContextState* contexts,
                       unsigned count, unsigned index, unsigned first);

/// Runs the batch from that context and slice on. The usual variant hands over to the general one
/// at the first slice that it declines.
template <typename Behaviour, bool Usual>
unsigned runBatch(const KernelOperands& operands, Frame& frame, ContextState* contexts,
                  unsigned count, unsigned index, unsigned first) {
  const LaneMask active = frame.active;
  for (; index < count; ++index, first = 0) {
    Outcome outcome;
    bool branches = false;
    HWY_UNROLL(1)
    for (first = kWidth < kLanes ? first : 0; first < kLanes; first += kWidth) {
      if (kWidth < kLanes && (active >> first & kWholeSlice) == 0) continue;
      VectorExecution<Usual> execution(operands, frame, contexts[index], first, active);
      Behaviour{}(execution);
      if (Usual && HWY_UNLIKELY(execution.declinedAny())) {
        return generalKernel<Behaviour>(operands, frame, contexts, count, index, first);
      }
      branches = execution.addTo(outcome);
    }
    Flow flow;
    const bool isRegular =
        (Usual || outcome.declined == 0) &&
        (!branches || (isUnanimous(outcome, active, flow) && (index == 0 || flow == frame.flow)));
    if (HWY_UNLIKELY(!isRegular)) {
      frame.outcome = outcome;
      return index;
    }
    if (branches) frame.flow = flow;
  }
  return count;
}

template <typename Behaviour>
[[gnu::flatten]] HWY_NOINLINE unsigned generalKernel(const KernelOperands& operands, Frame& frame,
                                                     ContextState* contexts, unsigned count,
                                                     unsigned index, unsigned first) {
  return runBatch<Behaviour, false>(operands, frame, contexts, count, index, first);
}

template <typename Behaviour>
[[gnu::flatten]] unsigned kernel(const KernelOperands& __restrict operands, Frame& __restrict frame,
                                 ContextState* contexts, unsigned count) {
  if constexpr (kHasUsualVariant) {
    if (!frame.isTrial) return runBatch<Behaviour, true>(operands, frame, contexts, count, 0, 0);
  }
  return generalKernel<Behaviour>(operands, frame, contexts, count, 0, 0);
}

struct VectorBehaviour {
  VectorBehaviour() = default;
  template <typename Behaviour>
  constexpr VectorBehaviour(Behaviour /*behaviour*/) {
    if constexpr (std::is_invocable_v<Behaviour, VectorExecution<false>&>)
      function = kernel<Behaviour>;
  }

  Kernel function = nullptr;
};

constexpr auto kRows = [] {
  const auto& table = semantics::kTable<VectorBehaviour>;
  std::array<Kernel, table.size()> rows{};
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = table[i].behaviour.function;
  return rows;
}();

[[gnu::flatten]] void copyRows(unsigned to, unsigned from, unsigned rows, ContextState* contexts,
                               unsigned count) {
  for (unsigned i = 0; i < count; ++i) {
    for (unsigned word = 0; word < rows * kLanes; word += kWidth) {
      storeWords(loadWords(contexts[i].row(from) + word), contexts[i].row(to) + word);
    }
  }
}

}  // namespace

extern const KernelSet kKernels;
constexpr KernelSet kKernels{kRows.data(), copyRows};

}  // namespace tilesim::TILESIM_INSTRUCTION_SET
