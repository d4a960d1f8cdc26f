#pragma once

#include <random>
#include <span>

#include "ops/operation.hpp"
#include "support/host_array.hpp"

// What `verify` makes its cases from, beside the operations' own checks.
namespace tilesim {

/// Random elements, many of them the special values and the borderline cases of their type.
HostArray awkwardValues(Type type, const Shape& shape, std::mt19937_64& random);

/// Random elements with which no ordinary arithmetic raises a trap: floats from 0.5 to 2, and
/// integers from 1 to 100.
HostArray plainValues(Type type, const Shape& shape, std::mt19937_64& random);

/// Operations that exist only so that `verify` can reach the codelets that serve all the others.
std::span<const Operation> probes();
/// More of them, for the forms of quantise, unpack and accumulate.
std::span<const Operation> formatProbes();

/// Operations whose checks are run at one length only: there are too many of them, or they take
/// too long, to try every tail.
std::span<const Operation> singleCases();

}  // namespace tilesim
