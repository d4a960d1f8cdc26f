#pragma once

#include <string>
#include <vector>

#include "ir/model_data.hpp"

namespace tilesim::ir {

/// What is provably the same on every replica, as long as the operations with equal results round
/// with identical generator states, and no others do.
struct Equality {
  struct Verdict {
    bool isEqual = true;
    std::string reason;
  };

  /// By the id of a node that has an output: whether what it writes is equal.
  std::vector<Verdict> nodes;
  /// By array: whether all of an input or variable is equal whenever a pass starts.
  std::vector<bool> startsEqual;
  /// For each of the model's outputs, when a pass ends.
  std::vector<bool> outputs;
  std::vector<std::string> warnings;
};

/// Refuses a collective that only some replicas might reach.
Equality findEquality(const ModelData& model);

}  // namespace tilesim::ir
