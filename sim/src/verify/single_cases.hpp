#pragma once

#include <span>

#include "ops/operation.hpp"

namespace tilesim {

/// Operations whose checks are run at one length only: there are too many of them, or they take
/// too long, to try every tail.
std::span<const Operation> singleCases();

}  // namespace tilesim
