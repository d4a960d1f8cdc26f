#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "tilesim/sim/network.hpp"

namespace tilesim {

/// Works out `compute(i)` for each i below `count`, on some threads of every rank. Rank 0 passes
/// each result to `deliver`, on the calling thread, as soon as it has all those before it. An
/// exception from either ends it all.
void computeInOrder(std::size_t count, unsigned threads, Network& network,
                    const std::function<std::string(std::size_t)>& compute,
                    const std::function<void(const std::string&)>& deliver);

}  // namespace tilesim
