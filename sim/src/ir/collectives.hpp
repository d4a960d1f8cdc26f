#pragma once

#include "ir/placement.hpp"

namespace tilesim::ir {

struct LoweredCollective {
  Tensor result;
  /// This replica's part of a sum, as it was rounded.
  Tensor part;
};

/// A sum goes in parts: each member gets one from every other, and adds them up. An all-reduce then
/// gathers the parts, so all members have the same bits however they round.
LoweredCollective lowerCollective(const Collective& collective, const Tensor& input, Graph& graph,
                                  Placement& placement, program::Sequence& program);

}  // namespace tilesim::ir
