#pragma once

#include <limits>
#include <memory>
#include <optional>

#include "core/core.hpp"
#include "core/tile_image.hpp"
#include "core/tile_store.hpp"

namespace tilesim {

/// What a tile did in one cycle.
struct Step {
  Cycles cycle = 0;
  std::optional<ContextId> issuer;  // The rest is empty without one.
  Address pc = 0;
  const Bundle* bundle = nullptr;  // Also null where the fault is that there is none.
  Effects effects;
};

/// One tile on its own, which goes forward when it is told to. It holds the only copy of the tile's
/// state, so what is written between two steps takes effect in the next. A call that is out of
/// place throws an `Error`, and changes nothing. Hold a `DefaultFloatMode` while stepping.
class Stepper {
 public:
  class Snapshot;
  static constexpr Cycles kNoLimit = std::numeric_limits<Cycles>::max();

  /// Ignores the target's number of tiles. `tile` is what $TILE_ID and fault reports say.
  explicit Stepper(const Target& target, TileId tile = {});
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;

  const Target& target() const { return code_->target(); }
  TileId tile() const { return lane_.tile(); }
  /// Of an empty program, until one is loaded.
  const Code& code() const { return *code_; }

  /// Also writes the program's initialised data.
  void load(std::shared_ptr<const Program> program);
  /// Becomes a tile of a chip that has this code, as it was in that cycle.
  void become(TileId tile, const TileImage& image, std::shared_ptr<const Code> code, Cycles cycle);

  /// Lets time pass between two runs.
  void waitUntil(Cycles cycle);

  /// The supervisor will run from `entry`, with `argument` in $m0, until it executes `sync 3` or
  /// the tile halts, as it does after `maxCycles`. Time and state carry over from run to run.
  void start(Address entry, Address argument = 0, Cycles maxCycles = kNoLimit);
  bool isRunning() const { return core_.isRunning(); }
  /// The cycle that comes next. After a fault, that of the fault.
  Cycles cycle() const { return lane_.origin + core_.control().cycle(); }
  /// Why the last run halted, if it did.
  std::optional<FaultReport> fault() const;

  /// Takes one cycle.
  Step step();
  /// Issues the context's next bundle now, whoever's turn it is. This follows a design that has
  /// another timing, so cycle counts are no longer the chip's.
  Step stepOutOfTurn(ContextId context);
  /// For a caller that brings its own datapath, and so issues by itself.
  Core& core() { return core_; }

  /// The worker's next draw gives these bits. Its generator advances all the same.
  void injectDraw(ContextId worker, const Draw& bits);

  /// Registers, generators and memory.
  TileView view() const { return {*lane_.group, lane_.index}; }
  /// Whether the context has a next bundle: a worker from its launch to its exit, and the
  /// supervisor throughout a run. A fault leaves both as they were.
  bool isActive(ContextId context) const;
  Address pc(ContextId context) const { return core_.pc(context); }
  /// Also ends any repeat that the context is in.
  void setPc(ContextId context, Address pc);
  /// What `get` or `uget` would give. Nothing, where the context has no such register.
  std::optional<std::uint32_t> readCsr(ContextId context, unsigned index) const;
  /// Also sets what only the supervisor or the hardware could, such as $VERTEX_BASE or $FP_STS.
  /// Returns false for one that follows from other state, such as a count of cycles.
  bool writeCsr(ContextId context, unsigned index, std::uint32_t value);

  /// Memory that is as it was in `earlier` is shared with it.
  Snapshot snapshot(const Snapshot* earlier = nullptr) const;
  /// Takes the snapshot of any stepper with the same target.
  void restore(const Snapshot& snapshot);

 private:
  using InjectedDraws = std::array<std::optional<Draw>, kMaxWorkers>;

  void requireRunning() const;
  void requireActive(ContextId context) const;
  /// Leaves the tile between two runs.
  void rest(std::shared_ptr<const Code> code, Cycles cycle);

  std::shared_ptr<const Code> code_;
  TileStore store_;
  Lane lane_;
  ComputeRecord record_;  // Of the last run.
  Core core_;
  InjectedDraws injected_;
};

/// Everything that decides what a stepper does next, with its program.
class Stepper::Snapshot {
 public:
  Cycles cycle() const { return origin_ + control_.cycle(); }

 private:
  friend class Stepper;
  Snapshot(const Stepper& stepper, const Snapshot* earlier);

  std::shared_ptr<const Code> code_;
  TileImage image_;
  TileId tile_;
  Cycles origin_;
  Cycles deadline_;
  Control control_;
  bool isRunning_;
  std::vector<FaultReport> faults_;
  InjectedDraws injected_;
};

}  // namespace tilesim
