#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "ops/operation.hpp"
#include "run/vertex_state.hpp"
#include "support/host_array.hpp"
#include "tilesim/model/tile_fault.hpp"
#include "tilesim/sim/checker.hpp"
#include "tilesim/sim/session.hpp"
#include "verify/findings.hpp"
#include "verify/mismatch.hpp"

// What the runner takes and gives. `prepare` makes a job of a request.
namespace tilesim {

struct Executable;

using SharedArray = std::shared_ptr<const HostArray>;

/// What any job has, whatever it runs.
struct RunSettings {
  std::uint64_t seed = 0;
  std::uint32_t modifier = 0;
  Seeding seeding = Seeding::Poplar;
  FloatMode floatMode;
  std::uint64_t repeat = 1;
  unsigned replicas = 1;
  ir::RngState rngState = ir::RngState::Managed;
  Target target;
  SimulationOptions simulation;

  /// The outputs, and the generators afterwards, must equal the golden model's.
  bool verifies = false;
  /// The registers and the outputs start as noise, so that nothing is right by luck, and the bytes
  /// around the outputs must survive. This moves tensors in memory.
  bool isStrict = false;
  bool wantsRandomStates = false;
  /// The chip has its generators and its float mode already, so nothing seeds or sets them.
  bool isOnOpenChip = false;
  /// For the outputs' expected values. Without one they are compared bit for bit.
  std::optional<Tolerance> tolerance;
  std::vector<IgnoredFinding> ignored;
  /// What a strict job has in the bytes around its outputs; if NaNs, around its inputs too.
  Filler padding = Filler::AnyBits;

  /// The ranks that share the replicas, if there are several.
  Network* network = nullptr;
  Dialect dialect = Dialect::CommandLine;
};

/// A model. An operation is a model of one node.
struct ModelWork {
  struct Input {
    ir::Value value;
    /// Its elements, once or for each replica in turn.
    SharedArray array;
  };

  ir::Model model;
  std::vector<Input> inputs;
  /// To resume from.
  std::optional<std::vector<ir::RandomState>> randomStates;
  /// They stand in for the built-in codelets of the same names.
  std::vector<Codelet> replacements;
  /// For a golden model that is a user's own function.
  std::optional<Tolerance> goldenTolerance;
};

/// A user's own codelet, run as one vertex on each tile that has a part of the buffers.
struct CodeletWork {
  Codelet codelet;
  std::vector<CodeletBuffer> buffers;
  VertexState state;  // Resolved.
};

/// The elements of the leading buffer, the first of the longest, for each tile that runs a vertex.
/// If its shape is [tiles, ...], each gets a row; otherwise it is mapped linearly.
std::vector<Interval> splitOverTiles(std::span<const CodeletBuffer> buffers, const Target& target);

enum class Authority : std::uint8_t { GoldenModel, Expected, GuardBytes };

/// "golden model", "expected" or "guard bytes".
std::string_view nameOf(Authority authority);

struct Job {
  /// A model's outputs, or every buffer of a codelet.
  struct Output {
    std::string name;
    /// The narrow float format, if the elements are its codes.
    std::optional<std::string> codesOf;
    /// The bits that it must have.
    SharedArray expected;
    /// The values that it approximates, against which its errors are measured.
    SharedArray exact;
  };

  RunSettings settings;
  std::variant<ModelWork, CodeletWork> work;
  std::vector<Output> outputs;

  // How a summary describes it.
  std::string operation;  // Or "model", or "exec".
  Settings options;
  std::string subject;  // "dropout: float32 [8, 128]"
  /// What the first output should follow.
  std::optional<Distribution> distribution;
  /// What the user should know about its inputs and options.
  std::vector<std::string> notes;

  /// The `Error` for a wrong name lists the near ones.
  std::size_t outputIndex(std::string_view name) const;
  /// What its outputs are compared with, if anything.
  std::optional<Authority> authority() const;
};

/// An input of an operation.
struct Argument {
  SharedArray array;
  bool isPerReplica = false;
};

/// `reference` describes the first operand on one replica or, without any, the result.
Job operationJob(const RunSettings& settings, const Operation& given, const OptionValues& options,
                 const TensorType& reference, std::span<const Argument> operands);

/// Throws unless an array with elements for each replica has their axis. Returns the shape without
/// it.
Shape shapeOnOneReplica(const HostArray& array, unsigned replicas);

struct HostSeconds {
  double compile = 0;  // From an empty graph to a chip with its code loaded.
  double simulate = 0;
  double verify = 0;
};

/// Where tile 0 has a buffer or a struct of a codelet. One that is empty there has no place.
struct BufferPlace {
  std::string name;
  Address address;
  std::size_t bytes;

  /// The numbers of the memory elements that it is in, rising.
  std::vector<unsigned> elements() const;
};

/// What a run gave. Under MPI it is empty, except on rank 0.
struct Result {
  /// One for each of the job's. With several replicas, their axis is first. The elements stay on
  /// the tiles until they are wanted, so they can go straight to a file.
  std::vector<HostArray> outputs;
  RunStatistics statistics;  // Of replica 0.
  HostSeconds seconds;
  /// The first thing that was found wrong, and the store that made it so.
  std::optional<std::string> mismatch;
  std::optional<RoundingReport> rounding;
  std::vector<ir::Label> labels;
  std::vector<ir::RandomState> randomStates;
  /// The global symbols of the code, among them the name of each codelet in it.
  SymbolTable symbols;
  bool isRandom = false;
  std::vector<BufferPlace> places;  // By rising address.
  /// A user's vertex exited with failure, or went to the barrier by itself.
  bool endedBadly = false;
  /// The findings that say where, if no checker was watching.
  std::vector<Finding> badEndings;
  std::size_t ignoredFindings = 0;

  std::vector<std::string> notes;
  /// The notes that a setting changed nothing: those that hold, and those that this run refutes.
  std::vector<std::string> idleNotes;
  std::vector<std::string> refutedNotes;
  std::shared_ptr<const Executable> executable;
};

class Plan;
struct Mismatch;

/// They watch replica 0.
struct Watchers {
  std::vector<Observer*> observers;
  /// If it is set, a `Checker` watches, and what it finds goes here even if the run throws.
  /// Those that the job ignores are left out.
  std::vector<Finding>* findings = nullptr;

  // For the debugger.
  /// It is called when the chips have their inputs, and are about to run.
  std::function<void(const std::shared_ptr<Plan>&)> onLoaded = {};
  /// If it is set, any mismatch goes here, and no second run looks for its cause.
  std::optional<Mismatch>* mismatch = nullptr;
};

/// Compiles the job, writes its inputs, simulates it and checks its outputs. Throws `TileFault`,
/// `Interrupted`, or another `Error` for a job that cannot be run. Given the plan of an equal job,
/// it runs on that plan's chips.
Result runJob(const Job& job, const Watchers& watchers = {}, std::shared_ptr<Plan> compiled = {});

/// What `Result::rounding` would be for one replica alone.
std::optional<RoundingReport> roundingOnReplica(const Job& job, const Result& result,
                                                unsigned replica);

/// The share of the chip's tile-cycles that were busy.
double utilisation(const StepStatistics& step, const Target& target);
/// The share of the chip's matrix units that were at work, over all the cycles of the run.
double shareOfMatrixPeak(const RunStatistics& statistics, const Target& target);
StepStatistics totalOf(const RunStatistics& statistics);
double simulatedSeconds(const RunStatistics& statistics, const Target& target);

/// The fault of a user's codelet, with what it left behind.
class CodeletFault final : public TileFault {
 public:
  struct Remains {
    std::string message;
    /// Of the context that faulted, by names such as "m3" and "FP_STS".
    std::vector<std::pair<std::string, std::uint32_t>> registers;
    /// Tiles above the halted one may have been stopped anywhere, so their parts are given as they
    /// were before the run. Where each tile has a copy, it is the halted one's.
    std::vector<std::pair<std::string, HostArray>> buffers;
  };

  CodeletFault(const TileFault& fault, Remains remains)
      : TileFault(fault), remains_(std::make_shared<const Remains>(std::move(remains))) {}

  const char* what() const noexcept override { return remains_->message.c_str(); }
  const Remains& remains() const { return *remains_; }

 private:
  std::shared_ptr<const Remains> remains_;  // So that a copy cannot throw.
};

}  // namespace tilesim
