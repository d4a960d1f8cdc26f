#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ops/options.hpp"
#include "ops/rounding_report.hpp"
#include "support/npy.hpp"
#include "tilesim/golden/array.hpp"
#include "tilesim/golden/chip.hpp"
#include "tilesim/golden/layout.hpp"
#include "tilesim/sim/graph.hpp"
#include "tilesim/sim/program.hpp"
#include "tilesim/sim/tensor_type.hpp"

namespace tilesim {

struct Job;

/// What the front ends call an operation's result.
inline constexpr std::string_view kOutputName = "out";

/// What an operation builds its part of a graph from.
struct BuildCall {
  Graph& graph;
  program::Sequence& program;
  const OptionValues& options;
  std::span<const Tensor> inputs;
  /// The first input; without one, a linearly mapped tensor of the job's type and shape.
  Tensor reference;
  /// Null if the operation is to draw from the generators as they are.
  const Tensor* seed;
  std::uint32_t modifier;
};

/// The same, in the golden model's own terms.
struct GoldenCall {
  golden::Chip& chip;
  const OptionValues& options;
  std::span<const golden::Array> inputs;
  golden::Type type;  // These two describe the reference.
  const golden::Shape& shape;
  const golden::Layout& layout;  // Of the result.
  std::optional<golden::Seed> seed;
};

golden::Type toGolden(Type type);

/// How `verify` reaches a codelet through an operation.
struct CodeletCheck {
  std::string codelet;
  Type type;
  /// Each case takes one of these.
  std::vector<Settings> settings = {{}};
  /// Bit n makes input n a single element.
  unsigned scalarInputs = 0;
};

/// All that the command line and `verify` know of an operation. To add one, write it in
/// registry/operations/ and list its family in operations.cpp.
struct Operation {
  std::string_view name;
  std::string_view alias;  // Another spelling.
  std::string_view summary;
  std::vector<Option> options;
  /// The names of the input tensors.
  std::vector<std::string_view> inputs;
  /// What the inputs may be; without inputs, the output.
  std::vector<Type> types;
  /// Otherwise a job starts with setSeed, for the sake of stochastic rounding.
  bool takesSeed = false;
  /// Its codelets override the tile's floating-point mode.
  bool setsFloatMode = false;

  std::function<Tensor(const BuildCall&)> build;
  /// Only the elements of the result count, and not its shape.
  std::function<golden::Array(const GoldenCall&)> golden;
  std::vector<CodeletCheck> checks;

  /// What it makes of these inputs or, if it has none, of this reference. It refuses shapes that do
  /// not go together.
  TensorType (*result)(const OptionValues&, std::span<const TensorType>) =
      [](const OptionValues&, std::span<const TensorType> operands) { return operands[0]; };
  /// Whether it advances the workers' generators, even if it has a seed.
  bool (*draws)(const OptionValues&, Type, bool stochasticRounding) = [](const OptionValues&, Type,
                                                                         bool) { return false; };

  /// How to read float64 and int64 inputs. The second is narrowed only if `types` has int32.
  NpyOptions (*narrowing)(const OptionValues&) = [](const OptionValues&) {
    return NpyOptions{.narrowInt64 = true};
  };

  /// What a user should know about options that were accepted.
  std::optional<std::string> (*warning)(const OptionValues&, Type) = nullptr;

  /// For a random one: what its results imitate.
  Law (*law)(const OptionValues&, Type) = nullptr;
  /// For an operation that rounds: compares the job's input with its output.
  std::optional<RoundingReport> (*report)(const Job&, const HostArray& output) = nullptr;
  /// For one whose input is a format's codes: how wide they are.
  unsigned (*codeBits)(const OptionValues&) = nullptr;
};

/// `Operation::draws` for one that rounds its results in the type that it is given.
bool drawsToRoundHalves(const OptionValues& options, Type type, bool stochasticRounding);

/// Throws unless the operation takes that type.
void checkType(const Operation& operation, Type type);

std::span<const Operation> operations();

/// In any letter case. The `Error` for a wrong name lists the near ones.
const Operation& findOperation(std::string_view name);

/// "float32 or float16"
std::string describeTypes(const Operation& operation);

}  // namespace tilesim
