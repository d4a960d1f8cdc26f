#pragma once

#include <list>

#include "core/stepper.hpp"
#include "run/debug/chip_run.hpp"

namespace tilesim::debug {

/// The return addresses of the calls that a context is in, the outermost first.
using CallStack = std::vector<Address>;

/// A copy of one of the chip's tiles, on a stepper, which goes either way within one stage.
class Replay {
 public:
  /// A snapshot takes as long as some thousands of cycles do.
  static constexpr Cycles kSnapshotInterval = 1 << 16;
  static constexpr std::size_t kMostSnapshots = 32;

  Replay(const Job& job, const Changes& changes)
      : settings_(job.settings), changes_(changes), stepper_(job.settings.target) {}

  Stepper& stepper() { return stepper_; }
  const CallStack& calls(ContextId context) const { return progress_.calls[indexOf(context)]; }
  /// It differs whenever one of the user's changes has been made.
  std::size_t changesPassed() const { return progress_.nextChange; }

  /// Goes on to the next issue, unless that is from `end` on, or the tile has stopped.
  std::optional<ContextId> awaitIssue(Cycles end);
  Step issue();

 private:
  friend class History;

  struct Progress {
    std::array<CallStack, kMaxWorkers + 1> calls;
    std::size_t nextChange = 0;
    Cycles lastChange = 0;
  };
  struct Snapshot {
    Stepper::Snapshot stepper;
    Progress progress;
  };

  /// The chip must be at the start of the stage, for each of these.
  void copyFrom(const ChipRun& chip, TileId tile, std::shared_ptr<const Code> code);
  /// Returns false unless the exchange is all that lies between the replay and the chip.
  bool catchUpWith(const ChipRun& chip);
  void launch(const ChipRun::Stage& stage);
  /// Returns false if it has no snapshot that is early enough.
  bool rewindTo(Cycles cycle);

  /// Makes those that are due by that cycle, and returns when the next one is.
  Cycles makeChanges(Cycles cycle);
  void takeSnapshot();
  void followCalls(const Step& step);

  const RunSettings& settings_;
  const Changes& changes_;
  Stepper stepper_;
  std::optional<std::size_t> stage_;
  Progress progress_;
  std::vector<Snapshot> snapshots_;  // By cycle.
  Cycles nextCheck_ = 0;             // Before it, there is no snapshot to take or change to make.
};

/// Any tile of a job, at any moment. What it keeps does not grow with the length of the run.
class History {
 public:
  static constexpr std::size_t kMostReplays = 16;
  static constexpr std::size_t kMostChanges = 1000;

  History(const Job& job, unsigned replica);

  ChipRun& chip() { return chip_; }
  const Code& code() const { return *code_; }
  const Changes& changes() const { return changes_; }

  /// It lasts until the next call, and the caller may take it further.
  Replay& at(Moment moment, TileId tile);

  /// Makes `action`, which may move only that context's PC, part of the history. Returns how many
  /// later changes it has dropped, since they were made to a future that is gone.
  std::size_t change(Moment moment, TileId tile, ContextId context,
                     const std::function<void(Stepper&)>& action);
  void dropChanges();

 private:
  const Job& job_;
  Changes changes_;
  ChipRun chip_;
  std::shared_ptr<const Code> code_;
  std::list<Replay> replays_;  // The latest to be used is first.
};

}  // namespace tilesim::debug
