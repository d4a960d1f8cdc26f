// The instruction table's behaviours, as vector kernels. This is compiled once for each instruction
// set of the host. So that the linker cannot hand such code to a host that lacks the set,
// everything outside the set's own namespace must be inlined; a test checks that.

#include "lanes/simd/vector_execution.hpp"
#include "semantics/table.hpp"

namespace tilesim::TILESIM_INSTRUCTION_SET {
namespace {

/// Whether all the lanes go one way, within the worker's code. If so, that is `flow`.
bool isUnanimous(const Outcome& outcome, LaneMask active, Flow& flow) {
  flow = outcome.taken != 0 ? outcome.whenTaken : outcome.otherwise;
  return (outcome.taken == 0 || outcome.taken == active) && staysInWorker(flow);
}

template <typename Behaviour>
[[gnu::flatten]] unsigned kernel(const KernelOperands& shared, Frame& frame, ContextState* contexts,
                                 unsigned count) {
  const KernelOperands operands = shared;  // A local copy stays in registers across the stores.
  const LaneMask active = frame.active;
  const LaneMask writable = frame.writable;
  for (unsigned i = 0; i < count; ++i) {
    Outcome outcome;
    bool branches = false;
    HWY_UNROLL(1)
    for (unsigned first = 0; first < kLanes; first += kWidth) {
      if (kWidth < kLanes && (active >> first & kWholeSlice) == 0) continue;
      VectorExecution execution(operands, frame, contexts[i], first, active, writable);
      Behaviour{}(execution);
      branches = execution.addTo(outcome);
    }
    Flow flow;
    if (HWY_UNLIKELY(outcome.declined != 0 || (branches && (!isUnanimous(outcome, active, flow) ||
                                                            (i != 0 && flow != frame.flow))))) {
      frame.outcome = outcome;
      return i;
    }
    if (branches) frame.flow = flow;
  }
  return count;
}

struct VectorBehaviour {
  VectorBehaviour() = default;
  template <typename Behaviour>
  constexpr VectorBehaviour(Behaviour /*behaviour*/) {
    if constexpr (std::is_invocable_v<Behaviour, VectorExecution&>) function = kernel<Behaviour>;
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
