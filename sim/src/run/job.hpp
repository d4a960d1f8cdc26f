#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ops/operation.hpp"
#include "run/notes.hpp"
#include "support/host_array.hpp"
#include "tilesim/model/observer.hpp"
#include "tilesim/model/simulation_options.hpp"
#include "tilesim/sim/checker.hpp"

namespace tilesim {

enum class Verification : std::uint8_t {
  None,
  /// The output, and every generator afterwards, must equal the golden model's.
  Results,
  /// Also, the bytes around the output must survive. The output and the generators start as noise,
  /// so that nothing is right by luck. This moves tensors in memory.
  Strict,
};

/// What any job has, whatever it runs.
struct RunSettings {
  std::uint64_t seed = 0;
  std::uint32_t modifier = 0;
  Seeding seeding = Seeding::Poplar;
  bool stochasticRounding = false;
  bool nanOnOverflow = false;
  std::uint64_t repeat = 1;

  Target target;
  SimulationOptions simulation;
  std::vector<Observer*> observers;
  /// If it is set, a `Checker` watches, and what it finds goes here even if the run throws.
  std::vector<Finding>* findings = nullptr;

  /// Sets the seeding, the float mode and, if asked, the generators. Returns the seed, as a
  /// constant.
  Tensor addPrologue(Graph& graph, program::Sequence& program, bool setsSeed) const;
  /// Runs it, for the only time, with the observers and any checker watching.
  RunStatistics runOn(Engine& engine) const;
  /// The same, where something else runs it.
  RunStatistics watching(Engine& engine, const std::function<RunStatistics()>& run) const;
};

/// One operation, run on a chip of its own.
struct Job : RunSettings {
  const Operation* operation = nullptr;
  OptionValues options;

  /// One for each of the operation's inputs.
  std::vector<HostArray> inputs;
  /// Those of the first input; without one, of the output.
  Type type = Type::Float;
  Shape shape;

  /// Keeps the seed from an operation that takes one: the job starts with setSeed instead.
  bool unseeded = false;
  /// They stand in for the built-in codelets of the same names.
  std::vector<Codelet> replacements;
  Verification verification = Verification::None;
  /// Lets the result keep the chip, and its output stay there until it is wanted.
  bool streamsOutput = false;

  /// As `Operation::result` takes them.
  std::vector<TensorType> operandTypes() const;
  bool passesSeed() const { return operation->takesSeed && !unseeded; }
  /// Whether it starts with setSeed. An operation may draw outside the reach of its own seed.
  bool setsSeed() const {
    return !passesSeed() || operation->draws(options, type, stochasticRounding);
  }
};

struct HostSeconds {
  double compile = 0;  // From an empty graph to a chip with its code loaded.
  double simulate = 0;
  double verify = 0;
};

struct JobResult {
  HostArray output;
  RunStatistics statistics;
  HostSeconds seconds;
  /// The global symbols of the code, among them the name of each codelet in it.
  SymbolTable symbols;
  /// The first thing that verification found wrong, and the store that made it so.
  std::optional<std::string> mismatch;
  /// From `Operation::report`. A strict job has none.
  std::optional<RoundingReport> rounding;
  Activity activity;
};

/// Throws `TileFault`, `Interrupted`, or another `Error` for a job that cannot be run.
JobResult runJob(const Job& job);

}  // namespace tilesim
