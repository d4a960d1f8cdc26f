#pragma once

#include <functional>
#include <optional>

#include "ir/lowering.hpp"
#include "tilesim/sim/replicas.hpp"

namespace tilesim::ir {

/// The inside of a `Session`, whose methods these are.
class Execution {
 public:
  Execution(const Model& model, SessionOptions options);

  void write(const Value& value, std::span<const std::byte> bytes, std::optional<unsigned> replica);
  std::vector<std::byte> read(const Value& value);
  RunStatistics run();
  std::vector<RandomState> randomStates();
  void setRandomStates(std::span<const RandomState> states);

  static const ModelData& dataOf(const Model& model);
  const ModelData& model() const { return model_; }
  const SessionOptions& options() const { return options_; }
  const Equality& equality() const { return equality_; }
  const Labelling& labelling() const { return labelling_; }
  const Lowering& lowering() const { return lowering_; }
  Replicas& replicas() { return replicas_; }

  /// What a stored seed starts as on replica 0.
  std::uint64_t startOf(const StoredSeed& seed) const;
  /// The replica's number that mixed seeding hashes into the identical states.
  std::uint32_t identicalReplica() const;

 private:
  Tensor hostTensor(const Value& value) const;
  void writeSeeds(std::size_t replica);
  std::vector<std::uint32_t> readGenerators(Engine& engine, Slot slot) const;
  void checkStates(std::span<const RandomState> states) const;
  /// Each replica's bytes in turn, on rank 0.
  std::string gather(std::size_t bytesEach,
                     const std::function<void(Engine&, std::span<std::byte>)>& read);

  const ModelData& model_;
  SessionOptions options_;
  Equality equality_;
  Labelling labelling_;
  Lowering lowering_;
  Replicas replicas_;
  Lowering::Entry next_ = Lowering::FirstRun;
  bool wereSet_ = false;  // The states, by the host.
};

}  // namespace tilesim::ir
