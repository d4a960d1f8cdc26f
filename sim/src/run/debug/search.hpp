#pragma once

#include "engine/runtime_faults.hpp"
#include "run/debug/expression.hpp"
#include "run/debug/history.hpp"

namespace tilesim::debug {

/// A breakpoint, or with `watched` a watchpoint. It holds for every tile and context unless it
/// names one.
struct Breakpoint {
  enum class Trigger : std::uint8_t { Change, Load, Access };

  unsigned number = 0;
  std::optional<TileId> tile;
  std::optional<ContextId> context;
  std::string conditionText;
  bool isTemporary = false;
  unsigned hits = 0;

  /// Each with its condition or null, since aliases differ from place to place.
  std::map<Address, Expression> places;

  std::string name;  // Of what is watched, as it was typed.
  std::optional<Value> watched;
  Trigger trigger = Trigger::Change;
  std::vector<Stretch> stretches;  // If that is in memory.
  ContextId owner{};               // If it is in registers.
  Expression condition;
};

struct Hit {
  Breakpoint* breakpoint;
  /// For a watchpoint: its lanes from the first that changed to the last, or else all that were
  /// loaded or stored.
  std::size_t firstLane = 0;
  std::vector<std::byte> before;
  std::vector<std::byte> after;
  bool isLoad = false;
  /// A condition that cannot be worked out counts as true.
  std::optional<std::string> conditionError;
};

/// Places the events of a run in one order: by moment, then by tile, then within the cycle.
struct Position {
  enum class Part : std::uint8_t { Start, Break, Finding, Fault, Write, End };

  Moment moment;
  TileId tile{};
  Part part = Part::Start;

  auto operator<=>(const Position&) const = default;
};

/// Something to stop for, which a context meets as it issues a bundle.
struct Event {
  Position position;
  ContextId context{};
  Address pc = 0;
  std::vector<Hit> hits;
  std::vector<const Finding*> findings;
  std::optional<FaultReport> fault;
  bool isExit = false;
  /// Set if it was no bundle but an exchange that wrote: "the exchange 'sum', from tile 3".
  std::optional<std::string> delivery;

  /// The library's routines trap too, as on a division by zero, and that is a fault like any other.
  bool isAtOwnTrap() const {
    return fault && fault->fault.cause == FaultCause::Trap && !isInRuntime(*fault);
  }
};

/// Where a context is to stop of its own accord. Other contexts then stop for nothing but a fault.
struct Goal {
  ContextId context;
  /// Its next bundle is where it stands now.
  bool passesOne = false;
  /// It must be in fewer calls than this.
  std::size_t calls = SIZE_MAX;
};

/// Finds the first event, or the last, between two positions.
class Search {
 public:
  enum class Direction : std::uint8_t { Forward, Back };

  /// It looks at what lies beyond `from`. The findings must be in order of time.
  Search(History& history, std::span<Breakpoint> breakpoints, std::span<const Finding> findings,
         Direction direction, Position from, std::optional<Goal> goal);

  const std::optional<Event>& found() const { return found_; }
  /// Going back, the last store that a watchpoint let pass because it changed nothing.
  const std::optional<Event>& idleStore() const { return idleStore_; }

  /// Those that compute in the stage and may meet an event, in the best order to scan them in.
  std::vector<TileId> tilesToScan(std::size_t stage, std::span<const TileId> others);
  /// Replays the tile up to `end`. Returns the cycle in which it stopped running, if it did.
  std::optional<Cycles> scan(TileId tile, Moment begin, Cycles end);
  /// Takes the chip from that stage to the next, and looks at what its exchange writes. Returns as
  /// `ChipRun::goTo` does.
  bool crossExchange(std::size_t stage, ContextId context);
  bool watchesMemory() const;

 private:
  /// A part of a watchpoint, and what it held when last seen.
  struct Sample {
    Breakpoint* watchpoint;
    Stretch stretch;
    std::vector<std::byte> bytes;
  };
  class TileScan;

  /// Gives some of the sample's lanes their present bytes, and returns a hit if those differ.
  static std::optional<Hit> compare(Sample& sample, std::size_t first,
                                    std::span<const std::byte> now);
  /// Returns whether that ends the scan.
  bool offer(Event event);

  History& history_;
  std::span<Breakpoint> breakpoints_;
  std::span<const Finding> findings_;
  bool isForward_;
  Position after_;
  Position before_;
  TileId firstTile_;  // That of the goal, if there is one.
  std::optional<Goal> goal_;
  std::vector<std::uint8_t> hasBreakpoint_;  // Indexed as the `Code` is.
  std::optional<Event> found_;
  std::optional<Event> idleStore_;
};

}  // namespace tilesim::debug
