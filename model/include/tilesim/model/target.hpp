#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tilesim/isa/instruction.hpp"
#include "tilesim/isa/memory_map.hpp"
#include "tilesim/isa/unit_design.hpp"

namespace tilesim {

/// Every parameter of the simulated machine. The defaults are the Mk2 IPU's.
struct Target {
  std::uint32_t tiles = 1472;
  std::uint32_t workers = 6;
  std::uint32_t memoryBytes = 624 * 1024;
  std::uint32_t clockMegahertz = 1330;

  std::uint32_t syncCycles = 100;
  std::uint32_t exchangeLatency = 70;
  std::uint32_t exchangeBytesPerCycle = 4;
  /// Between replicas.
  std::uint32_t linkLatency = 700;
  std::uint32_t linkBytesPerCycle = 24;

  /// Cycles until the supervisor can use a result, or go on after a branch, launch or `put`.
  std::uint32_t supervisorLatency = 6;
  /// Extra slots for a worker's taken branch to a bundle that is not 8-byte aligned.
  std::uint32_t misalignedBranchSlots = 1;
  /// Indexed by `LatencyClass`.
  std::array<std::uint32_t, kLatencyClasses> slots = {1, 1, 2, 3, 3, 4, 5, 5, 6};

  UnitDesigns units;
  /// Slots for urand, grand and rmask.
  std::uint32_t drawSlots = 1;

  Generation generation = Generation::Ipu2;

  /// The fewest cycles between two draws on a tile, as if its workers shared the generator's logic.
  std::uint32_t drawInterval = 1;
  /// Slots for an instruction while it rounds stochastically.
  std::uint32_t roundingSlots = 1;

  MemoryMap memoryMap() const { return {kMemoryBase + memoryBytes}; }

  /// Throws an `Error` that names the key of the first impossible value.
  void validate() const;

  /// Sets the parameter with that key, or throws an `Error` that names it.
  void set(std::string_view key, std::int64_t value);

  bool operator==(const Target&) const = default;
};

/// A chip that was built.
struct NamedTarget {
  std::string_view name;
  Target target;
};

/// "mk2", which is the default, "bow" and "c600".
std::span<const NamedTarget> namedTargets();

/// How far a modelled number or behaviour can be trusted.
enum class Basis : std::uint8_t { MatchesHardware, Documented, Assumed };

/// "matches hardware", "documented" or "assumed".
std::string_view nameOf(Basis basis);

struct TargetParameter {
  std::string_view key;  // As in a target file: "exchange.latency".
  std::string_view meaning;
  Basis basis;  // Of the default.
  std::uint32_t min;
  std::uint32_t max;
  std::function<std::uint32_t(const Target&)> valueIn;
  /// Does not validate.
  std::function<void(Target&, std::uint32_t)> assign;
  /// The names of the values from zero up, if they are not numbers.
  std::vector<std::string_view> choices;

  std::string textIn(const Target& target) const;
};

std::span<const TargetParameter> targetParameters();

/// Something that the model does and no parameter changes.
struct ModelledBehaviour {
  std::string_view description;
  Basis basis;
};

std::span<const ModelledBehaviour> modelledBehaviours();

}  // namespace tilesim
