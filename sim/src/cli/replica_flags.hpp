#pragma once

#include "cli/arguments.hpp"
#include "run/model_job.hpp"

namespace tilesim {

FlagGroup replicaFlags();
Flag saveRngFlag();
ReplicaSettings readReplicaSettings(const Arguments& arguments, const Target& target);

}  // namespace tilesim
