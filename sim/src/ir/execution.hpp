#pragma once

#include <optional>

#include "ir/lowering.hpp"
#include "tilesim/sim/replicas.hpp"

namespace tilesim::ir {

/// What a `Session` holds: a model at each stage, from its analysis to the chips that it is on.
class Execution {
 public:
  Execution(const Model& source, SessionOptions given);

  static Execution& of(Session& session) { return *session.execution_; }

  /// Of an input, a variable or an output.
  Tensor tensorOf(const Value& value) const;
  /// What a stored seed starts as on replica 0.
  std::uint64_t startOf(const StoredSeed& seed) const;
  /// The replica's number that mixed seeding hashes into the identical states.
  std::uint32_t identicalReplica() const;

  /// Whether the chips hold those states. They are not made unless something draws from them.
  bool holds(Slot slot) const {
    return wereSet || (next != Lowering::FirstRun && labelling.uses(slot));
  }
  /// The states that the chips do not hold are made for the occasion, or else left as zeros.
  enum Slots : std::uint8_t { AllSlots, HeldSlots };
  std::vector<RandomState> randomStates(Slots slots);

  const ModelData& model;
  const SessionOptions options;
  const Equality equality;
  const Labelling labelling;
  const Lowering lowering;
  Replicas replicas;
  Lowering::Entry next = Lowering::FirstRun;
  bool wereSet = false;  // The states, by the host.
};

/// Each replica's elements in turn. Every rank calls it, and only rank 0 gets any.
std::vector<std::byte> readFromReplicas(Replicas& replicas, const Tensor& tensor);

}  // namespace tilesim::ir
