#pragma once

#include <optional>
#include <set>
#include <vector>

#include "graph/graph_data.hpp"
#include "ir/model_data.hpp"
#include "tilesim/sim/graph.hpp"
#include "tilesim/sim/program.hpp"

namespace tilesim::ir {

/// Gives a model's arrays their tensors, as the lowering comes to them.
///
/// New tensors are mapped linearly from a home tile, which at first is tile 0. Each step leaves
/// some vertex state on its tiles for good, so in a long model of small tensors the home moves on.
class Placement {
 public:
  Placement(const ModelData& model, Graph& graph);

  /// Adds the array's tensor if it has none.
  Tensor tensorOf(const Value& value);
  /// Gives the whole of an array, which has none yet, this view of a new variable. A constant
  /// declines one that is mostly padding.
  void adopt(const Value& value, const Tensor& tensor);
  /// Gives an array that has a base this view of the base's tensor.
  void addView(const Value& value, const Tensor& view);
  /// Null if nothing has used the array.
  std::optional<Tensor> find(const Value& value) const;

  Tensor addLinear(const TensorType& type, const std::string& name);
  /// The same layout, without memory.
  Tensor addReference(const TensorType& type, const std::string& name);
  /// The tensor, or a copy at home if its own tiles have been left behind.
  Tensor bringHome(const Value& value, program::Sequence& program);

  /// Between these a node adds its variables. All but its result's are dead after it.
  void beginNode();
  void endNode(const Value& output, const Tensor& result);

  /// Comes after each node of a region, and frees the arrays that it was the last to use.
  void retire(RegionId region, std::size_t index);
  /// A function runs while its callers' arrays are alive, so it shares no memory with them.
  void beginFunction() { ++pool_; }

 private:
  struct Placed {
    Tensor elements;
    std::set<std::size_t> variables;  // Those whose lifetimes may end.
    unsigned home;
  };

  void countStep(const Tensor& result);

  const ModelData& model_;
  Graph& graph_;
  std::vector<std::optional<Placed>> placed_;
  std::map<std::pair<RegionId, std::size_t>, std::vector<ArrayId>> dying_;
  std::size_t firstOfNode_ = 0;
  // Lifetimes have a pool for each function, and count the nodes that have been lowered.
  std::size_t pool_ = Lifetime::kPermanentPool + 1;
  std::size_t now_ = 0;

  unsigned home_ = 0;
  std::size_t computeSetsAtMove_ = 0;
  std::size_t tilesInUse_ = 1;  // From the home on, by small tensors.
};

}  // namespace tilesim::ir
