#pragma once

#include <cstdint>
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
};

/// An index into `Schedule::supersteps`.
enum class SuperstepId : std::uint32_t {};

struct Loop;
using ScheduleItem = std::variant<SuperstepId, Loop>;

struct Loop {
  std::uint64_t count = 1;
  std::vector<ScheduleItem> body;
};

/// What a chip runs. A superstep may appear in `order` any number of times.
struct Schedule {
  std::vector<Superstep> supersteps;
  std::vector<ScheduleItem> order;
};

}  // namespace tilesim
