#pragma once

#include <compare>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "core/control.hpp"
#include "core/tile_image.hpp"
#include "run/plan.hpp"

// A debugger never stands in for the chip. The job runs as it always does, and is only held still
// between its supersteps, so that its tiles can be copied.
namespace tilesim::debug {

/// The start of a cycle. A *stage* runs from the start of one superstep's compute phase to that of
/// the next. Stage 0 is the chip as it was loaded, and the last is the chip after the job.
struct Moment {
  std::size_t stage = 0;
  Cycles cycle = 0;

  auto operator<=>(const Moment&) const = default;
};

/// What the user made of a tile at one moment.
struct Change {
  Moment moment;
  TileId tile;
  TileImage image;
  std::optional<std::pair<ContextId, Address>> jump;

  void makeIn(TileView view, Control* control) const;
};

/// By stage, and for each tile by cycle.
using Changes = std::vector<Change>;

/// Runs the job from start to end, and makes the changes to that replica on the way.
Result runWithChanges(const Job& job, unsigned replica, const Changes& changes, Watchers watchers);

/// A run of a job that waits at the start of each stage. It has a thread of its own, but that runs
/// only while the caller waits for it. It goes back by starting again.
class ChipRun {
 public:
  struct Stage {
    std::size_t index = 0;
    Cycles origin = 0;
    const Superstep* superstep = nullptr;  // Null in the first and the last.
  };

  /// How the job came out.
  struct Ending {
    /// On the replica that is being debugged. There is then no last stage.
    std::optional<FaultReport> fault;
    /// What any fault or other error says.
    std::optional<std::string> failure;
    std::optional<Mismatch> mismatch;
    bool endedBadly = false;  // As in `Result`.
  };

  /// The job and the changes must outlive it. It starts at stage 0.
  ChipRun(const Job& job, unsigned replica, const Changes& changes);
  ChipRun(const ChipRun&) = delete;
  ChipRun& operator=(const ChipRun&) = delete;
  ~ChipRun();

  /// Stops short at the last stage, and returns false after a fault. `beforeExchange` is called
  /// when the tiles have finished with a stage that another superstep follows.
  bool goTo(std::size_t stage, const std::function<void()>& beforeExchange = {});
  /// Runs the whole job under a `Checker`. The findings are set even if that is interrupted.
  void check(std::vector<Finding>& findings);

  // These hold until the next of those calls.
  const Stage& stage() const { return stage_; }
  const std::optional<Ending>& ending() const { return ending_; }
  Plan& plan() const;
  TileView tile(TileId tile) const;

 private:
  class Pauser;

  void restart(std::vector<Finding>* findings = nullptr);
  void abandon();
  void runToEnd(std::vector<Finding>* findings);
  /// The two threads take turns with these.
  void resume();
  void pause();

  const Job& job_;
  unsigned replica_;
  const Changes& changes_;

  std::unique_ptr<Pauser> pauser_;  // Null unless the chip is at `stage_`, or has ended.
  Stage stage_;
  std::optional<Ending> ending_;
  std::exception_ptr exception_;
  std::size_t wanted_ = 0;
  std::function<void()> beforeExchange_;
  bool isAbandoned_ = false;

  std::thread thread_;
  std::mutex mutex_;
  std::condition_variable turnPassed_;
  bool isChipsTurn_ = false;
};

}  // namespace tilesim::debug
