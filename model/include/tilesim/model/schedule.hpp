#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tilesim/isa/memory_map.hpp"
#include "tilesim/model/ids.hpp"

namespace tilesim {

struct TileAddress {
  TileId tile;
  Address address;
};

/// Whole, aligned words that one tile sends once and any number of others receive.
struct Message {
  TileAddress source;
  std::uint32_t words;
  std::vector<TileAddress> destinations;
};

/// One round of the bulk-synchronous machine: sync, then exchange, then compute.
struct Superstep {
  /// No message may write what another reads or writes. With none, there is no exchange phase.
  std::vector<Message> messages;
  std::string exchangeName;

  /// The tiles that compute, in rising order, each with the argument that its supervisor finds in
  /// $m0. They run from `entry` until they execute `sync 3`; the others wait at the barrier.
  std::vector<TileAddress> launches;
  Address entry = kMemoryBase;
  std::string computeName;

  /// A byte that decides a `Branch` or a `While`, once the step is over.
  std::optional<TileAddress> predicate;
  /// Instead of messages: the chip pauses in its sync until the host lets it go on, and its
  /// exchange is then this long. That is how chips meet at their links.
  std::optional<Cycles> linkCycles;
};

/// An index into `Schedule::supersteps`.
enum class SuperstepId : std::uint32_t {};

/// A chip has been ready for that superstep's link since that cycle.
struct LinkWait {
  SuperstepId step;
  Cycles since;
};

/// An index into `Schedule::routines`.
enum class RoutineId : std::uint32_t {};

struct Loop;
struct Branch;
struct While;
using ScheduleItem = std::variant<SuperstepId, RoutineId, Loop, Branch, While>;

struct Loop {
  std::uint64_t count = 1;
  std::vector<ScheduleItem> body;
};

/// Runs `test`, and then one list or the other, as the test's predicate is zero or not.
struct Branch {
  SuperstepId test;
  std::vector<ScheduleItem> ifTrue;
  std::vector<ScheduleItem> ifFalse;
};

/// Runs `test` and then the body, again and again, until the test's predicate is zero.
struct While {
  SuperstepId test;
  std::vector<ScheduleItem> body;
};

/// What a chip runs. A superstep may appear in `order` any number of times.
struct Schedule {
  std::vector<Superstep> supersteps;
  std::vector<ScheduleItem> order;
  /// Each may call only those before it.
  std::vector<std::vector<ScheduleItem>> routines;
};

}  // namespace tilesim
