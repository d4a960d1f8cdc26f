#pragma once

#include <vector>

#include "core/code.hpp"
#include "lanes/kernel.hpp"

namespace tilesim {

struct VectorInstruction {
  Kernel kernel = nullptr;  // Null where there is nothing to do.
  KernelOperands operands{};

  unsigned operator()(Frame& frame, ContextState* contexts, unsigned count) const {
    return kernel(operands, frame, contexts, count);
  }
};

/// How to run one bundle in lock step: the main half first, since that may fault, and then the aux.
struct VectorBundle {
  /// Registers that the aux half reads and the main half loads. They are copied beforehand.
  struct Saved {
    Register to;
    Register from;
    unsigned count;
  };

  bool hasKernels = false;
  Traits auxTraits = 0;
  VectorInstruction main;
  VectorInstruction aux;
  FixedList<Saved, 2> saved;
  /// For the lanes that the aux kernel declines. It reads the copies too.
  Bundle auxAlone;
};

/// A program's kernels, for one instruction set of the host.
struct VectorCode {
  VectorCode(const Code& decoded, const KernelSet& set);

  const VectorBundle& operator[](const Decoded& decoded) const { return bundles[decoded.index]; }

  const Code* code;
  const KernelSet* kernels;
  std::vector<VectorBundle> bundles;
};

}  // namespace tilesim
