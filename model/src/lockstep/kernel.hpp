#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "tile/tile_group.hpp"

namespace tilesim {

/// What a vector kernel knows of the tiles that it is running.
struct Frame {
  // All ones in each lane that takes part, and zero in each that is paused.
  alignas(64) Row<std::uint32_t> active32;
  alignas(64) Row<std::uint64_t> active64;
  LaneMask active;
  unsigned leader;  // Any one of the active lanes.

  TileGroup* group;
  /// An aligned access in [firstSafe, firstSafe + safeBytes) cannot fault by itself.
  Address firstSafe;
  std::uint32_t safeBytes;

  /// Set by a main kernel that does not go on to the next bundle.
  Flow flow;
  /// Set by an aux kernel: for each context of the convoy, the lanes that it left undone.
  std::array<LaneMask, kMaxWorkers> declined;
};

using Operands = std::array<Operand, kMaxOperands>;

/// Contexts that issue one bundle in consecutive cycles. A kernel does them all in one call.
using Convoy = std::span<ContextState>;

/// Runs the convoy in order, and returns how many it ran. It stops, leaving the context untouched,
/// at one that may fault in any lane, or whose lanes disagree with the first on a branch.
using MainKernel = unsigned (*)(const Operands&, Address next, Frame&, Convoy);

/// Handles the ordinary values, which raise no flag. Returns whether it declined any lane.
using AuxKernel = bool (*)(const Operands&, Frame&, Convoy);

/// A faster way to do the common cases of one row of the instruction table.
template <typename Kernel>
struct KernelRow {
  std::string_view mnemonic;
  Kernel kernel;
  bool (*accepts)(const Instruction&) = nullptr;  // Null for all.
};

/// The kernels for one vector width.
struct KernelTable {
  std::vector<KernelRow<MainKernel>> main;
  std::vector<KernelRow<AuxKernel>> aux;
};

/// Null if the host lacks that width. Zero asks for the widest.
const KernelTable* kernelsFor(unsigned vectorBits);

}  // namespace tilesim
