#pragma once

#include <vector>

#include "lockstep/kernel.hpp"
#include "tile/code.hpp"

namespace tilesim {

/// How to run one bundle in lock step: the main half first, since only it can fault, then the aux.
struct VectorBundle {
  bool isHot = false;  // Each half that it has, has a kernel.
  bool setsFlags = false;
  MainKernel main = nullptr;
  AuxKernel aux = nullptr;
  Operands mainOperands{};
  Operands auxOperands{};
  /// Where main loads registers that aux reads, the load waits in the shadow until aux is done.
  /// This kernel then moves it.
  AuxKernel release = nullptr;
  Operands releaseOperands{};
  /// For the lanes that the aux kernel declines.
  Bundle auxAlone;
};

/// The kernels for a program, indexed as its `Code` is.
std::vector<VectorBundle> vectorise(const Code& code, const KernelTable& kernels);

}  // namespace tilesim
