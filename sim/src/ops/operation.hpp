#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ops/rounding_report.hpp"
#include "support/npy.hpp"
#include "support/parse.hpp"
#include "support/setting.hpp"
#include "support/text.hpp"
#include "tilesim/golden/array.hpp"
#include "tilesim/golden/chip.hpp"
#include "tilesim/golden/layout.hpp"
#include "tilesim/isa/unit_design.hpp"
#include "tilesim/sim/graph.hpp"
#include "tilesim/sim/program.hpp"
#include "tilesim/sim/tensor.hpp"
#include "tilesim/sim/tensor_type.hpp"
#include "tilesim/sim/values.hpp"

namespace tilesim {

enum class OptionKind : std::uint8_t {
  Real,
  Scalar,  // A real, or an integer with all of its 64 bits.
  Type,
  Extents,  // A shape.
  Word,     // Any text, which the operation reads with `parse`.
  Switch,   // On the command line it has no value.
};

/// A setting of one operation, such as dropout's `--keep`.
struct Option {
  std::string_view name;
  OptionKind kind;
  /// As a user would type it. Where it is empty, the operation may work one out: see `has`.
  std::string_view defaultValue;
  std::string_view help;
  /// The tiles hold it in the type of the operand, which may be too narrow for it.
  bool hasOperandType = false;
};

/// An operation's settings, checked and with the defaults filled in.
class OptionValues {
 public:
  OptionValues() = default;
  /// Refuses an unknown name, and a value that is not of its option's kind.
  OptionValues(std::span<const Option> options, const Settings& given,
               Dialect dialect = Dialect::CommandLine);

  const Settings& settings() const { return settings_; }
  bool has(std::string_view name) const { return settings_.contains(name); }

  /// As the user would give it, for a message.
  std::string spelt(std::string_view name, std::string_view value = "") const {
    return spell(dialect_, name, value);
  }

  /// Returns `use(value)`, whose `Error` then names the option. Asking for one that has no value is
  /// an `Error` too, which tells the user to give one.
  template <typename Use>
  auto read(std::string_view name, Use use) const {
    const Setting& value = find(name);
    return inContext(optionName(dialect_, name), [&] { return std::invoke(use, value); });
  }
  double real(std::string_view name) const { return read(name, &Setting::real); }
  Scalar scalar(std::string_view name) const { return read(name, &Setting::scalar); }
  Type type(std::string_view name) const { return read(name, &Setting::type); }
  Shape shape(std::string_view name) const { return read(name, &Setting::shape); }
  /// For a word.
  template <typename Value>
  Value parse(std::string_view name, Value (*parser)(std::string_view)) const {
    return read(name, [&](const Setting& value) { return parser(value.text()); });
  }
  /// A switch that was not given is off.
  bool isOn(std::string_view name) const { return has(name) && read(name, &Setting::truth); }

 private:
  const Setting& find(std::string_view name) const;

  Settings settings_;
  Dialect dialect_ = Dialect::CommandLine;
};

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
  Target target = {};
};

/// What an operation that rounds is asked to report on.
struct ReportCall {
  const OptionValues& options;
  const HostArray& input;
  const HostArray& output;
  /// The rounding unit, if stochastic rounding is on.
  std::optional<RoundingDesign> stochastic;
  /// All of them, `input` first.
  std::vector<const HostArray*> inputs;
  const HostArray* sideOutput = nullptr;
  /// How many replicas had the same inputs and gave the same output, or else 1.
  unsigned copies = 1;
  /// Of the inputs, as the operation sees them on one replica.
  std::vector<Shape> shapes;
  Target target = {};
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
  /// For a result whose shape depends on the chip.
  Shape (*resultShape)(const Target&) = nullptr;
  /// For an operation that flat arrays of awkward values do not suit.
  std::vector<HostArray> (*makeInputs)(Type, std::size_t elements, std::mt19937_64&) = nullptr;
  bool needsIpu21 = false;
};

/// A second output, of the result's type. `build` and `golden` give both flat, the result first.
struct SideOutput {
  std::string_view name;
  Shape (*shape)(const OptionValues&, std::span<const TensorType> operands);
  /// The result means nothing without it.
  bool isEssential = false;
};

/// An option that stands in for the first input. Every row of that is the same.
struct MadeInput {
  std::string_view option;
  std::vector<double> (*row)(const OptionValues&, std::size_t length);
};

/// All that the front ends, models and `verify` know of an operation. To add one, write it in its
/// family's file, and list a new family in operation.cpp.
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

  std::function<Tensor(const BuildCall&)> build;
  /// Only the elements of the result count, and not its shape.
  std::function<golden::Array(const GoldenCall&)> golden;
  std::vector<CodeletCheck> checks;

  /// What it makes of these inputs or, if it has none, of this reference. It refuses shapes that do
  /// not go together.
  std::function<TensorType(const OptionValues&, std::span<const TensorType>)> result =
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
  Distribution (*distribution)(const OptionValues&, Type) = nullptr;
  /// For an operation that rounds: compares its input with its output.
  std::optional<RoundingReport> (*report)(const ReportCall&) = nullptr;
  /// For one whose input is a format's codes: how wide they are.
  unsigned (*codeBits)(const OptionValues&) = nullptr;

  /// The same operation with more inputs, or for other options: see `formFor`.
  std::vector<Operation> forms;
  bool (*suits)(const OptionValues&) = [](const OptionValues&) { return true; };
  /// If that does not follow the others, in type or in shape.
  std::optional<Type> lastInputType;
  std::optional<SideOutput> sideOutput;
  std::optional<MadeInput> madeInput;

  /// Adds and maps the tensor for input `index`, in the layout that suits the operation. It is
  /// asked for each that is constant or the host writes, and no earlier operation reads. The
  /// default is a linear mapping.
  Tensor (*addInput)(Graph&, const OptionValues&, std::span<const TensorType> operands,
                     std::size_t index) = nullptr;

  /// Its first input is bool, whatever the type of the others.
  bool hasCondition = false;
  /// The input that gives the operation its type.
  std::size_t referenceInput() const { return hasCondition ? 1 : 0; }
  Type typeOfInput(std::size_t index, Type type) const {
    return index < referenceInput() ? Type::Bool : type;
  }
};

/// `Operation::draws` for one that rounds its results in the type that it is given.
bool drawsToRoundHalves(const OptionValues& options, Type type, bool stochasticRounding);

/// The first of the operation and its forms that suits the options and has all of those inputs.
const Operation& formFor(const Operation& operation, const OptionValues& options,
                         const Names& given);
/// The same, by position. If none fits, it is the operation itself.
const Operation& formFor(const Operation& operation, const OptionValues& options,
                         std::span<const TensorType> operands);
/// Those of all its forms.
Names inputNames(const Operation& operation);
Names outputNames(const Operation& operation);

/// Throws unless the operation takes that type.
void checkType(const Operation& operation, Type type);

std::span<const Operation> operations();

/// For a registered operation that takes a seed, the same one drawing from the generators as they
/// are.
const Operation& withoutSeed(const Operation& operation);

/// In any letter case. The `Error` for a wrong name lists the near ones.
const Operation& findOperation(std::string_view name);

/// "float32 or float16"
std::string describeTypes(const Operation& operation);

}  // namespace tilesim
