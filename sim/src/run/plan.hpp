#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "run/job.hpp"
#include "tilesim/sim/replicas.hpp"
#include "verify/mismatch.hpp"

namespace tilesim {

/// A job's work, compiled and loaded on new chips. The job must outlive its run.
class Plan {
 public:
  struct Input {
    Tensor tensor;
    /// Its elements, once or for each replica in turn.
    SharedArray array;
  };

  struct Output {
    Tensor tensor;
    /// Whether it is a whole variable, which a strict job may surround with guards;
    bool isVariable = false;
    /// and whether the run should set all of that.
    bool isOverwritten = false;
    /// Where every tile has all of it, those of tile 1 and up.
    std::vector<Tensor> otherCopies;
  };

  virtual ~Plan() = default;

  virtual const Graph& graph() const = 0;
  virtual Replicas& chips() = 0;
  /// Every rank calls it, once the inputs are written. It gives the statistics, and whatever else
  /// of the result is particular to this kind of work.
  virtual Result run() = 0;
  /// Rank 0 calls it afterwards, if the job verifies.
  virtual std::optional<Mismatch> compareWithGolden(const Result& /*result*/) { return {}; }

  std::vector<Input> inputs;
  std::vector<Output> outputs;
  /// Those that a codelet's user has named, each with its bytes on every tile that runs a vertex.
  std::vector<std::pair<std::string, std::vector<Tensor>>> structs;
};

std::unique_ptr<Plan> compile(const Job& job, const RunSettings& settings, const ModelWork& work);
std::unique_ptr<Plan> compile(const Job& job, const RunSettings& settings, const CodeletWork& work);

/// Compares one of the result's outputs with as many expected elements.
std::optional<Mismatch> compareOutput(const Job& job, Plan& plan, const Result& result,
                                      std::size_t index, const Expectation& expected);

/// For an output that an operation made by rounding, from nothing but the model's inputs.
struct RoundedOutput {
  std::size_t index;
  const Operation* operation;
  const OptionValues* options;
  /// Each as the model has it on one replica.
  std::vector<std::pair<SharedArray, Shape>> inputs;
  /// Whether the next output is the operation's too.
  bool hasSideOutput = false;
};
std::optional<RoundedOutput> findRoundedOutput(const ModelWork& work);

/// Of one replica, or else of all together.
std::optional<RoundingReport> measureRounding(const Job& job, const Result& result,
                                              const std::optional<RoundedOutput>& rounded,
                                              std::optional<unsigned> replica = {});

}  // namespace tilesim
