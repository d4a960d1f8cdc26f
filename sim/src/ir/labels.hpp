#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "ir/equality.hpp"
#include "tilesim/sim/session.hpp"

namespace tilesim::ir {

/// One of a replica's two sets of generator states.
enum class Slot : std::uint8_t { Identical, Differing };

inline Slot otherThan(Slot slot) {
  return slot == Slot::Identical ? Slot::Differing : Slot::Identical;
}

struct Labelling {
  /// By the id of a node: the states that it draws from, if it draws.
  std::vector<std::optional<Slot>> needs;
  /// By region: the first such need, on the way through it that takes each first branch.
  std::vector<std::optional<Slot>> firstNeeds;
  std::vector<Label> labels;

  bool uses(Slot slot) const { return std::ranges::find(needs, slot) != needs.end(); }
};

Labelling labelNodes(const ModelData& model, const Equality& equality,
                     const SessionOptions& options);

}  // namespace tilesim::ir
