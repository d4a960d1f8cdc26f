#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tilesim/isa/instruction.hpp"
#include "tilesim/model/ids.hpp"
#include "tilesim/model/unit_activity.hpp"

namespace tilesim {

enum class Phase : std::uint8_t { Sync, Exchange, Compute };

/// "sync", "exchange" or "compute".
std::string_view nameOf(Phase phase);

/// Why a tile spent a cycle as it did. Every cycle of every tile has exactly one cause.
enum class Cause : std::uint8_t {
  Issue,          // A worker issued one instruction.
  DualIssue,      // It issued a bundle of two.
  MultiSlotWait,  // Its last instruction was still at work.
  BranchPenalty,  // It had branched to a misaligned bundle.
  Supervisor,     // The supervisor issued, or waited for its own pipeline.
  IdleWorker,     // The turn was that of a worker with nothing to run.
  Barrier,        // The tile was done, or had no work, while others computed.
  Exchange,
  Sync,
  GeneratorWait,  // A worker's draw was waiting behind those of the others.
};
inline constexpr auto kCauses = std::to_array<Cause>(
    {Cause::Issue, Cause::DualIssue, Cause::MultiSlotWait, Cause::BranchPenalty, Cause::Supervisor,
     Cause::IdleWorker, Cause::Barrier, Cause::Exchange, Cause::Sync, Cause::GeneratorWait});

/// "dual_issue"
std::string_view nameOf(Cause cause);

/// Tile-cycles by their cause.
class Accounts {
 public:
  std::uint64_t& operator[](Cause cause) { return counts_[static_cast<std::size_t>(cause)]; }
  std::uint64_t operator[](Cause cause) const { return counts_[static_cast<std::size_t>(cause)]; }
  std::uint64_t total() const;

  Accounts& operator+=(const Accounts& other);
  bool operator==(const Accounts&) const = default;

 private:
  std::array<std::uint64_t, kCauses.size()> counts_{};
};

/// A phase of one superstep, summed over the times that it ran.
struct StepStatistics {
  std::string name;
  Phase phase = Phase::Compute;
  std::uint64_t count = 0;
  Cycles cycles = 0;
  /// Tile-cycles in which an instruction issued, or in an exchange a tile was receiving.
  std::uint64_t busyTileCycles = 0;
  /// They add up to `cycles` times the number of tiles.
  Accounts accounts;
};

struct TileStatistics {
  /// Over all compute steps, until the tile reached each barrier.
  Cycles computeCycles = 0;
  /// Of memory in use. A `Simulation` does not know, and an `Engine` does.
  std::uint32_t bytes = 0;
};

/// The bundles that one line of source gave, summed over all tiles and contexts.
struct ProfiledLine {
  std::string file;
  std::uint32_t line = 0;
  std::string instruction;  // The first of them, disassembled.
  std::uint64_t issues = 0;
  /// The issues, and the waits and penalties that they caused.
  std::uint64_t tileCycles = 0;

  bool operator==(const ProfiledLine&) const = default;
};

struct Profile {
  /// Those that ran, by file and line.
  std::vector<ProfiledLine> lines;
  UnitActivity units;

  bool operator==(const Profile&) const = default;
};

/// The kinds of instruction that ran at all. It tells which parameters of the target had a say.
struct Usage {
  Traits traits = 0;
  std::uint16_t latencies = 0;  // A bit for each `LatencyClass`.
  /// Some instruction rounded to half precision stochastically.
  bool stochasticRounding = false;

  bool has(Traits any) const { return (traits & any) != 0; }
  bool has(LatencyClass latency) const { return (latencies >> static_cast<int>(latency) & 1) != 0; }

  Usage& operator|=(const Usage& other);
  bool operator==(const Usage&) const = default;
};

struct RunStatistics {
  /// In the order that they first ran. All the syncs make one step, which comes last.
  std::vector<StepStatistics> steps;
  /// A dual-issue bundle counts as two.
  std::uint64_t instructions = 0;
  std::vector<TileStatistics> tiles;
  /// If `SimulationOptions::profile` asked for one.
  std::optional<Profile> profile;
  Usage usage;
  MatrixActivity matrix = {};

  Accounts accounts() const;
  Cycles cycles() const;
  Cycles cycles(Phase phase) const;
};

}  // namespace tilesim
