#pragma once

#include "frontend/arguments.hpp"
#include "ir/model_job.hpp"

namespace tilesim {

FlagGroup replicaFlags();
Flag saveRngFlag();
ReplicaSettings readReplicaSettings(const Arguments& arguments, const Target& target);

/// Throws unless an array for --in-per-replica has the replicas' axis. Returns the shape without
/// it.
Shape shapeOnOneReplica(const HostArray& array, unsigned replicas);

}  // namespace tilesim
