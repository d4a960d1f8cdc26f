#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "engine/replica_groups.hpp"
#include "ir/views.hpp"
#include "ops/operation.hpp"
#include "tilesim/sim/ir.hpp"

// What a `Model` holds. Loops, results, arguments and seeds are already spelt out as assignments,
// so the analysis, the lowering and the golden model each have only these few kinds of node to
// know.
namespace tilesim::ir {

using ArrayId = std::size_t;
using RegionId = std::size_t;

inline constexpr RegionId kMainRegion = 0;

/// Where a value's elements are.
struct Span {
  ArrayId array;
  Interval elements;
};

struct Array {
  enum class Role : std::uint8_t {
    Temporary,  // It is dead after `lastUse`.
    Kept,       // An output, or a function's parameter or result.
    Input,
    Variable,
    Constant,
  };

  std::string name;
  Type type;
  std::size_t size;
  Role role = Role::Temporary;
  Spread spread = Spread::Broadcast;
  /// Empty for one that every region can use.
  std::optional<RegionId> region;
  /// An index into that region's nodes.
  std::size_t lastUse = 0;
  std::size_t uses = 0;
  bool isAssigned = false;
  std::vector<std::byte> constant;  // As `Values::encode` gives it.
  /// For a view: the array whose memory it shares, unless that or any view of it is assigned to.
  std::optional<ArrayId> base;
};

/// The last input is the seed, if the operation takes one.
struct Apply {
  const Operation* operation;
  OptionValues options;
  TensorType reference;
  /// Its seed is a stored one, or derived from one, so mixed seeding hashes in the replica's
  /// number.
  bool seedIsPerReplica = false;
};

struct Assign {};

/// Its output is its inputs' elements, arranged anew. They are copied unless it can share a `base`.
struct View {
  Arrangement arrangement;
};

struct Collective {
  enum class Kind : std::uint8_t { AllReduce, AllGather, ReduceScatter };
  Kind kind;
  ReplicaGrouping groups;
};

struct Call {
  RegionId body;
};

/// The input is the condition.
struct If {
  RegionId ifTrue;
  RegionId ifFalse;
};

/// Runs `count` times or else, while its input is true.
struct Loop {
  RegionId body;
  std::optional<std::uint64_t> count;
};

struct Node {
  std::string name;
  std::variant<Apply, Assign, Collective, Call, If, Loop, View> kind;
  ValueList inputs;
  /// What an operation, a view or a collective makes, or an assignment changes.
  std::optional<Value> output;
  /// The user did not ask for it by name.
  bool isPlumbing = false;
  std::size_t id = 0;  // Unique in the model.
};

/// "add", "all-reduce", "loop", ...
std::string_view operationOf(const Node& node);

/// The main graph, or a body.
struct Region {
  std::string name;
  std::optional<RegionId> parent;
  std::vector<Node> nodes;
  /// The arrays of other regions that it, or a region within it, changes; and a function's
  /// parameters that it does.
  std::set<ArrayId> changes;

  // Of a function.
  ValueList parameters;
  ValueList results;
  std::optional<Value> seedParameter;

  /// What its random operations derive their seeds from, once one needs it.
  std::optional<Value> baseSeed;
  std::uint32_t seedsDerived = 0;
};

/// A variable of two words. On replica r it starts with r added to the low one.
struct StoredSeed {
  Value value;
  std::optional<std::uint64_t> start;  // Otherwise the program's seed.
  bool isStepped = false;
};

struct NamedValue {
  std::string name;
  Value value;
};

struct ModelData {
  explicit ModelData(unsigned replicaCount);

  static ModelData& of(Model& model) { return *model.data_; }
  static const ModelData& of(const Model& model) { return *model.data_; }

  static Span spanOf(const Value& value) {
    return {value.array_, {value.first_, value.first_ + value.size_}};
  }
  /// Throws unless the value is of this model.
  const Array& arrayOf(const Value& value) const;

  /// It belongs to the innermost open region, unless it is a constant.
  Value addArray(std::string name, TensorType type, Array::Role role = Array::Role::Temporary);
  /// To the innermost open region.
  void add(Node node);
  /// Throws unless the innermost open region can see the value.
  void use(const Value& value);
  /// The same, and its memory is then never given to another.
  void keep(const Value& value);

  RegionId current() const { return open.back(); }
  /// Calls `build` with a new region open.
  RegionId addRegion(std::string regionName, bool isFunction, const std::function<void()>& build);

  // These add nodes, and check what they are given.
  Value apply(const Operation& operation, ValueList inputs, const TensorType& reference,
              const OptionValues& options, const Seed& seed);
  /// The same, with any side output after the result.
  ValueList applyForAll(const Operation& operation, ValueList inputs, const TensorType& reference,
                        const OptionValues& options, const Seed& seed);
  /// As `Model::apply` and `Model::generate`, but the options need not be text.
  Value apply(std::string_view operation, const ValueList& inputs, const Settings& options = {},
              const Seed& seed = {});
  Value generate(std::string_view operation, const TensorType& type, const Settings& options,
                 const Seed& seed = {});
  void assign(const Value& target, const Value& source);
  Value copy(const Value& value, std::string copyName);
  Value view(Arrangement arrangement, const ValueList& sources);
  Value integers(const Shape& shape, const Values& values);

  /// A new seed for something in the innermost open region.
  Value deriveSeed();
  /// Gives a loop's body the base seed of its next iteration.
  void advanceSeed(const Value& index);

  unsigned replicas;
  std::vector<Array> arrays;
  std::vector<Region> regions;
  std::vector<RegionId> functions;  // Each calls only those before it.
  ValueList hostValues;             // The inputs and variables.
  std::vector<NamedValue> outputs;
  std::vector<StoredSeed> seeds;
  std::size_t nodeCount = 0;

  // Of the building.
  std::vector<RegionId> open;
  std::string name;
  bool isPlumbing = false;
  bool isBroken = false;
  /// Values do not carry metadata from node to node, so only a model of one node may have quarter.
  bool allowsQuarter = false;

 private:
  void useArray(ArrayId id);
  Value seedFor(const Seed& seed);
  Value baseSeed();
  bool isPerReplica(const Seed& seed) const;
  StoredSeed& addStoredSeed(std::optional<std::uint64_t> start);
  Value derive(const Value& base, const Value& offset);
  Value step(StoredSeed& seed);

  /// For each region, its arrays that the bodies of its next node use.
  std::map<RegionId, std::vector<ArrayId>> capturedBy_;
};

/// Marks the nodes that are added in its lifetime.
class Plumbing {
 public:
  explicit Plumbing(ModelData& model)
      : model_(model), before_(std::exchange(model.isPlumbing, true)) {}
  Plumbing(const Plumbing&) = delete;
  Plumbing& operator=(const Plumbing&) = delete;
  ~Plumbing() { model_.isPlumbing = before_; }

 private:
  ModelData& model_;
  bool before_;
};

/// Returns `action()`. If that throws, part of an operation or body may have been added.
template <typename Action>
decltype(auto) building(ModelData& model, Action action) {
  if (model.isBroken) throw Error("the model cannot be used after a call that failed");
  try {
    return action();
  } catch (...) {
    model.isBroken = true;
    throw;
  }
}

}  // namespace tilesim::ir
