// Picks among the host's instruction sets at run time. CMake compiles kernels.cpp for each.

#include <hwy/targets.h>

#if HWY_ARCH_X86
#include <pmmintrin.h>
#endif

#include "lanes/kernel.hpp"
#include "tilesim/model/simulation_options.hpp"

namespace tilesim {

// clang-format off
namespace avx512 { extern const KernelSet kKernels; }
namespace avx2   { extern const KernelSet kKernels; }
namespace sse4   { extern const KernelSet kKernels; }
namespace neon   { extern const KernelSet kKernels; }
// clang-format on

namespace {

struct InstructionSet {
  std::int64_t target;
  unsigned bits;
  const KernelSet* kernels;
};

std::vector<InstructionSet> usableSets() {
  std::vector<InstructionSet> sets{
#if HWY_ARCH_X86_64
      {HWY_AVX3, 512, &avx512::kKernels},
      {HWY_AVX2, 256, &avx2::kKernels},
      {HWY_SSE4, 128, &sse4::kKernels},
#elif HWY_ARCH_ARM_A64
      {HWY_NEON, 128, &neon::kKernels},
#endif
  };
  static const std::int64_t supported = hwy::SupportedTargets();
  std::erase_if(sets, [](const InstructionSet& set) { return (supported & set.target) == 0; });
  return sets;
}

}  // namespace

#if HWY_ARCH_X86
KernelFloatMode::KernelFloatMode() { _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON); }
KernelFloatMode::~KernelFloatMode() { _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_OFF); }
#else
KernelFloatMode::KernelFloatMode() = default;
KernelFloatMode::~KernelFloatMode() = default;
#endif

std::vector<unsigned> vectorWidths() {
  std::vector<unsigned> widths;
  for (const InstructionSet& set : usableSets()) widths.push_back(set.bits);
  return widths;
}

const KernelSet* kernelsFor(unsigned vectorBits) {
  for (const InstructionSet& set : usableSets()) {
    if (vectorBits == 0 || vectorBits == set.bits) return set.kernels;
  }
  return nullptr;
}

}  // namespace tilesim
