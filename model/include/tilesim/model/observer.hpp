#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tilesim/isa/effects.hpp"
#include "tilesim/isa/program.hpp"
#include "tilesim/model/schedule.hpp"
#include "tilesim/model/statistics.hpp"
#include "tilesim/model/target.hpp"
#include "tilesim/model/tile_fault.hpp"

namespace tilesim {

/// The chip spent the cycles [begin, end) in one phase of a superstep.
struct PhaseEvent {
  Phase phase;
  std::string_view name;
  Cycles begin;
  Cycles end;
  /// As in `StepStatistics`. Zero if a tile halted.
  std::uint64_t busyTileCycles = 0;
  unsigned computingTiles = 0;
  /// Of all the tiles, once the phase is over. Empty if a tile halted.
  Accounts accounts = {};
};

/// A message held its sender's port for `length` cycles from `sent`, and each receiver's for as
/// long up to `arrived`.
struct MessageEvent {
  const Message& message;
  Cycles sent;
  Cycles arrived;
  Cycles length;
};

/// A worker ran one vertex over the cycles [begin, end). If its tile halted, that is the end.
struct WorkerEvent {
  TileId tile;
  ContextId worker;
  Address entry;
  Cycles begin;
  Cycles end;
  /// The tile's cycles that were this context's turns, by cause. Empty for a worker that was
  /// halted.
  Accounts accounts = {};

  /// Whether both are the same run of a vertex.
  bool operator==(const WorkerEvent& other) const {
    return tile == other.tile && worker == other.worker && entry == other.entry &&
           begin == other.begin && end == other.end;
  }
};

/// A context issued a bundle.
struct IssueEvent {
  TileId tile;
  ContextId context;
  Cycles cycle;
  const Bundle& bundle;
  const Effects& effects;
};

/// What a context is doing.
enum class ContextActivity : std::uint8_t {
  Idle,
  Running,
  Repeating,
  Waiting,  // A worker for its last instruction or branch, or the supervisor for the workers.
};

/// "idle", "running", "repeating" or "waiting".
std::string_view nameOf(ContextActivity activity);

struct ContextSignals {
  ContextActivity activity;
  Address pc;                                // Of its next bundle.
  std::span<const std::uint32_t> registers;  // Indexed by `Register`.
};

struct RegisterSignal {
  Register reg;
  std::string name;  // "m0", "aacc31" or "FP_STS".
};

/// The registers that have storage in such a context, under names that a waveform can use.
std::vector<RegisterSignal> registerSignals(ContextKind context);

/// One of a tile's three ways into memory, each 8 bytes wide. A load of 16 takes both load ports.
struct MemoryPortSignals {
  std::uint32_t bytes = 0;  // Zero in a cycle that does not use the port. The rest then stays.
  Address address = 0;
  std::uint64_t data = 0;

  bool operator==(const MemoryPortSignals&) const = default;
};

/// The signals of a clocked tile, once they have settled in one cycle. A unit's signals keep their
/// values until it is used again, and its counter shows when that is.
struct SignalEvent {
  TileId tile;
  Cycles cycle;
  std::optional<ContextId> issuer;
  Address pc;
  const Bundle* bundle;  // Null unless one issued.

  std::uint64_t draws;
  Draw draw;
  GeneratorState generator;

  std::uint64_t maskLanes;
  std::uint32_t maskProbability;
  std::uint32_t maskKept;

  std::uint64_t roundingLanes;
  float roundingInput;
  std::uint32_t roundingNoise;
  std::uint16_t roundingResult;

  std::uint64_t macs = 0;
  std::uint64_t matrixInput = 0;
  std::uint64_t matrixWeights = 0;
  float matrixTerm = 0;

  /// The workers, and then the supervisor.
  std::span<const ContextSignals> contexts = {};
  /// The two for loads, and the one for stores.
  std::array<MemoryPortSignals, 3> memoryPorts = {};

  // Every lane of the units.
  std::span<const std::uint32_t> maskInputs = {};
  std::span<const std::uint32_t> maskRandomFields = {};
  std::span<const std::uint32_t> maskResults = {};
  std::span<const float> roundingInputs = {};
  std::span<const std::uint32_t> roundingNoises = {};
  std::span<const std::uint32_t> roundingResults = {};
  std::span<const float> matrixTerms = {};
};

/// What an observer wants to hear of one tile.
struct Interest {
  bool workers = false;
  bool issues = false;    // Takes the tile out of lock step.
  bool messages = false;  // Those that it sends or receives.
  bool signals = false;   // The tile must be clocked.
};

/// The only way out of the model for traces. Observing changes no result and no cycle count.
///
/// Every call is made on the thread that runs the simulation. Within a phase, issues and signals
/// come first, by rising cycle, but in no set order of tiles within a cycle. The workers follow,
/// sorted by tile, begin and worker, or the messages, by arrival; then the phase itself; then any
/// fault. An exception ends the run.
class Observer {
 public:
  virtual ~Observer() = default;

  /// Asked once for each tile, at the start of each run.
  virtual Interest interestIn(TileId /*tile*/) const { return {}; }

  virtual void onStart(const Target& /*target*/, const Program& /*program*/) {}
  /// The event's `end` is not yet known, and equals its `begin`.
  virtual void onPhaseStart(const PhaseEvent& /*event*/) {}
  virtual void onSignals(const SignalEvent& /*event*/) {}
  virtual void onMessage(const MessageEvent& /*event*/) {}
  virtual void onIssue(const IssueEvent& /*event*/) {}
  virtual void onWorker(const WorkerEvent& /*event*/) {}
  virtual void onPhase(const PhaseEvent& /*event*/) {}
  virtual void onFault(const FaultReport& /*report*/) {}
  /// The part of the run that is done, from 0 to 1. Called often, even within a long step.
  virtual void onProgress(double /*fraction*/) {}
  /// The supervisor worked from `entry` until it next waited for its workers. These come among the
  /// workers, for the same tiles.
  virtual void onSupervisor(const WorkerEvent& /*event*/) {}
};

}  // namespace tilesim
