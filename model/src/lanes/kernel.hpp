#pragma once

#include <array>

#include "core/access_log.hpp"
#include "core/tally.hpp"
#include "core/tile_group.hpp"

namespace tilesim {

/// An instruction's operands, ready for a kernel.
struct KernelOperands {
  struct Operand {
    std::uint32_t value;  // The immediate, or where the first register's row starts, in words.
    std::uint16_t destination;  // Where the row that takes a write starts.
    bool isRegister;
    Broadcast broadcast;
  };
  std::array<Operand, kMaxOperands> operands;
  Address next;   // Of the bundle after this one.
  bool mayRound;  // Stochastically.
  bool isStream;  // It steps through memory.
};

/// Where the lanes of one context go after a kernel.
struct Outcome {
  LaneMask declined = 0;  // These are untouched, and have still to execute the instruction.
  LaneMask taken = 0;
  Flow whenTaken;
  Flow otherwise;
};

/// One weight word of every unit, as the dot products want it. The first to need it fills it in.
struct WideWeights {
  alignas(64) std::array<Row<double>, std::size_t{8} * kMatrixUnits> values;
  Row<std::uint32_t> spread;
  // What it was made from: `TileRegister::WeightVersion`, and the shape and format of the issue.
  Row<std::uint32_t> version{};
  Row<std::uint32_t> reading{};
};

/// What a kernel knows of the tiles that it is running.
struct Frame {
  LaneMask active;
  /// A trial run writes nothing, and only finds what would be declined.
  bool isTrial = false;

  TileGroup* group;
  std::uint32_t* memory;  // The group's.
  /// An aligned access in [firstSafe, firstSafe + safeBytes) cannot fault by itself.
  Address firstSafe;
  std::uint32_t safeBytes;
  /// As `safeBytes`, or zero while accesses are logged, so that none takes the quick path.
  std::uint32_t unloggedBytes;

  Generation generation;
  UnitDesigns designs;
  bool hasUsualUnits;  // They are the Mk2's, and nobody counts their work.
  Tally* tally;
  UnitActivity* units;  // Null without a profile.
  AccessLog* log;       // Null unless somebody watches.

  /// A kernel leaves here the flow of its regular contexts, and the outcome of an irregular one.
  Flow flow;
  Outcome outcome;
  /// Scattered words pass through these rows.
  alignas(64) std::array<Row<std::uint32_t>, 4> staging;
  std::array<WideWeights, 4> wideWeights;
};

/// One row's behaviour, compiled for vectors. It runs a batch of contexts in order, and stops after
/// the first that is not regular. It returns how many were: all their lanes executed, and went the
/// same way as the first context's, to another bundle of the worker.
using Kernel = unsigned (*)(const KernelOperands&, Frame&, ContextState* contexts, unsigned count);

/// The kernels for one instruction set of the host.
struct KernelSet {
  /// Indexed as the instruction table. Null where a behaviour runs tile by tile.
  const Kernel* rows;
  /// Copies consecutive rows, in each context. A narrower copy would stall the loads that follow.
  void (*copyRows)(unsigned to, unsigned from, unsigned rows, ContextState* contexts,
                   unsigned count);
};

/// Kernels must run while one of these lives. On x86 it has the thread take subnormal operands for
/// zeros, as the chip does, which spares them most of their flushing.
class KernelFloatMode {
 public:
  KernelFloatMode();
  KernelFloatMode(const KernelFloatMode&) = delete;
  KernelFloatMode& operator=(const KernelFloatMode&) = delete;
  ~KernelFloatMode();
};

/// Null if the host lacks that width. Zero asks for the widest.
const KernelSet* kernelsFor(unsigned vectorBits);

}  // namespace tilesim
