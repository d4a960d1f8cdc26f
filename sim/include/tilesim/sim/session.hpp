#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tilesim/sim/engine.hpp"
#include "tilesim/sim/float_mode.hpp"
#include "tilesim/sim/ir.hpp"
#include "tilesim/sim/network.hpp"

namespace tilesim::ir {

/// Which generator states the replicas round with.
enum class RngState : std::uint8_t {
  /// Each operation gets the identical ones if its results are provably equal on all replicas.
  Managed,
  Identical,
  Differing,
};

/// "managed", "identical" or "differing".
std::string_view nameOf(RngState state);

struct SessionOptions {
  Target target;
  SimulationOptions simulation;
  FloatMode floatMode;
  std::uint64_t seed = 0;
  std::uint32_t modifier = 0;
  RngState rngState = RngState::Managed;
  /// Through the main graph, in each run.
  std::uint64_t passes = 1;
  /// As for `Replicas`.
  Network* network = nullptr;
  Seeding seeding = Seeding::Poplar;
  /// They stand in for the built-in codelets of the same names.
  std::vector<Codelet> replacements = {};
  /// As `Graph::setGuardBytes`.
  std::uint32_t guardBytes = 0;
};

/// Which states one operation runs with, and why.
struct Label {
  std::string name;
  std::string operation;
  bool identicalSeeds;
  /// One that does not draw from the generators needs no swap.
  bool draws;
  std::string reason;
};

/// All that one replica's randomness depends on.
struct RandomState {
  /// Shaped [2, tiles, workers, 4], with the identical states first.
  std::vector<std::uint32_t> generators;
  /// Two words for each stored seed: the program's, and then those of single operations.
  std::vector<std::uint32_t> seeds;

  bool operator==(const RandomState&) const = default;
};

class Execution;

/// A model, compiled and loaded on its replicas. The model must outlive it, unchanged.
class Session {
 public:
  Session(const Model& model, const SessionOptions& options = {});
  Session(Session&&) noexcept;
  Session& operator=(Session&&) noexcept;
  ~Session();

  /// Sets an input or a variable on every replica, or on one. That is refused for a value on whose
  /// being equal everywhere the labels rest.
  void write(const Value& value, std::span<const std::byte> bytes);
  void write(const Value& value, std::span<const std::byte> bytes, unsigned replica);
  /// An input, variable or output: each replica's elements in turn. Only rank 0 gets any.
  std::vector<std::byte> read(const Value& value);

  /// Returns replica 0's statistics; it waits at the end for the others. The first run seeds the
  /// generators, unless their states have been set.
  RunStatistics run();

  /// One for each replica. Only rank 0 gets any.
  std::vector<RandomState> randomStates();
  void setRandomStates(std::span<const RandomState> states);

  /// Empty if stochastic rounding is off and nothing draws.
  const std::vector<Label>& labels() const;
  const std::vector<std::string>& warnings() const;

  /// For observers.
  Engine& engine(unsigned replica);

 private:
  friend class Execution;

  std::unique_ptr<Execution> execution_;
};

}  // namespace tilesim::ir
