#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/model_data.hpp"
#include "run/job.hpp"
#include "tilesim/sim/session.hpp"

namespace tilesim {

/// What a job on replicas has, beside its `RunSettings`.
struct ReplicaSettings {
  unsigned count = 1;
  ir::RngState rngState = ir::RngState::Managed;
  /// To resume from.
  std::optional<std::vector<ir::RandomState>> randomStates;
  bool wantsRandomStates = false;
  Network* network = nullptr;
};

/// A model, run on its replicas. Observers and the checker watch replica 0.
struct ModelJob : RunSettings {
  struct Input {
    ir::Value value;
    /// The value's elements, once or for each replica in turn.
    std::shared_ptr<const HostArray> array;
  };

  ReplicaSettings replicas;
  ir::Model model;
  std::vector<Input> inputs;
  bool verifies = false;
};

/// Only rank 0 gets any outputs or states.
struct ModelResult {
  struct Output {
    std::string name;
    HostArray array;  // With several replicas, their axis is first.
  };

  std::vector<Output> outputs;
  RunStatistics statistics;
  Activity activity;
  HostSeconds seconds;
  std::optional<std::string> mismatch;
  std::vector<ir::Label> labels;
  std::vector<std::string> warnings;
  std::vector<ir::RandomState> randomStates;
};

/// Throws unless an array with elements for each replica has their axis. Returns the shape without
/// it.
Shape shapeOnOneReplica(const HostArray& array, unsigned replicas);

/// Throws as `runJob` does.
ModelResult runModelJob(const ModelJob& job);

/// The same operation on each replica. Replica r adds r to the low word of an operation's seed.
/// Bit n of `perReplica` says that input n has an axis for the replicas first.
ModelJob replicate(const std::shared_ptr<const Job>& job, const ReplicaSettings& replicas,
                   unsigned perReplica);

}  // namespace tilesim
