#pragma once

#include "core/compute_record.hpp"
#include "core/control.hpp"
#include "core/tile_group.hpp"

namespace tilesim {

/// One tile during a compute phase: its data, under a `Control` that it may share with others.
/// This is the reference for what a tile does; every engine comes here for all but plain work.
struct Lane {
  TileGroup* group = nullptr;
  unsigned index = 0;
  Cycles origin = 0;    // The chip's time at cycle 0 of the control.
  Cycles deadline = 0;  // In the chip's time. An issue from then on faults instead.
  bool recordsWorkers = false;
  GroupObserver* observer = nullptr;

  TileId tile() const { return group->tile(index); }

  /// Readies the supervisor for the phase.
  void start(Address argument) const;

  /// Executes the issuer's next bundle. The caller then retires the flow, unless that is a halt.
  Effects issue(const Control& control, ContextId issuer, Datapath& datapath) const;
  /// The same, with the units called directly.
  Effects issue(const Control& control, ContextId issuer) const;

  /// Executes a bundle that has only an aux half, outside the flow of control. It must not fault.
  void executeAux(const Code& code, Tally& tally, ContextId worker, const Bundle& bundle) const;

  /// Notes a launch, an exit, a sync or a halt. Call it before retiring the issue.
  void record(const Control& control, ContextId issuer, Flow flow, Fault fault,
              ComputeRecord& record) const;
};

/// Those of the lanes in which a context draws when it issues that bundle.
inline LaneMask lanesThatDraw(const ContextState& context, const Decoded& decoded, LaneMask lanes) {
  if (!decoded.usage.has(trait::kRounds)) return decoded.usage.has(trait::kDraws) ? lanes : 0;
  const std::uint32_t* modes = context.row(reg::kFpControl);
  return lanesWhere(lanes,
                    [&](unsigned lane) { return (modes[lane] & kFpStochasticRounding) != 0; });
}

/// Whether the tile has finished with the phase after this.
constexpr bool endsPhase(Flow flow) {
  return flow.kind == Flow::Kind::SyncChip || flow.kind == Flow::Kind::Halt;
}

}  // namespace tilesim
