#pragma once

#include "run/debug/search.hpp"

// The debugger's engine. It neither reads commands nor words its answers.
namespace tilesim::debug {

/// Why the debugger has stopped.
struct Stop {
  /// Empty at the end of the job, and where going back found nothing.
  std::optional<Event> event;
  bool isBack = false;
  std::optional<ChipRun::Ending> ending;
  /// As in `Search`, where going back found nothing.
  std::optional<Event> idleStore;
};

/// Every tile stands at the same moment, and one context of one tile is chosen. Any call that
/// simulates may throw `Interrupted`. Going forward, it has then got part of the way.
class Debugger {
 public:
  struct Options {
    unsigned replica = 0;
    /// Whether to stop at a `Checker`'s findings.
    bool checks = false;
    SourceFinder findSource;
  };
  enum class Motion : std::uint8_t { Continue, Step, Next, Finish, ReverseContinue, ReverseStep };

  /// The job must outlive it, and keeps the files that it includes as they now are. It stops before
  /// the first bundle of the job's own work.
  Debugger(Job& job, const Options& options);

  const Job& job() const { return job_; }
  const Symbols& symbols() const { return symbols_; }
  unsigned replica() const { return options_.replica; }
  Moment moment() const { return moment_; }
  TileId tile() const { return tile_; }
  ContextId context() const { return context_; }
  /// The superstep that is under way. There is none before the first, or after the job.
  const Superstep* superstep();
  bool hasEnded();

  void choose(TileId tile) { tile_ = tile; }
  void choose(ContextId context) { context_ = context; }
  /// If the chosen one is idle, chooses one that is not, on any tile.
  void chooseBusyContext();
  Frame frame();
  /// It lasts until the next call.
  Replay& replay(TileId tile) { return history_.at(moment_, tile); }

  Stop move(Motion motion);
  /// These two forget the changes. `run` goes on from the very first cycle to the first event.
  void start();
  Stop run();

  std::span<const Breakpoint> breakpoints() const { return breakpoints_; }
  /// Gives it its number, and finds what it watches.
  const Breakpoint& add(Breakpoint breakpoint);
  void remove(unsigned number);

  /// Sets all of the target's lanes. Returns how many later changes that has dropped.
  std::size_t set(const Value& target, const Value& source);
  const Changes& changes() const { return history_.changes(); }
  /// It differs whenever the changes do.
  std::uint64_t revision() const { return revision_; }
  /// Those that are known: the checker runs when the job first goes forward.
  std::span<const Finding> findings() const { return findings_; }
  bool wasCheckCutShort() const { return check_ == Check::Begun; }

 private:
  enum class Check : std::uint8_t { Due, Begun, Done };

  Position findStart();
  void standAt(Position position);
  void noteChange();
  /// Returns whether the chosen context was at a `trap`, and is now after it.
  bool skipTrap();
  Stop goForward(std::optional<Goal> goal);
  Stop goBack(std::optional<Goal> goal);
  /// These end early if the search finds something.
  void scanOnward(Search& search);
  void scanBack(Search& search);
  Stop arrive(Event event, bool isBack);

  const Job& job_;
  Options options_;
  History history_;
  Symbols symbols_;
  std::vector<Breakpoint> breakpoints_;
  unsigned lastNumber_ = 0;
  std::uint64_t revision_ = 0;
  std::vector<Finding> findings_;
  Check check_ = Check::Due;
  /// They are scanned too, so that their faults come in order among the other events.
  std::vector<TileId> faultyTiles_;

  Moment moment_;
  Position position_;  // After a write, this is still in the cycle before.
  TileId tile_{};
  ContextId context_{};
  std::optional<FaultReport> trap_;  // The user's own, if it has just stopped there.
  Position start_;
  ContextId startContext_{};
};

}  // namespace tilesim::debug
