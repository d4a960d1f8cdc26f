#pragma once

#include "frontend/arguments.hpp"
#include "ir/model_job.hpp"

namespace tilesim {

FlagGroup replicaFlags();
Flag saveRngFlag();
ReplicaSettings readReplicaSettings(const Arguments& arguments, const Target& target);

}  // namespace tilesim
