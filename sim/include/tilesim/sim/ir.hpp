#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "tilesim/sim/tensor_type.hpp"
#include "tilesim/sim/values.hpp"

// Programs of whole operations, which a `Session` runs on replicas. Link `tilesim::ir`.
namespace tilesim::ir {

struct ModelData;

/// Consecutive elements of one of a model's arrays. It names them, and so sees later changes.
class Value {
 public:
  Type type() const { return type_.type; }
  const Shape& shape() const { return type_.shape; }
  const TensorType& tensorType() const { return type_; }
  std::size_t size() const { return size_; }

  // These are aliases of the same elements.
  Value reshape(Shape shape) const;
  /// Along the first dimension.
  Value slice(std::size_t begin, std::size_t end) const;

 private:
  friend struct ModelData;

  const ModelData* model_ = nullptr;
  std::size_t array_ = 0;
  std::size_t first_ = 0;
  std::size_t size_ = 1;
  TensorType type_;
};

using ValueList = std::vector<Value>;

/// Whether the host gives every replica the same elements.
enum class Spread : std::uint8_t { Broadcast, PerReplica };

/// Which replicas a collective joins: groups of `size`, whose members are `stride` apart.
struct Groups {
  std::optional<unsigned> size;  // All the replicas, by default.
  unsigned stride = 1;
};

/// As on the command line, without the dashes: {{"keep", "0.8"}}.
using Options = std::map<std::string, std::string, std::less<>>;

/// A random operation's seed. By default it is derived from the program's, so it differs with the
/// replica, the pass and the iteration. A number stands in for the program's seed, for that
/// operation alone. A value, two int32, is used as it is.
using Seed = std::variant<std::monostate, std::uint64_t, Value>;

/// At most this many times, or for ever; a value is one int32.
using Trips = std::variant<std::monostate, std::uint64_t, Value>;

enum class Function : std::size_t {};

/// Each call adds to the end of the main graph or, from within a body, to that body. A body may use
/// the values around it, unless it is a function's; its own values do not outlive it.
/// If a call throws, the model cannot be used any more.
class Model {
 public:
  static constexpr std::size_t kMaxNodes = 1'000'000;
  static constexpr std::size_t kMaxDepth = 64;

  explicit Model(unsigned replicas = 1);
  Model(Model&&) noexcept;
  Model& operator=(Model&&) noexcept;
  ~Model();

  unsigned replicas() const;

  /// The host writes it, and the model only reads it.
  Value input(std::string name, TensorType type, Spread spread = Spread::Broadcast);
  /// The host writes its first value, and it keeps what each pass leaves in it.
  Value variable(std::string name, TensorType type, Spread spread = Spread::Broadcast);
  Value constant(TensorType type, const Values& values, std::string name = "constant");
  /// Keeps a value of the main graph for the host to read.
  void output(std::string name, const Value& value);

  /// Names the operations that are added from now on, in labels, steps and messages.
  void setName(std::string name);

  /// Any operation of `tilesim info ops` that has inputs.
  Value apply(std::string_view operation, const ValueList& inputs, const Options& options = {},
              const Seed& seed = {});
  /// Any that has none.
  Value generate(std::string_view operation, TensorType type, const Options& options = {},
                 const Seed& seed = {});

  Value copy(const Value& value);
  /// Joins values of one type and shape along a new first dimension.
  Value stack(const ValueList& values);
  /// Changes the target, and so its aliases. The two have one type and size.
  void assign(const Value& target, const Value& source);
  /// target = operation(target, operand)
  void update(std::string_view operation, const Value& target, const Value& operand);

  /// The sum over the group, in the order of `tilesim::sum`. Every member gets the same bits.
  Value allReduce(const Value& value, const Groups& groups = {});
  /// Every member's value, along a new first dimension.
  Value allGather(const Value& value, const Groups& groups = {});
  /// Member i gets the ith part of that sum, flattened and padded with zeros to divide evenly.
  Value reduceScatter(const Value& value, const Groups& groups = {});

  /// Its code is shared by its calls. What it assigns to a parameter is copied back to the
  /// argument.
  Function define(std::string name, const std::vector<TensorType>& parameters,
                  const std::function<ValueList(const ValueList&)>& body);
  ValueList call(Function function, const ValueList& arguments);

  /// The condition is one bool. Both bodies return the same types.
  ValueList branch(const Value& condition, const std::function<ValueList()>& ifTrue,
                   const std::function<ValueList()>& ifFalse);

  struct Next {
    ValueList carried;
    std::optional<Value> condition;  // For another iteration.
  };
  /// The body gets the iteration's number, an int32 from 0, and the carried values. The loop runs
  /// while it has trips left and its latest condition, if any, is true. It returns what is carried.
  ValueList loop(const Trips& trips, const std::optional<Value>& condition,
                 const ValueList& initial,
                 const std::function<Next(const Value& index, const ValueList& carried)>& body);

 private:
  friend struct ModelData;

  std::unique_ptr<ModelData> data_;
};

}  // namespace tilesim::ir
