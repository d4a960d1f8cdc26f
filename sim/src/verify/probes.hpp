#pragma once

#include <span>

#include "ops/operation.hpp"

namespace tilesim {

/// Operations that exist only so that `verify` can reach the codelets that serve all the others.
std::span<const Operation> probes();

}  // namespace tilesim
