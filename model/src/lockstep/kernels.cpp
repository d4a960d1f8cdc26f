// Compiles the vector kernels for each instruction set, and picks among them at run time.

#include <array>
#include <limits>
#include <type_traits>
#include <utility>

#include "lockstep/kernel.hpp"
#include "tilesim/isa/packed_pointers.hpp"
#include "tilesim/model/simulation_options.hpp"

// One instruction set for each width is enough, and a row needs vectors of a fixed size.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lockstep/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128

#include "lockstep/kernels/control-inl.hpp"
#include "lockstep/kernels/floating-inl.hpp"
#include "lockstep/kernels/integer-inl.hpp"
#include "lockstep/kernels/memory-inl.hpp"
#include "lockstep/kernels/random-inl.hpp"

namespace tilesim::HWY_NAMESPACE {

const KernelTable& kernelTable() {
  static const KernelTable table = [] {
    KernelTable rows;
    integer::addKernels(rows);
    memory::addKernels(rows);
    control::addKernels(rows);
    floating::addKernels(rows);
    random::addKernels(rows);
    return rows;
  }();
  return table;
}

}  // namespace tilesim::HWY_NAMESPACE

#endif

#if HWY_ONCE

namespace tilesim {
namespace {

struct InstructionSet {
  std::int64_t target;
  unsigned bits;
  const KernelTable& (*table)();  // Null if it was not compiled.

  bool isUsable() const { return table != nullptr && (hwy::SupportedTargets() & target) != 0; }
};

constexpr auto kInstructionSets = std::to_array<InstructionSet>({
    {HWY_AVX3, 512, HWY_CHOOSE_AVX3(kernelTable)},
    {HWY_AVX2, 256, HWY_CHOOSE_AVX2(kernelTable)},
    {HWY_SSE4, 128, HWY_CHOOSE_SSE4(kernelTable)},
    {HWY_NEON, 128, HWY_CHOOSE_NEON(kernelTable)},
});

}  // namespace

std::vector<unsigned> vectorWidths() {
  std::vector<unsigned> widths;
  for (const InstructionSet& set : kInstructionSets) {
    if (set.isUsable()) widths.push_back(set.bits);
  }
  return widths;
}

const KernelTable* kernelsFor(unsigned vectorBits) {
  for (const InstructionSet& set : kInstructionSets) {
    if ((vectorBits == 0 || vectorBits == set.bits) && set.isUsable()) return &set.table();
  }
  return nullptr;
}

}  // namespace tilesim

#endif
